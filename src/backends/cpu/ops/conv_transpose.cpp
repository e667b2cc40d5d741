#include <algorithm>
#include <cmath>
#include <cstring>

#include "backends/cpu/moves.hpp"
#include "core/arithmetic.hpp"
#include "core/tensor.hpp"
#include "ops/arguments.hpp"
#include "ops/dispatch.hpp"
#include "ops/indexing.hpp"
#include "ops/integer_sums.hpp"
#include "ops/window.hpp"

// Along an axis, the outputs fall into blocks of `stride`, and each place in a block (a phase) is
// an ordinary convolution of the input. One Conv computes all the phases as channels, and a copy
// then puts them in their places. Its sums have the same terms, so quantized results are exact.

namespace junco::backends::cpu {
namespace {

struct PhasedAxis {
  ops::WindowAxis window;  ///< as `window_of` gives it
  std::int64_t spacing;    ///< the Conv's dilation
  std::int64_t taps;       ///< of the Conv
  std::int64_t first_block;
};

struct Phased {
  std::vector<PhasedAxis> axes;
  std::int64_t phases = 1;
  Conv conv;
  TensorType weights;  ///< the Conv's, whose channels are [group][phase][channel of the group]
};

/// Whether the Conv's weights, which have zeros between the taps, are in proportion.
bool is_affordable(const ops::Window& window, const Tensor& weights) {
  double growth = 1;
  for (const ops::WindowAxis& axis : window) {
    if (axis.pad_before > INT32_MAX || axis.dilation > INT32_MAX) return false;
    if (axis.stride == 1) continue;
    const auto size = static_cast<double>(axis.size);
    const auto stride = static_cast<double>(axis.stride);
    growth *=
        std::ceil(((size - 1) * static_cast<double>(axis.dilation) + 1) / stride) * stride / size;
  }
  return growth <= 16 || growth * static_cast<double>(weights.elements()) <= 1 << 16;
}

ops::Window window_of(const ConvTranspose& op, const Site& site) {
  const Ints sizes = ops::list_argument({}, site.operands(), 3).value_or(Ints{});
  return ops::window_of(op, site.input(0).shape, site.input(1).shape, sizes);
}

/// For each of the Conv's output channels, the entry of the channel that it is a phase of.
template <class T>
std::vector<T> for_each_phase(std::span<const T> entries, const Phased& phased) {
  const std::size_t length = entries.size() / phased.conv.groups;
  std::vector<T> result;
  for (std::int64_t run = 0; run < phased.conv.groups * phased.phases; ++run) {
    const auto part = entries.subspan(run / phased.phases * length, length);
    result.insert(result.end(), part.begin(), part.end());
  }
  return result;
}

Phased phased_form(const ConvTranspose& op, const Site& site) {
  Phased phased{
      .axes = {}, .conv = {.groups = op.groups, .output = op.output}, .weights = site.input(1)};
  for (const ops::WindowAxis& axis : window_of(op, site)) {
    const std::int64_t spacing = axis.stride == 1 ? axis.dilation : 1;
    const std::int64_t reach = (axis.size - 1) * axis.dilation / axis.stride;
    const std::int64_t first = std::min(axis.pad_before / axis.stride, reach);
    const std::int64_t end = ceil_div(axis.pad_before + axis.input, axis.stride);
    phased.axes.push_back({axis, spacing, reach / spacing + 1, first});
    phased.phases *= axis.stride;
    phased.conv.dilations.push_back(spacing);
    phased.conv.pads_before.push_back(reach - first);
    phased.conv.pads_after.push_back(std::max<std::int64_t>(end - axis.output, 0));
    phased.weights.shape[static_cast<int>(phased.axes.size())] = phased.axes.back().taps;
  }
  phased.weights.shape[0] *= phased.phases;
  if (const Quantization& scales = site.input(1).quantization; scales.axis()) {
    phased.weights.quantization = Quantization::per_axis(
        0, for_each_phase(scales.scales(), phased), for_each_phase(scales.zero_points(), phased));
  }
  return phased;
}

void write_weights(const Phased& phased, const Tensor& from, std::byte* to) {
  const Shape& shape = phased.weights.shape;
  const std::size_t channel_bytes = phased.weights.bytes() / shape[0];
  const std::span<const std::int32_t> zeros = phased.weights.quantization.zero_points();
  for (std::int64_t channel = 0; channel < shape[0]; ++channel) {
    const int zero = zeros.empty() ? 0 : zeros[zeros.size() > 1 ? channel : 0];
    std::byte* first = to + channel * channel_bytes;
    if (size_of(from.dtype()) == 2) {
      std::fill_n(reinterpret_cast<std::uint16_t*>(first), channel_bytes / 2, zero);
    } else {
      std::memset(first, zero, channel_bytes);
    }
  }
  const std::int64_t depth = shape[shape.rank() - 1];
  const std::size_t run_bytes = depth * size_of(from.dtype());
  const std::int64_t per_group = from.shape()[0] / phased.conv.groups;
  for (std::int64_t run = 0; run * depth < from.elements(); ++run) {
    const ops::Index index = ops::index_at(from.shape(), run * depth);
    std::int64_t phase = index[0] / per_group;
    std::int64_t tap = 0;
    for (std::size_t i = 0; i < phased.axes.size(); ++i) {
      const auto& [window, spacing, taps, first_block] = phased.axes[i];
      const std::int64_t place = index[i + 1] * window.dilation;
      phase = phase * window.stride + place % window.stride;
      tap = tap * taps + (taps - 1 - place / window.stride / spacing);
    }
    std::memcpy(to + (phase * per_group + index[0] % per_group) * channel_bytes + tap * run_bytes,
                static_cast<const std::byte*>(from.data()) + run * run_bytes, run_bytes);
  }
}

/// They lie in the cache, so that every plan has them at one address and packs them only once.
Tensor phased_weights(const Phased& phased, const ConvTranspose& op, Lowering& lowering) {
  const Tensor& weights = *lowering.site().constant(1);
  const std::string layout = fmt::format("phases {} {} {}", ops::list_text(op.strides),
                                         ops::list_text(op.dilations), op.groups);
  const auto held = lowering.weights().get(weights, layout, [&] {
    Buffer bytes = allocate(phased.weights.bytes());
    write_weights(phased, weights, bytes.get());
    return PackedWeights{weights, std::move(bytes), {}};
  });
  return Tensor::view(phased.weights, static_cast<const void*>(held->words.get()), held);
}

/// Adds the Conv to a graph that holds the input.
ir::Node add_conv(ir::Graph& graph, const Phased& phased, ir::ValueId input, Tensor weights,
                  const Tensor* bias) {
  const std::int64_t channels = phased.weights.shape[0];
  Tensor biases;
  if (bias != nullptr) {
    const std::span bytes(static_cast<const std::byte*>(bias->data()), bias->bytes());
    biases = Tensor({bias->dtype(), {channels}});
    std::ranges::copy(for_each_phase(bytes, phased),
                      static_cast<std::byte*>(biases.mutable_data()));
  }
  ir::Node node{phased.conv, {input, graph.add_constant(std::move(weights))}, {}};
  if (biases) node.inputs.push_back(graph.add_constant(biases));
  node.outputs = {graph.add_value(ops::infer(node.op, ir::operands_of(graph, node))[0])};
  return node;
}

/// Along each axis: the end of the first block, the whole blocks, and the start of the last.
std::vector<Move> interleaving(const Phased& phased, const TensorType& from, const TensorType& to) {
  struct Region {
    std::vector<Loop> loops;
    Offsets start;
  };
  const std::vector<std::ptrdiff_t> in = strides_of(from);
  const std::vector<std::ptrdiff_t> out = strides_of(to);
  const std::int64_t channels = to.shape[to.shape.rank() - 1] / phased.conv.groups;
  const std::ptrdiff_t group_bytes = channels * out.back();
  std::ptrdiff_t phase_bytes = phased.phases * group_bytes;
  std::vector<Region> regions = {{{{to.shape[0], {out[0], in[0]}}}, {}}};
  for (std::size_t i = 0; i < phased.axes.size(); ++i) {
    const ops::WindowAxis& axis = phased.axes[i].window;
    phase_bytes /= axis.stride;
    std::vector<Region> refined;
    for (std::int64_t done = 0; done < axis.input;) {
      const std::int64_t block =
          (done + axis.pad_before) / axis.stride - phased.axes[i].first_block;
      const std::int64_t phase = (done + axis.pad_before) % axis.stride;
      const std::int64_t phases = std::min(axis.stride - phase, axis.input - done);
      const std::int64_t blocks = phases < axis.stride ? 1 : (axis.input - done) / axis.stride;
      for (Region region : regions) {
        region.loops.push_back({blocks, {out[i + 1] * axis.stride, in[i + 1]}});
        region.loops.push_back({phases, {out[i + 1], phase_bytes}});
        region.start[0] += done * out[i + 1];
        region.start[1] += block * in[i + 1] + phase * phase_bytes;
        refined.push_back(std::move(region));
      }
      done += blocks * phases;
    }
    regions = std::move(refined);
  }
  std::vector<Move> moves;
  moves.reserve(regions.size());
  for (Region& region : regions) {
    region.loops.push_back({phased.conv.groups, {group_bytes, phased.phases * group_bytes}});
    region.loops.push_back({channels, {out.back(), out.back()}});
    moves.push_back({Nest(region.loops), region.start});
  }
  return moves;
}

}  // namespace

template <>
bool supports(const ConvTranspose& op, const Site& site) {
  const auto is_settled = [&](std::size_t i) {
    return site.id(i) == ir::no_value || site.constant(i);
  };
  if (!is_settled(1) || !is_settled(2) || !is_settled(3)) return false;
  if (!ops::has_bias_in_sum_units(site.operands())) return false;
  if (site.input(0).shape.elements() == 0) return false;
  if (!is_affordable(window_of(op, site), *site.constant(1))) return false;
  const Phased phased = phased_form(op, site);
  ir::Graph trial;
  const ir::Node node = add_conv(trial, phased, trial.add_value(site.input(0)),
                                 tensor_without_elements(phased.weights), site.constant(2));
  return supports(phased.conv, {trial, node});
}

template <>
void lower(const ConvTranspose& op, Lowering& lowering) {
  const Site site = lowering.site();
  const Phased phased = phased_form(op, site);
  Tensor weights = phased_weights(phased, op, lowering);
  const ir::Node node =
      add_conv(lowering.graph(), phased, site.id(0), std::move(weights), site.constant(2));
  Job job = lowering.job();
  job.node = &node;
  job.output = node.outputs[0];
  Lowering inner = lowering.for_job(std::move(job));
  lower(phased.conv, inner);
  lower_moves({.inputs = node.outputs},
              interleaving(phased, site.graph.type(node.outputs[0]), site.output()),
              static_cast<std::ptrdiff_t>(size_of(site.output().dtype)), lowering);
}

}  // namespace junco::backends::cpu
