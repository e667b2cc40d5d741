#include "kernels/resize.hpp"

#include <algorithm>
#include <cstring>

#include "backends/cpu/copy/strided_copy.hpp"
#include "backends/cpu/cost_model.hpp"
#include "backends/cpu/formats.hpp"
#include "ops/resize.hpp"

namespace junco::backends::cpu {
namespace {

using Axes = std::span<const ops::ResizedAxis>;

/// A task is some output lines, counted through all the images.
struct ResizeStep {
  kernels::Kernel<kernels::StretchArgs> stretch;
  kernels::Kernel<kernels::BlendArgs> blend;  ///< none where one pass gives the result
  std::vector<ops::Sample> lines;
  std::vector<kernels::PixelPair> pairs;
  std::int64_t input_lines;
  std::int64_t channels;
  std::ptrdiff_t input_line_bytes;
  std::ptrdiff_t output_line_bytes;
  kernels::InputFormat input_format;
  kernels::OutputFormat output_format;
  Split split;

  std::int64_t line_elements() const { return std::ssize(pairs) * channels; }
  std::size_t stretched_bytes() const { return aligned_size(line_elements() * sizeof(float)); }

  void stretch_line(const Task& task, std::int64_t line, std::byte* to) const {
    stretch({task.input(0) + line * input_line_bytes, pairs.data(), std::ssize(pairs), channels, to,
             input_format});
  }

  void operator()(const Task& task) const {
    // Neighbouring input lines differ in parity, so two slots keep those in use.
    std::array<std::int64_t, 2> held = {-1, -1};
    const auto stretched = [&](std::int64_t line) {
      std::byte* slot = task.scratch + line % 2 * stretched_bytes();
      if (std::exchange(held[line % 2], line) != line) stretch_line(task, line, slot);
      return reinterpret_cast<const float*>(slot);
    };
    for (std::int64_t line = split.begin(task.index); line < split.end(task.index); ++line) {
      const std::int64_t top = line / std::ssize(lines) * input_lines;
      const ops::Sample& sample = lines[line % std::ssize(lines)];
      std::byte* output = task.output() + line * output_line_bytes;
      if (blend) {
        blend({stretched(top + sample.low), stretched(top + sample.high), sample.fraction,
               line_elements(), output, output_format});
      } else if (std::exchange(held[0], top + sample.low) == top + sample.low) {
        std::memcpy(output, output - output_line_bytes, output_line_bytes);
      } else {
        stretch_line(task, top + sample.low, output);
      }
    }
  }
};

/// Filters one axis of floats. A task is some of the result's runs of `inner` elements.
struct FilterStep {
  std::vector<ops::Filter> filters;
  std::int64_t input_extent;
  std::int64_t inner;
  Split split;

