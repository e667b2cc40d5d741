#include "kernels/resize.hpp"

#include <algorithm>
#include <cstring>

#include "backends/cpu/formats.hpp"
#include "backends/cpu/lowering.hpp"
#include "backends/cpu/nest.hpp"
#include "ops/arguments.hpp"
#include "ops/resize.hpp"

namespace junco::backends::cpu {
namespace {

/// The first of the two axes, if exactly two adjacent ones are resized; else -1.
int first_axis(const Resize& resize, const Site& site) {
  if (resize.axes.size() != 2) return -1;
  const int a = ops::resolve_axis(resize.axes[0], site.output().shape.rank());
  const int b = ops::resolve_axis(resize.axes[1], site.output().shape.rank());
  return std::abs(a - b) == 1 ? std::min(a, b) : -1;
}

/// A task is some output lines, counted through all the images.
struct ResizeStep {
  kernels::Kernel<kernels::StretchArgs> stretch;
  kernels::Kernel<kernels::BlendArgs> blend;  ///< none for nearest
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

}  // namespace

template <>
bool supports(const Resize& resize, const Site& site) {
  return first_axis(resize, site) >= 0 &&
         (resize.interpolation == Interpolation::nearest || are_floats_or_bytes({site.output()}));
}

template <>
void lower(const Resize& resize, Lowering& lowering) {
  const Site site = lowering.site();
  const TensorType& from = site.input(0);
  const TensorType& to = site.output();
  const int y = first_axis(resize, site);
  const std::ptrdiff_t pixel_bytes = strides_of(from)[y + 1];
  const bool is_linear = resize.interpolation == Interpolation::linear;

  ResizeStep step{};
  step.lines = ops::samples_of(resize, from.shape[y], to.shape[y]);
  for (const ops::Sample& sample : ops::samples_of(resize, from.shape[y + 1], to.shape[y + 1])) {
    step.pairs.push_back({sample.low * pixel_bytes, sample.high * pixel_bytes, sample.fraction});
  }
  step.input_lines = from.shape[y];
  step.input_line_bytes = strides_of(from)[y];
  step.output_line_bytes = strides_of(to)[y];
  if (is_linear) {
    // Stored values are interpolated as they are, so ties round to an even stored value.
    const std::uint8_t flip = input_format(from).flip;
    step.stretch = lowering.find<kernels::StretchArgs>("linear", kernel_dtype(to));
    step.blend = lowering.find<kernels::BlendArgs>("linear", kernel_dtype(to));
    step.channels = pixel_bytes / static_cast<int>(size_of(to.dtype));
    step.input_format = {flip, flip};
    step.output_format = output_format(to);
    step.output_format.zero_point = flip;
  } else {
    step.stretch = lowering.find<kernels::StretchArgs>("nearest", DType::u8);
    step.channels = pixel_bytes;
  }
  step.split = split_work(static_cast<std::int64_t>(to.bytes()) / step.output_line_bytes,
                          0.3 * static_cast<double>(step.line_elements()), lowering.threads());
  lowering.emit({.inputs = {site.id(0)},
                 .run = step,
                 .scratch_bytes = is_linear ? 2 * step.stretched_bytes() : 0},
                step.split, {step.stretch.entry, step.blend.entry});
}

}  // namespace junco::backends::cpu
