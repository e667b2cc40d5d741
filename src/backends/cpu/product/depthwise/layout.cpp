#include "backends/cpu/product/depthwise/layout.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "backends/cpu/cost_model.hpp"
#include "backends/cpu/product/algorithms.hpp"
#include "core/caches.hpp"
#include "graph/view.hpp"
#include "ops/support/quantized.hpp"

namespace junco::backends::cpu {
namespace {

using Kernel = kernels::Kernel<kernels::DepthwiseArgs>;
using Descriptor = kernels::DepthwiseDescriptor;

constexpr std::int64_t tile_pixels = 8;

struct Choice {
  Kernel kernel;
  std::int64_t merged = 1;
  double cycles_per_line = 0;
};

/// Whether the convolution keeps to the limits of the kernels that are for one size of filter.
bool suits_fixed_size(const Convolution& convolution) {
  const auto& [y, x] = convolution.plane;
  if (y.size != x.size || (x.dilation > 1 && x.stride > 1)) return false;
  return !convolution.is_quantized() ||
         (y.stride == x.stride && (y.stride == 1 || y.dilation == 1) && !convolution.gives_sums &&
          convolution.output_channels() >= 16 && most_passes(convolution) <= 2);
}

double cycles_per_line(const DepthwiseLayout& layout, const Plane& plane) {
  using namespace cost::depthwise;
  const auto& [y, x] = plane;
  std::int64_t cycles = 0;
  if (layout.is_zipped) {
    const std::int64_t spills = layout.lanes == 8 ? zipped_spills : 0;  // AVX2's 16 registers
    for_each_run(layout.channels, layout.lanes, [&](std::int64_t, std::int64_t length) {
      const std::int64_t segments = layout.lanes * 4 / length;
      const std::int64_t each = zipped_step[x.stride - 1] + zipped_segment[x.stride - 1] * segments;
      cycles += ceil_div(x.output, segments) * (each + spills) + zipped_run;
    });
  } else {
    const std::int64_t new_inputs = y.stride * x.stride;
    const std::int64_t each =
        layout.word == DType::f32
            ? layout.lines * layout.taps + new_input * new_inputs
            : layout.groups * layout.taps + requantized_vector + new_input * new_inputs;
    cycles = (ceil_div(x.output, layout.merged) + 1) * layout.blocks * each;
  }
  return static_cast<double>(cycles);
}

/// Goes from the plainest choice, and takes another only if it is clearly faster.
Choice choose(const Convolution& convolution, const Lowering& lowering) {
  Choice best;
  const ops::WindowAxis& x = convolution.plane.x;
  const auto consider = [&](const auto& suits, DType word, std::int64_t merged) {
    const Kernel kernel = lowering.select<kernels::DepthwiseArgs>(
        suits, word, merged * convolution.output_channels());
    if (!kernel) return false;
    const double cycles =
        cycles_per_line(DepthwiseLayout(convolution, kernel, merged), convolution.plane);
    if (!best.kernel || cycles < cost::depthwise::most_kernel_ratio * best.cycles_per_line)
      best = {kernel, merged, cycles};
    return true;
  };
  constexpr std::int64_t most_merged_channels = 256;
  const bool may_be_fixed = suits_fixed_size(convolution);
  // Merged pixels reach a slice of channels only through a copy.
  const bool is_sliced = ir::strided_view(lowering.site().graph, lowering.output()) != nullptr;
  for (std::int64_t merged = 1; merged <= x.output; merged *= 2) {
    const auto fixed = [&](const Descriptor& kernel) {
      return may_be_fixed && kernel.size == x.size && kernel.stride == x.stride &&
             kernel.merged == merged && (merged == 1 || x.dilation == 1);
    };
    const auto general = [&](const Descriptor& kernel) {
      return kernel.size == Descriptor::any &&
             (kernel.merged == Descriptor::any || kernel.merged == merged);
    };
    if (convolution.is_quantized()) {
      bool has_int8 = false;
      for (const DType word : int8_words) {
        consider(fixed, word, merged);
        has_int8 |= consider(general, word, merged);
      }
      if (!has_int8) consider(general, DType::i16, merged);
    } else if (!consider(fixed, DType::f32, merged)) {
      consider(general, DType::f32, merged);
    }
    const std::int64_t channels = merged * convolution.output_channels();
    const bool fills_vectors = channels * 4 % buffer_alignment == 0;
    if (x.stride > 1 || fills_vectors || 2 * channels > most_merged_channels ||
        (is_sliced && best.kernel)) {
      break;
    }
  }
  return best;
}

bool may_overflow(const Convolution& convolution, const Lowering& lowering) {
  if (convolution.gives_sums) return false;
  double most_sum = convolution.run_time.bias != ir::no_value ? 0x1p31 : 0;
  if (convolution.bias) {
    const auto [low, high] = std::ranges::minmax(convolution.bias.values<std::int32_t>());
    most_sum = std::max<double>(-static_cast<double>(low), high);
  }
  most_sum = std::min(most_sum + 255.0 * 255.0 * static_cast<double>(convolution.depth()), 0x1p31);
  const float multiplier =
      ops::product_multiplier(convolution.input_type.quantization.scale(),
                              std::ranges::max(convolution.weights.quantization().scales()),
                              lowering.site().output().quantization.scale());
  return most_sum * multiplier >= 0x1p30;
}

/// Sizes the ring of groups that kernels/depthwise.hpp describes. Each step starts `step_lines`
/// input lines below the one before, and its groups start `group_lines` apart. If the first divides
/// the second, a later step meets the same groups again, and has only its last to interleave. With
/// 2 and 4, the second group of step 0 is the first of step 2.
void plan_slots(DepthwisePlan& plan) {
  const ops::WindowAxis& y = plan.plane.y;
  const std::int64_t step_lines = y.stride * plan.layout.step_lines;
  const std::int64_t group_lines = word_depth(plan.layout.word);
  kernels::DepthwiseWords& words = plan.words;
  words.groups = plan.layout.groups;
  words.steps_share_groups = y.dilation == plan.line_phases && group_lines % step_lines == 0;
  words.group_distance = words.steps_share_groups ? group_lines / step_lines : 1;
  words.slots = (words.groups - 1) * words.group_distance + 1;
}

/// Cuts the lines into strips whose slots fit the first cache. Returns the bytes of the slots.
std::int64_t plan_int8_strips(DepthwisePlan& plan) {
  const ops::WindowAxis& x = plan.plane.x;
  const DepthwiseLayout& layout = plan.layout;
  // The other half of the cache is for weights, and for lines on their way.
  const std::int64_t most_words = host_caches().level1_bytes / 2 / 4 / plan.words.slots;
  const std::int64_t vector_bytes = plan.least_channels = layout.lanes * 4;
  const std::int64_t least_pixels =
      std::min(x.output, cost::depthwise::least_strip_pixels * layout.merged);
  const std::int64_t fitting = most_words / reach_of(x, least_pixels) / vector_bytes * vector_bytes;
  const std::int64_t wanted = std::max(fitting, vector_bytes);
  if (layout.merged == 1 && wanted + vector_bytes <= layout.channels) plan.strip_channels = wanted;

  const std::int64_t granule = tile_pixels * layout.merged;
  const std::int64_t most_pixels =
      std::max((most_words / plan.strip_channels - reach_of(x, 1)) / x.stride + 1, least_pixels);
  const std::int64_t strips = std::max<std::int64_t>((x.output + most_pixels / 2) / most_pixels, 1);
  plan.strip_pixels = std::min(round_up(ceil_div(x.output, strips), granule), x.output);

  const std::int64_t widest = std::min(plan.strip_channels + vector_bytes, layout.channels);
  plan.words.slot_bytes = static_cast<std::ptrdiff_t>(
      aligned_size(reach_of(x, plan.strip_pixels) * widest * 4 + vector_bytes));
  return plan.words.slots * plan.words.slot_bytes + 3 * x.stride * layout.merged * widest * 4;
}

}  // namespace

double DepthwiseAlgorithm::estimate(const Problem& problem) {
  const Convolution& convolution = problem.convolution;
  if (convolution.groups == 1 || convolution.group_inputs != 1 || !convolution.is_flat()) {
    return unsuitable;
  }
  const Choice choice = choose(convolution, problem.lowering);
  const auto lines = static_cast<double>(convolution.images * convolution.plane.y.output);
  return choice.kernel ? lines * choice.cycles_per_line : unsuitable;
}

DepthwisePlan plan_depthwise(const Convolution& convolution, const Lowering& lowering) {
  const auto [kernel, merged, cycles] = choose(convolution, lowering);
  DepthwisePlan plan{kernel, DepthwiseLayout(convolution, kernel, merged), convolution.plane,
                     convolution.input_element_bytes(), convolution.output_element_bytes()};
  const auto& [y, x] = plan.plane;
  const std::int64_t channels = convolution.output_channels();
  plan.line_phases = y.stride == 1 ? y.dilation : 1;
  plan.strip_pixels = x.output;
  plan.strip_channels = channels;
  plan.cycles_per_line = cycles;
  const std::int64_t pixels = convolution.images * y.input * x.input + convolution.pixels();
  plan.outgrows_cache =
      y.dilation == 1 && x.dilation == 1 &&
      pixels * channels * plan.input_element_bytes > 2 * host_caches().level2_bytes;

  DepthwisePlan::Scratch& scratch = plan.scratch;
  const auto reserve = [&](std::int64_t bytes) {
    return std::exchange(scratch.bytes, scratch.bytes + aligned_size(bytes));
  };
  if (convolution.is_quantized()) {
    plan.words.pass_bytes = plan.layout.pass_bytes();
    plan.words.may_overflow = may_overflow(convolution, lowering);
  }
  if (kernel.descriptor().size != Descriptor::any) {
    plan.pixel_phases = x.dilation;
    if (plan.layout.is_zipped) scratch.padding_line = reserve(x.input * channels);
  } else if (convolution.is_quantized()) {
    plan_slots(plan);
    scratch.slots = reserve(plan_int8_strips(plan));
    scratch.terms = reserve(plan.words.groups * x.size * std::int64_t{sizeof(void*)});
  }
  if (merged > 1) {
    scratch.bias = reserve(merged * channels * 4);
    scratch.factors = reserve(merged * channels * 4);
    const std::int64_t line_bytes = x.output * channels * plan.output_element_bytes;
    scratch.output_line = reserve(line_bytes);
    scratch.residual_line = reserve(lowering.epilogue().residual != ir::no_value ? line_bytes : 0);
  }
  return plan;
}

}  // namespace junco::backends::cpu
