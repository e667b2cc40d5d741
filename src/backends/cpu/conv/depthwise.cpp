#include "kernels/depthwise.hpp"

#include <cstring>

#include "backends/cpu/conv/prepared.hpp"
#include "backends/cpu/moves.hpp"
#include "backends/cpu/tail.hpp"

namespace junco::backends::cpu {
namespace {

using Depthwise = kernels::Kernel<kernels::DepthwiseArgs>;

Depthwise find_for_word(const Convolution& convolution, DType word, const Lowering& lowering) {
  const ops::WindowAxis& x = convolution.plane.x;
  const auto find = [&](std::string_view variant) {
    return lowering.find<kernels::DepthwiseArgs>(variant, word, convolution.output_channels());
  };
  const Depthwise fixed = find(fmt::format("{}s{}", x.size, x.stride));
  return fixed && x.dilation == 1 ? fixed : find("any");
}

Depthwise find_kernel(const Convolution& convolution, const Lowering& lowering) {
  if (!convolution.is_quantized()) return find_for_word(convolution, DType::f32, lowering);
  const Depthwise on_bytes = find_for_word(convolution, DType::u8, lowering);
  const bool is_symmetric = signed_zero_point(convolution) == 0;
  return on_bytes && is_symmetric ? on_bytes : find_for_word(convolution, DType::i16, lowering);
}

/// With a depth multiplier, each input channel is first repeated for each of its outputs.
ir::ValueId repeat_channels(const Convolution& convolution, Lowering& lowering) {
  const std::int64_t times = convolution.group_outputs;
  if (times == 1) return convolution.input;
  const std::int64_t elements = convolution.input_type.shape.elements();
  const ir::ValueId repeated =
      lowering.add_temporary({convolution.input_type.dtype, {elements, times}});
  const auto size = static_cast<std::ptrdiff_t>(size_of(convolution.input_type.dtype));
  const Move move{.nest = Nest({{times, {size, 0}}, {elements, {times * size, size}}})};
  lower_moves({.inputs = {convolution.input}, .outputs = {repeated}}, {move}, size, lowering);
  return repeated;
}

/// A task is some output lines, counted through all the images.
struct DepthwiseStep {
  Depthwise kernel;
  kernels::DepthwiseArgs args;  ///< all but what differs from line to line
  ops::WindowAxis y;
  std::int64_t depth;  ///< the lines in a group
  std::ptrdiff_t input_line_bytes;
  Split split;
  Prepared prepared;
  std::size_t padding_offset;  ///< of a line of zero points, in scratch
  Tail tail;

  void operator()(const Task& task) const {
    auto* lines = reinterpret_cast<const std::byte**>(task.scratch);
    kernels::DepthwiseArgs line_args = args;
    line_args.lines = lines;
    line_args.epilogue = prepared.epilogue(task);
    const kernels::InputFormat format = line_args.input_format = prepared.input_format(task);
    std::byte* padding = task.scratch + padding_offset;
    if (depth > 1) std::memset(padding, format.zero_point ^ format.flip, input_line_bytes);
    const std::ptrdiff_t row_stride = args.destination.row_stride;
    for (std::int64_t line = split.begin(task.index); line < split.end(task.index); ++line) {
      const std::byte* image = task.input(0) + line / y.output * y.input * input_line_bytes;
      const Taps taps = taps_of(y, line % y.output);
      // A line of zeros adds nothing, where the kernel takes one line at a time.
      const std::int64_t first = depth == 1 ? taps.first : 0;
      if (depth == 1) line_args.groups = taps.count;
      line_args.weights = prepared.words(task) + first * args.taps * args.channels * 4;
      std::fill_n(lines, line_args.groups * depth, padding);
      for (std::int64_t i = 0; i < taps.count; ++i) {
        lines[taps.first - first + i] = image + (taps.input + i * y.dilation) * input_line_bytes;
      }
      line_args.destination =
          Prepared::destination(task, line * args.output_width * row_stride, row_stride);
      kernel(line_args);
      if (tail) {
        tail(task, {line_args.destination.output, row_stride, line * args.output_width,
                    args.output_width, 0, args.channels});
      }
    }
  }
};

}  // namespace

bool suits_depthwise(const Convolution& convolution, const Lowering& lowering) {
  return convolution.groups > 1 && convolution.group_inputs == 1 && convolution.is_flat() &&
         find_kernel(convolution, lowering);
}

void lower_as_depthwise(const Convolution& convolution, Lowering& lowering) {
  const ir::ValueId input = repeat_channels(convolution, lowering);
  const auto& [y, x] = convolution.plane;
  const Depthwise kernel = find_kernel(convolution, lowering);
  const DType word = kernel.entry->dtype;
  const std::int64_t depth = word_depth(word);
  const std::int64_t channels = convolution.output_channels();
  const Prepared prepared(convolution, Packer::for_depthwise(convolution, word),
                          fmt::format("depthwise {}", word), true, lowering);
  const kernels::DepthwiseArgs args{
      .lines = nullptr,
      .groups = ceil_div(y.size, depth),
      .weights = nullptr,
      .channels = channels,
      .input_width = x.input,
      .output_width = x.output,
      .taps = x.size,
      .stride = x.stride,
      .dilation = x.dilation,
      .pad_before = x.pad_before,
      .input_format = {},
      .epilogue = {},
      .destination = {nullptr, nullptr, channels * convolution.output_element_bytes()}};
  const auto products_per_line = static_cast<double>(x.output * channels * convolution.depth());
  const Split split = split_work(convolution.images * y.output,
                                 products_per_line / kernel.entry->lanes, lowering.threads());
  const std::ptrdiff_t line_bytes = x.input * channels * convolution.input_element_bytes();
  const std::size_t pointer_bytes = aligned_size(args.groups * depth * sizeof(void*));
  Step step = prepared.step_for(input, lowering);
  step.scratch_bytes = pointer_bytes + (depth > 1 ? line_bytes : 0);
  std::vector<const kernels::Entry*> kernels = {kernel.entry};
  Tail tail(lowering);
  tail.attach(step, kernels);
  step.run =
      DepthwiseStep{kernel, args, y, depth, line_bytes, split, prepared, pointer_bytes, tail};
  lowering.emit(std::move(step), split, kernels);
}

}  // namespace junco::backends::cpu
