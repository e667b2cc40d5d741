#include "kernels/pool.hpp"

#include <map>
#include <optional>

#include "backends/cpu/formats.hpp"
#include "backends/cpu/lowering.hpp"
#include "backends/cpu/plane.hpp"
#include "ops/quantized.hpp"

namespace junco::backends::cpu {
namespace {

// Sums of more bytes than this could overflow int32.
constexpr std::int64_t most_taps = 1 << 23;

/// What a Pool comes down to.
struct Pooling {
  enum class Divisor { none, taps, window };

  std::string_view variant;
  Divisor divisor;
  std::int64_t images;
  Plane plane;
  std::int64_t channels;
};

bool has_input_under_every_window(const ops::WindowAxis& axis) {
  for (std::int64_t output = 0; output < axis.output; ++output) {
    if (taps_of(axis, output).count == 0) return false;
  }
  return true;
}

bool can_run(const Pooling& pooling, const Site& site) {
  const auto& [y, x] = pooling.plane;
  return are_floats_or_bytes({site.input(0), site.output()}) &&
         site.input(0).shape.elements() > 0 && y.size <= most_taps / x.size &&
         is_moderate(pooling.plane) && has_input_under_every_window(y) &&
         has_input_under_every_window(x);
}

float multiplier_for(const Pooling& pooling, std::int64_t taps, const Site& site) {
  const float from = site.input(0).quantization.scale();
  const float to = site.output().quantization.scale();
  if (pooling.divisor == Pooling::Divisor::none) return ops::rescale_multiplier(from, to);
  const std::int64_t window = pooling.plane.y.size * pooling.plane.x.size;
  return ops::mean_multiplier(from, to, pooling.divisor == Pooling::Divisor::taps ? taps : window);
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
  std::map<std::int64_t, std::vector<float>> multipliers = {};  ///< by the lines under the window

  void operator()(const Task& task) const {
    kernels::PoolArgs line_args = args;
    line_args.spans = spans.data();
    for (std::int64_t line = split.begin(task.index); line < split.end(task.index); ++line) {
      const Taps taps = taps_of(y, line % y.output);
      line_args.input = task.input(0) + (line / y.output * y.input + taps.input) * input_line_bytes;
      line_args.lines = taps.count;
      line_args.multipliers = multipliers.at(taps.count).data();
      line_args.output = task.output() + line * output_line_bytes;
      kernel(line_args);
    }
  }
};

void lower_pooling(const Pooling& pooling, Lowering& lowering) {
  const Site site = lowering.site();
  const auto& [y, x] = pooling.plane;
  const std::ptrdiff_t pixel_bytes =
      pooling.channels * static_cast<int>(size_of(site.output().dtype));
  const DType dtype = kernel_dtype(site.output());
  const bool is_long_sum =
      dtype == DType::f32 && pooling.variant == "sum" && y.size * x.size > 1024;
  const auto kernel =
      lowering.find<kernels::PoolArgs>(is_long_sum ? "long_sum" : pooling.variant, dtype);
  const auto vectors_per_line =
      static_cast<double>(x.output * ceil_div(pooling.channels, kernel.entry->lanes));
  const Split split =
      split_work(pooling.images * y.output,
                 vectors_per_line * static_cast<double>(y.size * x.size + 2), lowering.threads());

  kernels::PoolArgs args{};
  args.line_step = y.dilation * x.input * pixel_bytes;
  args.tap_step = x.dilation * pixel_bytes;
  args.pixels = x.output;
  args.channels = pooling.channels;
  args.input_format = input_format(site.input(0));
  args.output_format = output_format(site.output(), lowering.job().activation);
  PoolStep step{kernel, args, y, x.input * pixel_bytes, x.output * pixel_bytes, split};
  for (std::int64_t pixel = 0; pixel < x.output; ++pixel) {
    const Taps taps = taps_of(x, pixel);
    step.spans.push_back({taps.input * pixel_bytes, taps.count});
  }
  for (std::int64_t line = 0; line < y.output; ++line) {
    const std::int64_t lines = taps_of(y, line).count;
    std::vector<float>& multipliers = step.multipliers[lines];
    for (std::size_t pixel = multipliers.size(); pixel < step.spans.size(); ++pixel) {
      multipliers.push_back(multiplier_for(pooling, lines * step.spans[pixel].taps, site));
    }
  }
  lowering.emit({.inputs = {site.id(0)}, .run = std::move(step)}, split, {kernel.entry});
}

std::optional<Pooling> pooling_of(const Pool& pool, const Site& site) {
  const Shape& shape = site.input(0).shape;
  if (shape.rank() > 4 || pool.with_indices || (pool.round_up && pool.count_padding)) return {};
  const bool is_max = pool.kind == PoolKind::max;
  const auto counted = pool.count_padding ? Pooling::Divisor::window : Pooling::Divisor::taps;
  return Pooling{is_max ? "max" : "sum", is_max ? Pooling::Divisor::none : counted, shape[0],
                 plane_of(ops::window_of(pool, shape)), shape[shape.rank() - 1]};
}

}  // namespace

template <>
bool supports(const Pool& pool, const Site& site) {
  const std::optional<Pooling> pooling = pooling_of(pool, site);
  return pooling && can_run(*pooling, site);
}

template <>
void lower(const Pool& pool, Lowering& lowering) {
  if (const auto pooling = pooling_of(pool, lowering.site())) lower_pooling(*pooling, lowering);
}

}  // namespace junco::backends::cpu
