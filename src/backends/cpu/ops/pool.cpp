#include "kernels/pool.hpp"

#include <algorithm>
#include <map>
#include <utility>

#include "backends/cpu/cost_model.hpp"
#include "backends/cpu/formats.hpp"
#include "backends/cpu/lowering.hpp"
#include "backends/plane.hpp"

namespace junco::backends::cpu {
namespace {

// Sums of more bytes than this could overflow int32.
constexpr std::int64_t most_taps = 1 << 23;

/// A step's part of a Pool: all of it, or for three axes the inner two and then the outer one.
struct Pooling {
  std::int64_t images;
  Plane plane;
  std::int64_t channels;
  TensorType from;
  TensorType to;
  /// An average over three axes is divided once, by the outer step, so that it can be exact.
  bool leaves_sums = false;
  Ints inner_taps = {};  ///< for each pixel of a line: how many the inner step added up
};

bool has_input_under_every_window(const ops::WindowAxis& axis) {
  for (std::int64_t output = 0; output < axis.output; ++output) {
    if (taps_of(axis, output).count == 0) return false;
  }
  return true;
}

bool can_run(const Pooling& pooling) {
  const auto& [y, x] = pooling.plane;
  return y.size <= most_taps / x.size && is_moderate(pooling.plane) &&
         has_input_under_every_window(y) && has_input_under_every_window(x);
}

/// The taps of one output along an axis that count towards an average.
std::int64_t counted_taps(const Pool& pool, const ops::WindowAxis& axis, std::int64_t output) {
  return pool.count_padding ? ops::padded_taps_of(axis, output) : taps_of(axis, output).count;
}

/// For each pixel of a line whose windows count this many lines.
std::vector<float> scales_of(const Pool& pool, const Pooling& pooling, std::int64_t lines) {
  const ops::WindowAxis& x = pooling.plane.x;
  std::vector<float> scales(x.output);
  for (std::int64_t pixel = 0; pixel < x.output; ++pixel) {
    const std::int64_t taps =
        pooling.inner_taps.empty() ? counted_taps(pool, x, pixel) : pooling.inner_taps[pixel];
    const bool divides = pool.kind == PoolKind::average && !pooling.leaves_sums;
    scales[pixel] =
        static_cast<float>(pooling_scale(pooling.from, pooling.to, divides ? lines * taps : 1));
  }
  return scales;
}

/// A task is some output lines, counted through all the images.
struct PoolStep {
  kernels::Kernel<kernels::PoolArgs> kernel;
  kernels::PoolArgs args;  ///< all but the addresses and what differs from line to line
  ops::WindowAxis y;
  std::ptrdiff_t input_line_bytes;
  std::ptrdiff_t output_line_bytes;
  Split split;
  std::vector<kernels::PoolSpan> spans = {};
  Ints counted_lines = {};                                 ///< for each output line of an image
  std::map<std::int64_t, std::vector<float>> scales = {};  ///< by that count
  /// Whether the lines under a window are first made one, in scratch.
  bool joins_lines = false;

  void operator()(const Task& task) const {
    kernels::PoolArgs line_args = args;
    line_args.spans = spans.data();
    for (std::int64_t line = split.begin(task.index); line < split.end(task.index); ++line) {
      const Taps taps = taps_of(y, line % y.output);
      line_args.input = task.input(0) + (line / y.output * y.input + taps.input) * input_line_bytes;
      line_args.lines = taps.count;
      line_args.scales = scales.at(counted_lines[line % y.output]).data();
      line_args.output = task.output() + line * output_line_bytes;
      if (joins_lines) {
        join_lines(line_args, task.scratch);
        line_args.input = task.scratch;
        line_args.lines = 1;
      }
      kernel(line_args);
    }
  }

