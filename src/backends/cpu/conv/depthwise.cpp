#include "kernels/depthwise.hpp"

#include <cstring>

#include "backends/cpu/conv/epilogue.hpp"
#include "backends/cpu/conv/packing.hpp"
#include "backends/cpu/formats.hpp"
#include "backends/cpu/moves.hpp"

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
  const bool is_symmetric = signed_zero_point(convolution.weights) == 0;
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
  std::shared_ptr<const PackedWeights> packed;
  OwnedEpilogue epilogue;
  Tensor padding_line;

  void operator()(const Task& task) const {
    auto* lines = reinterpret_cast<const std::byte**>(task.scratch);
    kernels::DepthwiseArgs line_args = args;
    line_args.lines = lines;
    const std::ptrdiff_t row_stride = args.destination.row_stride;
    for (std::int64_t line = split.begin(task.index); line < split.end(task.index); ++line) {
      const std::byte* image = task.input(0) + line / y.output * y.input * input_line_bytes;
      const Taps taps = taps_of(y, line % y.output);
      // A line of zeros adds nothing, where the kernel takes one line at a time.
      const std::int64_t first = depth == 1 ? taps.first : 0;
      if (depth == 1) line_args.groups = taps.count;
      line_args.weights = args.weights + first * args.taps * args.channels * 4;
      std::fill_n(lines, line_args.groups * depth,
                  static_cast<const std::byte*>(padding_line.data()));
      for (std::int64_t i = 0; i < taps.count; ++i) {
        lines[taps.first - first + i] = image + (taps.input + i * y.dilation) * input_line_bytes;
      }
      line_args.destination =
          destination_of(task, line * args.output_width * row_stride, row_stride);
      kernel(line_args);
    }
  }
};

}  // namespace

bool suits_depthwise(const Convolution& convolution, const Lowering& lowering) {
  return convolution.groups > 1 && convolution.group_inputs == 1 &&
         find_kernel(convolution, lowering);
}

void lower_as_depthwise(const Convolution& convolution, Lowering& lowering) {
  const ir::ValueId input = repeat_channels(convolution, lowering);
  const auto& [y, x] = convolution.plane;
  const Depthwise kernel = find_kernel(convolution, lowering);
  const DType word = kernel.entry->dtype;
  const std::int64_t depth = word_depth(word);
  const std::int64_t channels = convolution.output_channels();
  const std::ptrdiff_t pixel_bytes = channels * (convolution.is_quantized() ? 1 : 4);
  const kernels::InputFormat format = input_format(convolution.input_type);

  const auto packed = lowering.weights().get(convolution.weights, "depthwise",
                                             [&] { return pack_for_depthwise(convolution, word); });
  const OwnedEpilogue epilogue = make_epilogue(convolution, *packed, format.zero_point, lowering);
  const Tensor padding_line({DType::u8, {depth > 1 ? x.input * pixel_bytes : 0}});
  std::memset(padding_line.mutable_data(), format.zero_point ^ format.flip, padding_line.bytes());

  const kernels::DepthwiseArgs args{.lines = nullptr,
                                    .groups = ceil_div(y.size, depth),
                                    .weights = packed->words.get(),
                                    .channels = channels,
                                    .input_width = x.input,
                                    .output_width = x.output,
                                    .taps = x.size,
                                    .stride = x.stride,
                                    .dilation = x.dilation,
                                    .pad_before = x.pad_before,
                                    .input_format = format,
                                    .epilogue = epilogue.view,
                                    .destination = {nullptr, nullptr, pixel_bytes}};
  const auto products_per_line = static_cast<double>(x.output * channels * convolution.depth());
  const Split split = split_work(convolution.images * y.output,
                                 products_per_line / kernel.entry->lanes, lowering.threads());
  lowering.emit({.inputs = {input, lowering.job().residual},
                 .run = DepthwiseStep{kernel, args, y, depth, x.input * pixel_bytes, split, packed,
                                      epilogue, padding_line},
                 .scratch_bytes = args.groups * depth * sizeof(void*)},
                split, {kernel.entry});
}

}  // namespace junco::backends::cpu
