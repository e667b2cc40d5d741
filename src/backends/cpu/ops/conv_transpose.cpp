#include <algorithm>
#include <cstring>

#include "backends/cpu/copy/strided_copy.hpp"
#include "backends/cpu/product/phases.hpp"
#include "core/arithmetic.hpp"
#include "core/tensor.hpp"
#include "ops/dispatch.hpp"
#include "ops/support/arguments.hpp"
#include "ops/support/elements.hpp"
#include "ops/support/indexing.hpp"
#include "ops/support/integer_sums.hpp"

// One Conv computes each set of phases (conv/phases.hpp) as its channels, and a copy then puts them
// all in their places. The sums have the same terms, so quantized results are exact.

namespace junco::backends::cpu {
namespace {

constexpr std::size_t most_parts = 1024;

struct PartAxis {
  ops::WindowAxis window;  ///< as `window_of` gives it, so its `input` counts the outputs
  Phases phases;

  /// The block that the Conv's first output is of.
  std::int64_t first_block() const {
    return std::min(window.pad_before / window.stride, phases.reach());
  }
};

/// The outputs that lie in one set of phases along each axis.
using Part = std::vector<PartAxis>;

bool has_taps(const Part& part) {
  return std::ranges::all_of(part, [](const PartAxis& axis) { return axis.phases.taps > 0; });
}

/// None if they would be too many, or too far apart.
std::vector<Part> parts_of(const ConvTranspose& op, const Site& site) {
  const Ints sizes = ops::list_argument({}, site.operands(), 3).value_or(Ints{});
  std::vector<Part> parts(1);
  for (const auto& axis : ops::window_of(op, site.input(0).shape, site.input(1).shape, sizes)) {
    if (axis.pad_before > INT32_MAX || axis.dilation > INT32_MAX) return {};
    const std::vector<Phases> sets = phases_of(axis);
    if (parts.size() * sets.size() > most_parts) return {};
    std::vector<Part> refined;
    for (const Part& part : parts) {
      for (const Phases& phases : sets) refined.emplace_back(part).push_back({axis, phases});
    }
    parts = std::move(refined);
  }
  return parts;
}

/// The Conv of a part that has taps.
struct Phased {
  Conv conv;
  TensorType weights;  ///< whose channels are [group][phase][channel of the group]
  std::int64_t phases = 1;
};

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

Phased phased_form(const Part& part, const ConvTranspose& op, const Site& site) {
  Phased phased{.conv = {.groups = op.groups, .output = op.output}, .weights = site.input(1)};
  for (int i = 0; i < std::ssize(part); ++i) {
    const auto& [window, phases] = part[i];
    const std::int64_t end = ceil_div(window.pad_before + window.input, window.stride);
    phased.phases *= phases.count;
    phased.conv.dilations.push_back(phases.taps > 1 ? phases.input_step : 1);
    phased.conv.pads_before.push_back(phases.reach() - part[i].first_block());
    phased.conv.pads_after.push_back(std::max<std::int64_t>(end - window.output - phases.delay, 0));
    phased.weights.shape[i + 1] = phases.taps;
  }
  phased.weights.shape[0] *= phased.phases;
  if (const Quantization& scales = site.input(1).quantization; scales.axis()) {
    phased.weights.quantization = Quantization::per_axis(
        0, for_each_phase(scales.scales(), phased), for_each_phase(scales.zero_points(), phased));
  }
  return phased;
}

void write_weights(const Part& part, const Phased& phased, const Tensor& from, std::byte* to) {
  const Shape& shape = phased.weights.shape;
  const std::int64_t depth = shape[shape.rank() - 1];
  const std::size_t run_bytes = depth * size_of(from.dtype());
  const std::int64_t per_group = from.shape()[0] / phased.conv.groups;
  const std::vector<std::ptrdiff_t> strides = strides_of(from.type());
  for (std::int64_t run = 0; run * depth < shape.elements(); ++run) {
    const ops::Index index = ops::index_at(shape, run * depth);
    std::int64_t phase = index[0] / per_group;
    std::ptrdiff_t offset = 0;
    for (std::size_t i = part.size(); i-- > 0;) {
      const Phases& phases = part[i].phases;
      const std::int64_t turn = phases.taps - 1 - index[i + 1];  // the Conv reads forwards
      offset += (phases.first_taps[phase % phases.count] + turn * phases.tap_step) * strides[i + 1];
      phase /= phases.count;
    }
    const std::int64_t group = phase;
    offset += (group * per_group + index[0] % per_group) * strides[0];
    std::memcpy(to + run * run_bytes, static_cast<const std::byte*>(from.data()) + offset,
                run_bytes);
  }
}

/// They lie in the cache, so that every plan has them at one address and packs them only once.
Tensor phased_weights(const Part& part, const Phased& phased, Lowering& lowering) {
  const Tensor weights = *lowering.site().constant(1);
  std::string layout = fmt::format("phases {}", phased.conv.groups);
  for (const auto& [window, phases] : part) {
    layout += fmt::format(", {} {} {}", window.stride, window.dilation, phases.first);
  }
  const auto held = lowering.weights().get(weights, layout, [&] {
    Buffer bytes = allocate(phased.weights.bytes());
    write_weights(part, phased, weights, bytes.get());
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

/// Returns the Conv's result.
ir::ValueId lower_part(const Part& part, const ConvTranspose& op, Lowering& lowering) {
  const Site site = lowering.site();
  const Phased phased = phased_form(part, op, site);
  Tensor weights = phased_weights(part, phased, lowering);
  ir::Node node =
      add_conv(lowering.graph(), phased, site.id(0), std::move(weights), site.constant(2));
  node.op = ir::with_activation(node.op, lowering.activation());
  Lowering inner = lowering.for_node(node);
  lower(phased.conv, inner);
  return node.outputs[0];
}

/// The channels of an output that no tap reaches: those of a convolution of one real zero.
Tensor untouched_pixel(const ConvTranspose& op, const Lowering& lowering) {
  const Site site = lowering.site();
  const TensorType& input = site.input(0);
  const TensorType& weights = site.input(1);
  const Tensor zero({input.dtype, {1, 1, 1}, input.quantization});
  ops::store(Ints{input.quantization.zero_point()}, zero);
  std::vector operands = {zero,
                          Tensor({weights.dtype, {weights.shape[0], 1, 1}, weights.quantization})};
  if (const Tensor* bias = site.constant(2)) operands.push_back(*bias);
  return ops::evaluate(Conv{.activation = lowering.activation(), .output = op.output}, operands)[0];
}

/// Some of a part's outputs, and where they lie in its source.
struct Region {
  std::vector<StridedLoop> loops;
  Offsets start = {};
};

/// Byte strides along one axis.
struct AxisStrides {
  std::ptrdiff_t output;
  // Of the source.
  std::ptrdiff_t block;
  std::ptrdiff_t phase;
};

/// Cuts each region in up to three: the end of the first block, the whole blocks, and the start of
/// the last.
std::vector<Region> refine(const std::vector<Region>& regions, const PartAxis& axis,
                           AxisStrides strides) {
  const auto& [window, phases] = axis;
  std::vector<Region> refined;
  for (std::int64_t done = 0; done < window.input;) {
    const std::int64_t block = (done + window.pad_before) / window.stride;
    const std::int64_t start = (done + window.pad_before) % window.stride;
    const std::int64_t length = std::min(window.stride - start, window.input - done);
    const std::int64_t blocks = length < window.stride ? 1 : (window.input - done) / window.stride;
    const std::int64_t first = std::max(start, phases.first);
    const std::int64_t end = std::min(start + length, phases.first + phases.count);
    for (std::size_t i = 0; first < end && i < regions.size(); ++i) {
      Region& region = refined.emplace_back(regions[i]);
      region.loops.push_back(
          {blocks, {blocks > 1 ? strides.output * window.stride : 0, strides.block}});
      region.loops.push_back({end - first, {strides.output, strides.phase}});
      region.start[0] += (done + first - start) * strides.output;
      region.start[1] +=
          (block - axis.first_block()) * strides.block + (first - phases.first) * strides.phase;
    }
    done += blocks * length;
  }
  return refined;
}

/// From the part's Conv, whose result is `from`, or else from the one untouched pixel.
std::vector<StridedCopy> interleaving(const Part& part, std::int64_t groups, const TensorType& from,
                                      const TensorType& to) {
  const std::vector<std::ptrdiff_t> out = strides_of(to);
  const std::int64_t channels = to.shape[to.shape.rank() - 1] / groups;
  const std::ptrdiff_t group_bytes = from.shape[from.shape.rank() - 1] / groups * out.back();
  const bool repeats = !has_taps(part);
  const std::vector<std::ptrdiff_t> in =
      repeats ? std::vector<std::ptrdiff_t>(out.size()) : strides_of(from);
  std::ptrdiff_t phase_bytes = repeats ? 0 : group_bytes;
  std::vector<Region> regions = {{{{to.shape[0], {out[0], in[0]}}}}};
  for (std::size_t i = 0; i < part.size(); ++i) {
    phase_bytes /= part[i].phases.count;
    regions = refine(regions, part[i], {out[i + 1], in[i + 1], phase_bytes});
  }
  std::vector<StridedCopy> copies;
  copies.reserve(regions.size());
  for (Region& region : regions) {
    region.loops.push_back({groups, {channels * out.back(), group_bytes}});
    region.loops.push_back({channels, {out.back(), out.back()}});
    copies.push_back({Nest(region.loops), region.start});
  }
  return copies;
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
  const auto has_kernel = [&](const Part& part) {
    if (!has_taps(part)) return true;
    const Phased phased = phased_form(part, op, site);
    ir::Graph trial;
    const ir::Node node = add_conv(trial, phased, trial.add_value(site.input(0)),
                                   tensor_without_elements(phased.weights), site.constant(2));
    return supports(phased.conv, {trial, node});
  };
  const std::vector<Part> parts = parts_of(op, site);
  return !parts.empty() && std::ranges::all_of(parts, has_kernel);
}

template <>
void lower(const ConvTranspose& op, Lowering& lowering) {
  const Site site = lowering.site();
  Step copy;
  std::vector<StridedCopy> copies;
  for (const Part& part : parts_of(op, site)) {
    const ir::ValueId source = has_taps(part)
                                   ? lower_part(part, op, lowering)
                                   : lowering.add_constant(untouched_pixel(op, lowering));
    for (StridedCopy& part_copy :
         interleaving(part, op.groups, site.graph.type(source), site.output())) {
      part_copy.input = copy.inputs.size();
      copies.push_back(std::move(part_copy));
    }
    copy.inputs.push_back(source);
  }
  lower_strided_copies(std::move(copy), copies,
                       static_cast<std::ptrdiff_t>(size_of(site.output().dtype)), lowering);
}

}  // namespace junco::backends::cpu
