#include "backends/cpu/product/depthwise/depthwise.hpp"

#include <cstring>

#include "backends/cpu/copy/strided_copy.hpp"
#include "backends/cpu/cost_model.hpp"
#include "backends/cpu/product/algorithms.hpp"
#include "backends/cpu/product/post_ops.hpp"
#include "core/caches.hpp"

namespace junco::backends::cpu {
namespace {

/// Some of an axis's outputs, and just the inputs that they read.
struct AxisPart {
  kernels::DepthwiseAxis axis;
  std::int64_t first_input;
};

/// Every `phases`th of the outputs `[first, end)`. `phases` is 1 or the dilation.
inline AxisPart part_of(const ops::WindowAxis& axis, std::int64_t first, std::int64_t end,
                        std::int64_t phases) {
  const auto in_phase = [=](std::int64_t span) {
    return span <= 0 ? 0 : phases > 1 ? ceil_div(span, phases) : span;
  };
  const std::int64_t outputs = in_phase(end - first);
  const std::int64_t dilation = phases > 1 ? 1 : axis.dilation;
  const std::int64_t reach = (outputs - 1) * axis.stride + (axis.size - 1) * dilation + 1;
  const std::int64_t start = first * axis.stride - axis.pad_before;
  const std::int64_t padding = std::min(in_phase(-start), reach);
  const std::int64_t first_input = start + padding * phases;
  const std::int64_t inputs = std::min(in_phase(axis.input - first_input), reach - padding);
  return {{inputs, outputs, axis.size, axis.stride, dilation, padding},
          std::clamp<std::int64_t>(first_input, 0, axis.input)};
}

kernels::Destination moved(const kernels::Destination& from, std::ptrdiff_t offset) {
  return {from.output + offset, from.residual != nullptr ? from.residual + offset : nullptr,
          from.row_stride};
}

/// Writes an array of the epilogue `times` over, for merged pixels. Returns that, or null for null.
const float* repeat_array(const void* array, std::int64_t channels, std::int64_t times,
                          std::byte* to) {
  if (array == nullptr) return nullptr;
  for (std::int64_t i = 0; i < times; ++i) std::memcpy(to + i * channels * 4, array, channels * 4);
  return reinterpret_cast<const float*>(to);
}

/// With a depth multiplier, each input channel is first repeated for each of its outputs.
ir::ValueId repeat_channels(const Convolution& convolution, Lowering& lowering) {
  const std::int64_t times = convolution.group_outputs;
  if (times == 1) return convolution.input;
  const std::int64_t elements = convolution.input_type.shape.elements();
  const ir::ValueId repeated =
      lowering.add_temporary({convolution.input_type.dtype, {elements, times}});
  const auto size = static_cast<std::ptrdiff_t>(size_of(convolution.input_type.dtype));
  const StridedCopy copy{.nest = Nest({{times, {size, 0}}, {elements, {times * size, size}}})};
  lower_strided_copies({.inputs = {convolution.input}, .outputs = {repeated}}, {copy}, size,
                       lowering);
  return repeated;
}

}  // namespace

Depthwise::Depthwise(const Convolution& convolution, Lowering& lowering)
    : plan_(plan_depthwise(convolution, lowering)),
      prepared_(convolution, plan_.layout.packer(convolution), plan_.layout.name(), true,
                lowering) {}

LineRange Depthwise::input_lines(LineRange lines) const {
  return lines_under(plan_.plane.y, lines);
}

void Depthwise::operator()(const BandOperands& band, std::byte* scratch, const Task* task) const {
  static constexpr void* no_operands[4] = {};
  const kernels::DepthwiseArgs args =
      bind(scratch, task != nullptr ? *task : Task{0, no_operands, nullptr, nullptr});
  const std::ptrdiff_t pixel_bytes = plan_.layout.channels * plan_.output_element_bytes;
  const auto& [y, x] = plan_.plane;
  if (plan_.layout.is_zipped && input_lines(band.lines).count < reach_of(y, band.lines.count)) {
    const kernels::InputFormat format = args.words.input_format;
    std::memset(scratch + plan_.scratch.padding_line, format.zero_point ^ format.flip,
                x.input * plan_.layout.channels);
  }
  if (args.merged > 1 && band.destination.row_stride != pixel_bytes) {
    run_through_scratch(band, args, scratch);
  } else {
    run_strips(band, args);
  }
}

/// The kernel's arguments, less those that depend on the band.
kernels::DepthwiseArgs Depthwise::bind(std::byte* scratch, const Task& task) const {
  const DepthwiseLayout& layout = plan_.layout;
  const std::ptrdiff_t pixel_bytes = layout.channels * plan_.input_element_bytes;
  kernels::Epilogue epilogue = prepared_.epilogue(task);
  if (layout.merged > 1) {
    const auto repeat = [&](const void* array, std::size_t offset) {
      return repeat_array(array, layout.channels, layout.merged, scratch + offset);
    };
    epilogue.bias = repeat(epilogue.bias, plan_.scratch.bias);
    epilogue.multipliers = repeat(epilogue.multipliers, plan_.scratch.factors);
    epilogue.slopes = repeat(epilogue.slopes, plan_.scratch.factors);
  }
  kernels::DepthwiseWords words = plan_.words;
  words.first_slot = scratch + plan_.scratch.slots;
  words.terms = reinterpret_cast<const std::byte**>(scratch + plan_.scratch.terms);
  words.padding_line = scratch + plan_.scratch.padding_line;
  words.passes = reinterpret_cast<const std::uint8_t*>(prepared_.words(task));
  words.input_format = prepared_.input_format(task);
  return {.input = nullptr,
          .input_line_stride = plan_.line_phases * plan_.plane.x.input * pixel_bytes,
          .input_pixel_stride = plan_.pixel_phases * pixel_bytes,
          .y = {},
          .x = {},
          .channels = 0,
          .merged = layout.merged,
          .weights = prepared_.words(task) + layout.weights_offset(),
          .block_bytes = layout.block_bytes(),
          .epilogue = epilogue,
          .destination = {},
          .output_line_stride = 0,
          .outgrows_cache = false,
          .words = words};
}

void Depthwise::run_strips(const BandOperands& band, kernels::DepthwiseArgs args) const {
  const auto& [y, x] = plan_.plane;
  const std::int64_t channels = plan_.layout.channels;
  const std::int64_t end_line = band.lines.first + band.lines.count;
  const std::ptrdiff_t pixel_stride = band.destination.row_stride;
  args.output_line_stride = plan_.line_phases * x.output * pixel_stride;
  args.outgrows_cache = band.is_in_tensor && plan_.outgrows_cache;

  const auto run_phases = [&](std::int64_t channel, std::int64_t pixel, const AxisPart& pixels) {
    args.x = pixels.axis;
    for (std::int64_t phase = 0; phase < std::min(plan_.line_phases, band.lines.count); ++phase) {
      const AxisPart lines = part_of(y, band.lines.first + phase, end_line, plan_.line_phases);
      const std::int64_t line = lines.axis.input > 0 ? lines.first_input - band.input_line : 0;
      args.y = lines.axis;
      args.input = band.input + ((line * x.input + pixels.first_input) * channels + channel) *
                                    plan_.input_element_bytes;
      args.destination = moved(band.destination, (phase * x.output + pixel) * pixel_stride +
                                                     channel * plan_.output_element_bytes);
      args.destination.row_stride *= plan_.pixel_phases;
      plan_.kernel(args);
    }
  };
  for (std::int64_t channel = 0;;) {
    const std::int64_t left = channels - channel;
    args.channels =
        left < plan_.strip_channels + plan_.least_channels ? left : plan_.strip_channels;
    for (std::int64_t next = 0; next < x.output; next += plan_.strip_pixels) {
      const std::int64_t first = std::min(next, x.output - args.merged);
      const std::int64_t end = std::min(next + plan_.strip_pixels, x.output);
      for (std::int64_t pixel = first; pixel < std::min(first + plan_.pixel_phases, end); ++pixel) {
        run_phases(channel, pixel, part_of(x, pixel, end, plan_.pixel_phases));
      }
    }
    if (args.channels == left) return;
    // Only integers have several strips of channels.
    const std::int64_t blocks = args.channels / plan_.layout.lanes;
    channel += args.channels;
    args.weights += blocks * args.block_bytes;
    args.words.passes += blocks;
    args.epilogue.bias = static_cast<const std::int32_t*>(args.epilogue.bias) + args.channels;
    if (args.epilogue.multipliers != nullptr) args.epilogue.multipliers += args.channels;
  }
}

/// Merged pixels must be dense, so a destination with gaps gets copies of them.
void Depthwise::run_through_scratch(const BandOperands& band, const kernels::DepthwiseArgs& args,
                                    std::byte* scratch) const {
  const std::int64_t width = plan_.plane.x.output;
  const std::ptrdiff_t pixel_bytes = plan_.layout.channels * plan_.output_element_bytes;
  const std::ptrdiff_t stride = band.destination.row_stride;
  std::byte* output = scratch + plan_.scratch.output_line;
  std::byte* residual =
      band.destination.residual != nullptr ? scratch + plan_.scratch.residual_line : nullptr;
  for (std::int64_t line = 0; line < band.lines.count; ++line) {
    const kernels::Destination to = moved(band.destination, line * width * stride);
    for (std::int64_t i = 0; residual != nullptr && i < width; ++i) {
      std::memcpy(residual + i * pixel_bytes, to.residual + i * stride, pixel_bytes);
    }
    run_strips({{band.lines.first + line, 1},
                band.input,
                band.input_line,
                {output, residual, pixel_bytes}},
               args);
    for (std::int64_t i = 0; i < width; ++i) {
      std::memcpy(to.output + i * stride, output + i * pixel_bytes, pixel_bytes);
    }
  }
}

/// A task is some output lines, counted through all the images.
bool DepthwiseAlgorithm::build(const Problem& problem) {
  const Convolution& convolution = problem.convolution;
  Lowering& lowering = problem.lowering;
  const ir::ValueId input = repeat_channels(convolution, lowering);
  const auto depthwise = std::make_shared<const Depthwise>(convolution, lowering);
  Step step = depthwise->prepared().step_for(input, lowering);
  step.scratch_bytes = depthwise->scratch_bytes();
  std::vector<const kernels::Entry*> kernels = depthwise->kernels();
  PostOps post_ops(lowering);
  post_ops.attach(step, kernels);

  const auto& [y, x] = convolution.plane;
  const std::int64_t channels = convolution.output_channels();
  const LineShape shape{y,
                        convolution.images,
                        x.output,
                        x.input * channels * convolution.input_element_bytes(),
                        x.output * convolution.output_pixel_bytes(),
                        depthwise->cycles_per_line() + static_cast<double>(x.output * channels) *
                                                           post_ops.cycles_per_element(),
                        cost::depthwise::band};
  const auto run_band = [=](const Task& task, const Band& band) {
    const std::int64_t pixel =
        (band.image * shape.y.output + band.lines.first) * shape.output_width;
    const kernels::Destination to =
        depthwise->prepared().place().destination(task, pixel, band.output);
    const std::ptrdiff_t image = band.image * shape.y.input * shape.input_line_bytes;
    (*depthwise)({band.lines, band.input != nullptr ? band.input : task.input(0) + image,
                  band.input_line, to, band.input == nullptr},
                 task.scratch, &task);
    if (!post_ops) return;
    post_ops(task,
             {to.output, to.row_stride, pixel, band.lines.count * shape.output_width, 0, channels});
  };

  // Post-ops find a band in the level 2 cache.
  const std::int64_t band_lines =
      post_ops ? round_up(ceil_div(host_caches().level2_bytes / 8, shape.output_line_bytes),
                          depthwise->granule())
               : y.output;
  const Split split =
      split_work(shape.images * y.output, shape.cycles_per_line, lowering.threads(), 2);
  const auto run_task = [=](const Task& task) {
    for_each_band({split.begin(task.index), split.end(task.index) - split.begin(task.index)},
                  shape.y.output, band_lines, [&](const Band& band) { run_band(task, band); });
  };
  step.run = run_task;
  if (auto* lines = lowering.context().lines) *lines = LineWork{run_band, shape};
  lowering.emit(std::move(step), split, kernels);
  return true;
}

}  // namespace junco::backends::cpu
