#include "backends/cpu/conv/depthwise.hpp"

#include <cstring>

#include "backends/cpu/moves.hpp"
#include "backends/cpu/tail.hpp"
#include "core/caches.hpp"

namespace junco::backends::cpu {
namespace {

using Kernel = kernels::Kernel<kernels::DepthwiseArgs>;

Kernel find_for_word(const Convolution& convolution, DType word, const Lowering& lowering) {
  const ops::WindowAxis& x = convolution.plane.x;
  const auto find = [&](std::string_view variant) {
    return lowering.find<kernels::DepthwiseArgs>(variant, word, convolution.output_channels());
  };
  const Kernel fixed = find(fmt::format("{}s{}", x.size, x.stride));
  return fixed && x.dilation == 1 ? fixed : find("any");
}

Kernel find_kernel(const Convolution& convolution, const Lowering& lowering) {
  if (!convolution.is_quantized()) return find_for_word(convolution, DType::f32, lowering);
  const Kernel on_bytes = find_for_word(convolution, DType::u8, lowering);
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

}  // namespace

Depthwise::Depthwise(const Convolution& convolution, Lowering& lowering)
    : kernel_(find_kernel(convolution, lowering)),
      prepared_(convolution, Packer::for_depthwise(convolution, kernel_.entry->dtype),
                fmt::format("depthwise {}", kernel_.entry->dtype), true, lowering),
      y_(convolution.plane.y),
      depth_(word_depth(kernel_.entry->dtype)) {
  const ops::WindowAxis& x = convolution.plane.x;
  const std::int64_t channels = convolution.output_channels();
  args_ = {.lines = nullptr,
           .groups = ceil_div(y_.size, depth_),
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
           .destination = {}};
  cycles_per_line_ =
      static_cast<double>(x.output * channels * convolution.depth()) / kernel_.entry->lanes;
  input_line_bytes_ = x.input * channels * convolution.input_element_bytes();
  padding_offset_ = aligned_size(args_.groups * depth_ * sizeof(void*));
  scratch_bytes_ = padding_offset_ + (depth_ > 1 ? input_line_bytes_ : 0);
}

LineRange Depthwise::input_lines(LineRange lines) const {
  return lines_under(y_, lines);
}

void Depthwise::operator()(const Band& band, std::byte* scratch, const Task* given) const {
  static constexpr void* no_operands[4] = {};
  const Task task = given != nullptr ? *given : Task{0, no_operands, nullptr, nullptr};
  auto* lines = reinterpret_cast<const std::byte**>(scratch);
  kernels::DepthwiseArgs args = args_;
  args.lines = lines;
  args.epilogue = prepared_.epilogue(task);
  args.destination = band.destination;
  const kernels::InputFormat format = args.input_format = prepared_.input_format(task);
  std::byte* padding = scratch + padding_offset_;
  if (depth_ > 1) std::memset(padding, format.zero_point ^ format.flip, input_line_bytes_);
  const std::ptrdiff_t line_stride = args.output_width * band.destination.row_stride;
  for (std::int64_t line = 0; line < band.lines.count; ++line) {
    const Taps taps = taps_of(y_, band.lines.first + line);
    // A line of zeros adds nothing, where the kernel takes one line at a time.
    const std::int64_t first = depth_ == 1 ? taps.first : 0;
    if (depth_ == 1) args.groups = taps.count;
    args.weights = prepared_.words(task) + first * args.taps * args.channels * 4;
    std::fill_n(lines, args.groups * depth_, padding);
    for (std::int64_t i = 0; i < taps.count; ++i) {
      lines[taps.first - first + i] =
          band.input + (taps.input + i * y_.dilation - band.input_line) * input_line_bytes_;
    }
    kernel_(args);
    args.destination.output += line_stride;
    if (args.destination.residual != nullptr) args.destination.residual += line_stride;
  }
}

bool suits_depthwise(const Convolution& convolution, const Lowering& lowering) {
  return convolution.groups > 1 && convolution.group_inputs == 1 && convolution.is_flat() &&
         find_kernel(convolution, lowering);
}

/// A task is some output lines, counted through all the images.
void lower_as_depthwise(const Convolution& convolution, Lowering& lowering) {
  const ir::ValueId input = repeat_channels(convolution, lowering);
  const auto depthwise = std::make_shared<const Depthwise>(convolution, lowering);
  Step step = depthwise->prepared().step_for(input, lowering);
  step.scratch_bytes = depthwise->scratch_bytes();
  std::vector<const kernels::Entry*> kernels = depthwise->kernels();
  Tail tail(lowering);
  tail.attach(step, kernels);

  constexpr double cycles_to_start = 200;
  const auto& [y, x] = convolution.plane;
  const std::int64_t channels = convolution.output_channels();
  const LineShape shape{y,
                        convolution.images,
                        x.output,
                        x.input * channels * convolution.input_element_bytes(),
                        x.output * convolution.output_pixel_bytes(),
                        depthwise->cycles_per_line() + static_cast<double>(x.output * channels) * tail.cycles_per_element(),
                        cycles_to_start};
  const auto run_band = [=](const Task& task, const Band& band) {
    const std::int64_t pixel = (band.image * shape.y.output + band.lines.first) * shape.output_width;
    const kernels::Destination to = depthwise->prepared().place().destination(task, pixel, band.output);
    const std::byte* image = task.input(0) + band.image * shape.y.input * shape.input_line_bytes;
    (*depthwise)({band.lines, band.input != nullptr ? band.input : image, band.input_line, to},
                 task.scratch, &task);
    if (!tail) return;
    tail(task, {to.output, to.row_stride, pixel, band.lines.count * shape.output_width, 0, channels});
  };

  // A tail finds a band in the level 2 cache.
  const std::int64_t band_lines =
      tail ? ceil_div(host_caches().level2_bytes / 8, shape.output_line_bytes) : y.output;
  const Split split = split_work(shape.images * y.output, shape.cycles_per_line, lowering.threads());
  const auto run_task = [=](const Task& task) {
    for_each_band({split.begin(task.index), split.end(task.index) - split.begin(task.index)},
                  shape.y.output, band_lines, [&](const Band& band) { run_band(task, band); });
  };
  step.run = LineWork{run_task, run_band, shape};
  lowering.emit(std::move(step), split, kernels);
}

}  // namespace junco::backends::cpu
