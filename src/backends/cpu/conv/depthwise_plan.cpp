#include "backends/cpu/conv/depthwise_plan.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/caches.hpp"
#include "ops/quantized.hpp"

namespace junco::backends::cpu {
namespace {

using Kernel = kernels::Kernel<kernels::DepthwiseArgs>;

/// Below this, the columns that neighbouring strips both read cost more than cutting the channels.
constexpr std::int64_t least_strip_pixels = 16;
constexpr std::int64_t tile_pixels = 8;

struct Choice {
  Kernel kernel;
  std::int64_t merged = 1;
};

Kernel find_kernel(const Convolution& convolution, std::int64_t merged, const Lowering& lowering) {
  const auto find = [&](std::string_view variant, DType word) {
    return lowering.find<kernels::DepthwiseArgs>(variant, word,
                                                 merged * convolution.output_channels());
  };
  if (convolution.is_quantized()) {
    const Kernel on_bytes = find("any", DType::u8);
    return on_bytes ? on_bytes : find("any", DType::i16);
  }
  const auto& [y, x] = convolution.plane;
  const bool is_fixed = y.size <= x.size && (x.dilation == 1 || (x.stride == 1 && merged == 1));
  const std::string variant =
      merged > 1 ? fmt::format("{}m{}", x.size, merged) : fmt::format("{}s{}", x.size, x.stride);
  const Kernel fixed = is_fixed ? find(variant, DType::f32) : Kernel{};
  return fixed || merged > 1 ? fixed : find("any", DType::f32);
}

/// Merges pixels where that saves a tenth of a line's vectors.
Choice choose(const Convolution& convolution, const Lowering& lowering) {
  constexpr std::int64_t most_merged_channels = 256;
  const ops::WindowAxis& x = convolution.plane.x;
  const std::int64_t channels = convolution.output_channels();
  const std::int64_t most =
      x.stride > 1 ? 1 : std::clamp<std::int64_t>(most_merged_channels / channels, 1, x.output);
  Choice best;
  std::int64_t least_vectors = 0;
  for (std::int64_t merged = 1; merged <= most; merged *= 2) {
    const Kernel kernel = find_kernel(convolution, merged, lowering);
    if (!kernel) continue;
    const std::int64_t lanes = kernel.entry->lanes;
    const std::int64_t vectors =
        ceil_div(merged * channels, lanes) * (ceil_div(x.output, merged) + 1);
    if (!best.kernel || vectors * 10 < least_vectors * 9) {
      best = {kernel, merged};
      least_vectors = vectors;
    }
    if (merged * channels % (buffer_alignment / 4) == 0) break;
  }
  return best;
}

bool may_overflow(const Convolution& convolution, const Lowering& lowering) {
  if (convolution.gives_sums) return false;
  double most_sum = convolution.late.bias != ir::no_value ? 0x1p31 : 0;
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

/// The groups of successive steps start two lines or a stride apart, and those of one step a word's
/// lines apart. Where the one divides the other, each step has only one new group.
void plan_slots(DepthwisePlan& plan) {
  const ops::WindowAxis& y = plan.plane.y;
  const std::int64_t step_lines = y.stride * plan.layout.step_lines;
  const std::int64_t group_lines = word_depth(plan.layout.word);
  kernels::DepthwiseWords& words = plan.words;
  words.groups = plan.layout.groups;
  words.steps_share_groups = y.dilation == plan.line_phases && group_lines % step_lines == 0;
  words.group_distance = words.steps_share_groups ? group_lines / step_lines : 1;
  words.slots = (words.groups - 1) * words.group_distance + 1;
  words.pass_bytes = plan.layout.pass_bytes();
}

/// Returns the bytes of the slots.
std::int64_t plan_byte_strips(DepthwisePlan& plan) {
  const ops::WindowAxis& x = plan.plane.x;
  const DepthwiseLayout& layout = plan.layout;
  // The other half of the cache is for weights, and for lines on their way.
  const std::int64_t most_words = host_caches().level1_bytes / 2 / 4 / plan.words.slots;
  const std::int64_t vector_bytes = plan.least_channels = layout.lanes * 4;
  const std::int64_t least_pixels = std::min(x.output, least_strip_pixels * layout.merged);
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

/// Cycles for a vector: one for each multiply-add, and about as many as follow here for the rest.
double cycles_per_line(const DepthwisePlan& plan) {
  const DepthwiseLayout& layout = plan.layout;
  const auto& [y, x] = plan.plane;
  const std::int64_t each = layout.word == DType::f32
                                ? layout.lines * layout.taps + 2 * y.stride * x.stride
                                : layout.groups * layout.taps + 2 + y.stride * x.stride;
  return static_cast<double>(ceil_div(x.output, layout.merged) * layout.blocks() * each);
}

}  // namespace

bool suits_depthwise(const Convolution& convolution, const Lowering& lowering) {
  return convolution.groups > 1 && convolution.group_inputs == 1 && convolution.is_flat() &&
         choose(convolution, lowering).kernel;
}

DepthwisePlan plan_depthwise(const Convolution& convolution, const Lowering& lowering) {
  const auto [kernel, merged] = choose(convolution, lowering);
  DepthwisePlan plan{kernel, DepthwiseLayout(convolution, *kernel.entry, merged), convolution.plane,
                     convolution.input_element_bytes(), convolution.output_element_bytes()};
  const auto& [y, x] = plan.plane;
  const std::int64_t channels = convolution.output_channels();
  plan.line_phases = y.stride == 1 ? y.dilation : 1;
  plan.strip_pixels = x.output;
  plan.strip_channels = channels;
  plan.cycles_per_line = cycles_per_line(plan);

  DepthwisePlan::Scratch& scratch = plan.scratch;
  const auto reserve = [&](std::int64_t bytes) {
    return std::exchange(scratch.bytes, scratch.bytes + aligned_size(bytes));
  };
  if (convolution.is_quantized()) {
    plan_slots(plan);
    plan.words.may_overflow = may_overflow(convolution, lowering);
    scratch.slots = reserve(plan_byte_strips(plan));
    scratch.terms = reserve(plan.words.groups * x.size * std::int64_t{sizeof(void*)});
  } else if (std::string_view(kernel.entry->variant) != "any") {
    plan.pixel_phases = x.dilation;
  }
  if (merged > 1) {
    scratch.bias = reserve(merged * channels * 4);
    scratch.factors = reserve(merged * channels * 4);
    const std::int64_t line_bytes = x.output * channels * plan.output_element_bytes;
    scratch.output_line = reserve(line_bytes);
    scratch.residual_line = reserve(lowering.job().residual != ir::no_value ? line_bytes : 0);
  }
  return plan;
}

}  // namespace junco::backends::cpu