  void operator()(const Task& task) const {
    for (std::int64_t run = split.begin(task.index); run < split.end(task.index); ++run) {
      const float* input = task.input<float>(0) + run / std::ssize(filters) * input_extent * inner;
      float* sums = task.output<float>() + run * inner;
      std::fill_n(sums, inner, 0.F);
      for (const ops::Weight& tap : filters[run % std::ssize(filters)]) {
        const float* from = input + tap.index * inner;
        const auto weight = static_cast<float>(tap.weight);
        for (std::int64_t i = 0; i < inner; ++i) sums[i] += from[i] * weight;
      }
    }
  }
};

/// A step, and the one axis or two adjacent ones that it resizes.
struct ResizePass {
  Axes axes;
  TensorType from;
  TensorType to;
};

/// Innermost first, as the reference rounds.
std::vector<ResizePass> passes_of(const Resize& resize, Axes axes, TensorType type) {
  std::vector<ResizePass> passes;
  while (!axes.empty()) {
    const bool is_pair = !ops::uses_filters(resize) && axes.size() >= 2 &&
                         axes[axes.size() - 2].axis + 1 == axes.back().axis;
    ResizePass pass{axes.last(is_pair ? 2 : 1), type, {}};
    for (const ops::ResizedAxis& axis : pass.axes) type.shape[axis.axis] = axis.output;
    pass.to = type;
    axes = axes.first(axes.size() - pass.axes.size());
    passes.push_back(std::move(pass));
  }
  return passes;
}

void lower_filters(const Resize& resize, const ResizePass& pass, Step ends, Lowering& lowering) {
  const ops::ResizedAxis& axis = pass.axes[0];
  const std::int64_t inner = strides_of(pass.to)[axis.axis] / static_cast<int>(sizeof(float));
  const Split split = split_work(
      pass.to.shape.elements() / inner,
      cost::resize::filtered_place + cost::resize::filtered_element * static_cast<double>(inner),
      lowering.threads());
  ends.kernel = "filter";
  ends.run = FilterStep{ops::filters_of(resize, axis), axis.input, inner, split};
  lowering.emit(std::move(ends), split, {});
}

void lower_samples(const Resize& resize, const ResizePass& pass, Step ends, Lowering& lowering) {
  const auto& [axes, from, to] = pass;
  const ops::ResizedAxis& x = axes.back();
  const std::ptrdiff_t pixel_bytes = strides_of(from)[x.axis];

  ResizeStep step{};
  step.lines = axes.size() == 2 ? ops::samples_of(resize, axes[0]) : std::vector<ops::Sample>(1);
  for (const ops::Sample& sample : ops::samples_of(resize, x)) {
    step.pairs.push_back({sample.low * pixel_bytes, sample.high * pixel_bytes, sample.fraction});
  }
  step.input_lines = axes.size() == 2 ? axes[0].input : 1;
  step.input_line_bytes = x.input * pixel_bytes;
  step.output_line_bytes = x.output * pixel_bytes;
  if (resize.interpolation == Interpolation::linear) {
    // Stored values are interpolated as they are, so ties round to an even stored value.
    const std::uint8_t flip = input_format(from).flip;
    step.stretch = lowering.find<kernels::StretchArgs>("linear", kernel_dtype(to));
    if (axes.size() == 2 || to.dtype != DType::f32) {
      step.blend = lowering.find<kernels::BlendArgs>("linear", kernel_dtype(to));
    }
    step.channels = pixel_bytes / static_cast<int>(size_of(to.dtype));
    step.input_format = {flip, flip};
    step.output_format = output_format(to);
    step.output_format.zero_point = flip;
  } else {
    step.stretch = lowering.find<kernels::StretchArgs>("nearest", DType::u8);
    step.channels = pixel_bytes;
  }
  step.split =
      split_work(static_cast<std::int64_t>(to.bytes()) / step.output_line_bytes,
                 cost::resize::interpolated_element * static_cast<double>(step.line_elements()),
                 lowering.threads());
  ends.run = step;
  ends.scratch_bytes = step.blend ? 2 * step.stretched_bytes() : 0;
  lowering.emit(std::move(ends), step.split, {step.stretch.entry, step.blend.entry});
}

}  // namespace

template <>
bool supports(const Resize& resize, const Site& site) {
  if (resize.coordinates == Coordinates::crop) return false;
  const std::vector<ops::ResizedAxis> axes = ops::changed_axes(resize, site.operands());
  const std::vector<ResizePass> passes = passes_of(resize, axes, site.input(0));
  // One pass may enlarge what the next shrinks.
  const auto is_in_proportion = [&](const ResizePass& pass) {
    double elements = 1;
    for (const std::int64_t extent : pass.to.shape) elements *= static_cast<double>(extent);
    const std::int64_t ends = site.input(0).shape.elements() + site.output().shape.elements();
    return elements <= 16 * static_cast<double>(ends);
  };
  if (!std::ranges::all_of(passes, is_in_proportion)) return false;
  if (passes.empty() || resize.interpolation == Interpolation::nearest) return true;
  // Bytes are rounded only once, at the end.
  return site.output().dtype == DType::f32 ||
         (is_per_tensor_int8(site.output()) && passes.size() == 1 && !ops::uses_filters(resize));
}

template <>
void lower(const Resize& resize, Lowering& lowering) {
  const Site site = lowering.site();
  const std::vector<ops::ResizedAxis> axes = ops::changed_axes(resize, site.operands());
  if (axes.empty()) {
    const StridedLoop bytes{static_cast<std::int64_t>(site.output().bytes()), {1, 1}};
    return lower_strided_copies({.inputs = {site.id(0)}}, {{Nest({bytes})}}, 1, lowering);
  }
  const std::vector<ResizePass> passes = passes_of(resize, axes, site.input(0));
  ir::ValueId input = site.id(0);
  for (const ResizePass& pass : passes) {
    const ir::ValueId output =
        &pass == &passes.back() ? lowering.output() : lowering.add_temporary(pass.to);
    const auto lower_pass = ops::uses_filters(resize) ? lower_filters : lower_samples;
    lower_pass(resize, pass, {.inputs = {input}, .outputs = {output}}, lowering);
    input = output;
  }
}

}  // namespace junco::backends::cpu