  /// Takes a whole line as the channels of one pixel, and the lines as its taps.
  void join_lines(kernels::PoolArgs whole, std::byte* joined) const {
    const kernels::PoolSpan span{0, std::exchange(whole.lines, 1)};
    whole.tap_step = whole.line_step;
    whole.spans = &span;
    whole.channels = input_line_bytes / (output_line_bytes / whole.pixels / whole.channels);
    whole.pixels = 1;
    whole.output = joined;
    kernel(whole);
  }
};

/// `ends` names the input and the output.
void lower_pooling(const Pool& pool, const Pooling& pooling, const Activation& activation,
                   Step ends, Lowering& lowering) {
  const auto& [y, x] = pooling.plane;
  const std::ptrdiff_t pixel_bytes = pooling.channels * static_cast<int>(size_of(pooling.to.dtype));
  const DType dtype = kernel_dtype(pooling.to);
  const bool is_long = dtype == DType::f32 && y.size * x.size > 1024;
  const char* sum = is_long ? "long_sum" : "sum";
  const bool picks = pool.kind == PoolKind::max && pooling.from.encoding() == pooling.to.encoding();
  const bool is_stored =
      picks && dtype == DType::u8 && pooling.channels >= kernels::PoolArgs::least_stored_channels;
  const char* max = is_stored ? "stored_max" : "max";
  const auto kernel =
      lowering.find<kernels::PoolArgs>(pool.kind == PoolKind::max ? max : sum, dtype);

  // A maximum may be taken down the lines and then along one.
  const std::int64_t lanes = std::int64_t{kernel.entry->lanes} * (is_stored ? 4 : 1);
  const auto pass_cycles = [&](std::int64_t pixels, std::int64_t channels, std::int64_t taps) {
    return static_cast<double>(pixels * ceil_div(channels, lanes)) *
           static_cast<double>(taps + cost::reduce::pooled_vector);
  };
  const double at_once = pass_cycles(x.output, pooling.channels, y.size * x.size);
  const double in_turn = pass_cycles(1, x.input * pooling.channels, y.size) +
                         pass_cycles(x.output, pooling.channels, x.size);
  const bool joins_lines = picks && in_turn < at_once;
  const Split split =
      split_work(pooling.images * y.output, joins_lines ? in_turn : at_once, lowering.threads());

  kernels::PoolArgs args{};
  args.line_step = y.dilation * x.input * pixel_bytes;
  args.tap_step = x.dilation * pixel_bytes;
  args.pixels = x.output;
  args.channels = pooling.channels;
  args.input_format = input_format(pooling.from);
  args.output_format = output_format(pooling.to, activation);
  PoolStep step{kernel, args, y, x.input * pixel_bytes, x.output * pixel_bytes, split};
  step.joins_lines = joins_lines;
  ends.scratch_bytes = joins_lines ? step.input_line_bytes : 0;
  for (std::int64_t pixel = 0; pixel < x.output; ++pixel) {
    const Taps taps = taps_of(x, pixel);
    step.spans.push_back({taps.input * pixel_bytes, taps.count});
  }
  for (std::int64_t line = 0; line < y.output; ++line) {
    const std::int64_t lines = step.counted_lines.emplace_back(counted_taps(pool, y, line));
    std::vector<float>& scales = step.scales[lines];
    if (scales.empty()) scales = scales_of(pool, pooling, lines);
  }
  ends.run = std::move(step);
  lowering.emit(std::move(ends), split, {kernel.entry});
}

std::vector<Pooling> poolings_of(const Pool& pool, const Site& site) {
  const TensorType& from = site.input(0);
  const TensorType& to = site.output();
  const ops::Window window = ops::window_of(pool, from.shape);
  const std::int64_t channels = from.shape[from.shape.rank() - 1];
  if (window.size() < 3) return {{from.shape[0], plane_of(window), channels, from, to}};
  TensorType planes = from;
  planes.shape[2] = to.shape[2];
  planes.shape[3] = to.shape[3];
  const Pooling inner{
      from.shape[0] * from.shape[1], {window[1], window[2]}, channels, from, planes, true};
  const std::int64_t pixels = to.shape[2] * to.shape[3];
  if (pool.kind == PoolKind::max) {
    return {inner, {from.shape[0], {window[0], {}}, pixels * channels, planes, to}};
  }
  Pooling outer{
      from.shape[0], {window[0], {.input = pixels, .output = pixels}}, channels, planes, to};
  if (!can_run(inner)) return {inner};
  for (std::int64_t pixel = 0; pixel < pixels; ++pixel) {
    outer.inner_taps.push_back(counted_taps(pool, window[1], pixel / to.shape[3]) *
                               counted_taps(pool, window[2], pixel % to.shape[3]));
  }
  return {inner, outer};
}

}  // namespace

template <>
bool supports(const Pool& pool, const Site& site) {
  const TensorType& input = site.input(0);
  if (pool.with_indices || input.shape.elements() == 0) return false;
  if (!are_float32_or_int8({input, site.output()})) return false;
  // An average of bytes is rounded only once.
  if (input.shape.rank() > 4 && pool.kind == PoolKind::average && input.quantization) return false;
  return std::ranges::all_of(poolings_of(pool, site), can_run);
}

template <>
void lower(const Pool& pool, Lowering& lowering) {
  const std::vector<Pooling> poolings = poolings_of(pool, lowering.site());
  ir::ValueId input = lowering.site().id(0);
  if (poolings.size() > 1) {
    const ir::ValueId planes = lowering.add_temporary(poolings[0].to);
    lower_pooling(pool, poolings[0], {}, {.inputs = {input}, .outputs = {planes}}, lowering);
    input = planes;
  }
  lower_pooling(pool, poolings.back(), lowering.activation(), {.inputs = {input}}, lowering);
}

}  // namespace junco::backends::cpu
