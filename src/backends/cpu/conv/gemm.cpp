#include "kernels/gemm.hpp"

#include <algorithm>

#include "backends/cpu/conv/prepared.hpp"
#include "backends/cpu/conv/staging.hpp"
#include "backends/cpu/tail.hpp"

namespace junco::backends::cpu {
namespace {

using Gemm = kernels::Kernel<kernels::GemmArgs>;

// A band of output lines meets each panel of weights in turn. While all the weights fit in the
// level 2 cache, a band is small enough for level 1; beyond that it is made to fill part of level
// 2, so that the weights are fetched fewer times. The sizes suit the smallest common caches.
constexpr std::int64_t small_band_bytes = 24 << 10;
constexpr std::int64_t cached_weight_bytes = 192 << 10;
constexpr std::int64_t large_band_bytes = 224 << 10;
// A multiple of every tile's rows.
constexpr std::int64_t tile_multiple = 24;

bool is_single(const ops::WindowAxis& axis) {
  return axis.input == 1 && axis.size == 1 && axis.output == 1 && axis.pad_before == 0;
}

bool is_pointwise(const ops::WindowAxis& axis) {
  return axis.size == 1 && axis.stride == 1 && !reads_padding(axis) && axis.output == axis.input;
}

/// Work is shared out by lines, so this makes as many as there can be.
void turn_pixels_into_lines(Convolution& convolution) {
  auto& [y, x] = convolution.plane;
  if (is_pointwise(convolution.z)) convolution.images *= std::exchange(convolution.z, {}).input;
  if (is_pointwise(y) && is_pointwise(x)) {
    const bool joins_images = convolution.is_flat() && convolution.pairings.empty();
    const std::int64_t images = joins_images ? std::exchange(convolution.images, 1) : 1;
    const std::int64_t pixels = images * y.input * x.input;
    convolution.plane = {{.input = pixels, .output = pixels}, {}};
  } else if (is_single(y)) {
    std::swap(y, x);
  }
}

Runs runs_of(const Convolution& convolution) {
  const auto& [y, x] = convolution.plane;
  const ops::WindowAxis& inner = is_single(x) ? y : x;
  const bool is_dense = convolution.groups == 1 && inner.dilation == 1;
  const std::int64_t length = convolution.group_inputs * (is_dense ? inner.size : 1);
  return {convolution.depth() / length, length};
}

std::vector<std::ptrdiff_t> run_offsets(const Convolution& convolution, Runs runs,
                                        const Stager& stager, std::ptrdiff_t plane_bytes) {
  const auto& [y, x] = convolution.plane;
  std::vector<std::ptrdiff_t> offsets;
  offsets.reserve(runs.count);
  for (std::int64_t run = 0; run < runs.count; ++run) {
    const std::int64_t tap = run * runs.length / convolution.group_inputs;
    const std::int64_t line = tap / x.size;
    offsets.push_back(line / y.size * plane_bytes +
                      line % y.size * y.dilation * stager.line_bytes() +
                      tap % x.size * x.dilation * stager.pixel_bytes());
  }
  return offsets;
}

DType choose_word(const Convolution& convolution, const Lowering& lowering) {
  if (!convolution.is_quantized()) return DType::f32;
  const bool has_byte_kernels =
      static_cast<bool>(lowering.find<kernels::GemmArgs>("v1", DType::u8));
  return has_byte_kernels && signed_zero_point(convolution) ? DType::u8 : DType::i16;
}

/// The widest instruction set's kernels, by their vectors less one.
std::vector<Gemm> find_tiles(DType word, const Lowering& lowering) {
  std::vector<Gemm> tiles;
  while (Gemm tile = lowering.find<kernels::GemmArgs>(fmt::format("v{}", tiles.size() + 1), word)) {
    if (!tiles.empty() && tile.entry->isa != tiles[0].entry->isa) break;
    tiles.push_back(tile);
  }
  return tiles;
}

Prepared prepare(const Convolution& convolution, const Packer& packer, Runs runs, DType word,
                 Lowering& lowering) {
  const std::string layout = fmt::format("gemm {} {} {} {}", word, runs.length, convolution.groups,
                                         convolution.is_depth_first);
  return {convolution, packer, layout, word == DType::u8, lowering};
}

/// A task is a band of one plane's output lines and a share of the panels.
class GemmStep {
 public:
  GemmStep(Convolution convolution, Lowering& lowering)
      : shape_(std::move(convolution)),
        word_(choose_word(shape_, lowering)),
        runs_(runs_of(shape_)),
        stager_(shape_, word_, runs_, lowering),
        tiles_(find_tiles(word_, lowering)),
        lanes_(tiles_[0].entry->lanes),
        packer_(Packer::for_gemm(shape_, runs_, word_, lanes_, std::ssize(tiles_), lowering)),
        prepared_(prepare(shape_, packer_, runs_, word_, lowering)),
        tail_(lowering),
        planes_(shape_.images * shape_.z.output) {
    if (word_ == DType::u8) row_factor_ = -signed_zero_point(shape_).value_or(0);
    if (row_factor_ != 0) row_sum_ = lowering.find<kernels::RowSumArgs>("bytes", word_);
    share_out(lowering.threads());
    plane_bytes_ = stager_.plane_bytes(bands_.items_per_task);
    terms_offset_ = checked_multiply(plane_bytes_, shape_.z.size);
    run_offsets_ = run_offsets(shape_, runs_, stager_, plane_bytes_);
  }

  void emit(Lowering& lowering) && {
    std::vector<const kernels::Entry*> kernels = {stager_.kernel(), row_sum_.entry};
    kernels.push_back(tile_for(packer_.panels().front()).entry);
    kernels.push_back(tile_for(packer_.panels().back()).entry);
    const std::int64_t terms = row_sum_ ? bands_.items_per_task * shape_.plane.x.output : 0;
    const Split split{.tasks = planes_ * bands_.tasks * shares_.tasks, .is_parallel = is_parallel_};
    Step step = prepared_.step_for(shape_.input, lowering);
    step.scratch_bytes = terms_offset_ + terms * sizeof(std::int32_t);
    step.in_place_inputs = 0b10;
    tail_.attach(step, kernels);
    step.run = std::move(*this);
    lowering.emit(std::move(step), split, kernels);
  }

  void operator()(const Task& task) const {
    const auto& [y, x] = shape_.plane;
    const std::int64_t band = task.index % bands_.tasks;
    const std::int64_t plane = task.index / bands_.tasks % planes_;
    const std::int64_t share = task.index / bands_.tasks / planes_;
    const std::int64_t first_line = bands_.begin(band);
    const std::int64_t lines = bands_.end(band) - first_line;
    const auto [image, set] =
        shape_.pairings.empty() ? Pairing{plane / shape_.z.output, 0} : shape_.pairings[plane];
    const std::ptrdiff_t image_bytes =
        shape_.z.input * y.input * x.input * shape_.input_channels() * shape_.input_element_bytes();
    const std::byte* staged = stager_.stage(
        task.input(0) + image * image_bytes, {plane % shape_.z.output, first_line, lines},
        prepared_.input_format(task), task.scratch, plane_bytes_);

    const std::ptrdiff_t element_bytes = shape_.output_element_bytes();
    const std::ptrdiff_t row_stride = shape_.output_channels() * element_bytes;
    const std::ptrdiff_t first_row = (plane * y.output + first_line) * x.output * row_stride;
    auto* terms =
        row_sum_ ? reinterpret_cast<std::int32_t*>(task.scratch + terms_offset_) : nullptr;
    const std::byte* words = prepared_.words(task, set);
    kernels::GemmArgs args{rows_of(lines), nullptr, 0, 0, terms, prepared_.epilogue(task, set), {}};
    std::int64_t group_end = 0;
    for (std::int64_t i = shares_.begin(share); i < shares_.end(share); ++i) {
      const Panel& panel = packer_.panels()[i];
      if (panel.first_channel >= group_end) {
        const std::int64_t group = panel.first_channel / shape_.group_outputs;
        group_end = (group + 1) * shape_.group_outputs;
        args.rows.data = staged + group * (stager_.pixel_bytes() / shape_.groups);
        if (row_sum_) row_sum_({args.rows, row_factor_, terms});
      }
      args.panel = words + panel.offset;
      args.first_channel = panel.first_channel;
      args.columns = panel.columns;
      args.destination =
          Prepared::destination(task, first_row + panel.first_channel * element_bytes, row_stride);
      tile_for(panel)(args);
    }
    if (tail_) {
      const std::int64_t first = packer_.panels()[shares_.begin(share)].first_channel;
      tail_(task,
            {task.output() + first_row + first * element_bytes, row_stride, first_row / row_stride,
             args.rows.count, first, args.first_channel + args.columns - first});
    }
  }

 private:
  const Gemm& tile_for(const Panel& panel) const { return tiles_[panel.width / lanes_ - 1]; }

  kernels::GemmRows rows_of(std::int64_t lines) const {
    const auto& [y, x] = shape_.plane;
    const std::ptrdiff_t line_step = y.stride * stager_.line_bytes();
    const bool is_one_column = x.output == 1;
    return {.data = nullptr,
            .count = lines * x.output,
            .width = is_one_column ? lines : x.output,
            .step = is_one_column ? line_step : x.stride * stager_.pixel_bytes(),
            .line_step = line_step,
            .run_offsets = run_offsets_.data(),
            .runs = runs_.count,
            .run_bytes = runs_.length * 4 / word_depth(word_)};
  }

  void share_out(int threads) {
    const auto& [y, x] = shape_.plane;
    const std::int64_t channels = shape_.output_channels();
    const std::int64_t weight_bytes = shape_.depth() * channels * 4 / word_depth(word_);
    const std::int64_t line_bytes =
        checked_multiply(y.stride * shape_.z.size, stager_.line_bytes());
    const std::int64_t cached_lines =
        weight_bytes > cached_weight_bytes
            ? large_band_bytes / line_bytes
            : small_band_bytes / (line_bytes + x.output * channels * shape_.output_element_bytes());
    const std::int64_t least_lines = std::max(ceil_div(2 * tile_multiple, x.output), y.size - 1);
    std::int64_t bands = ceil_div(y.output, std::max(cached_lines, least_lines));

    // Threads take lines where the input outweighs the weights, and panels where it does not.
    const std::int64_t pixels = planes_ * y.output * x.output;
    const double cycles_per_pixel =
        static_cast<double>(weight_bytes + 16 * channels) / (8.0 * lanes_);
    const std::int64_t tasks = tasks_worth(static_cast<double>(pixels) * cycles_per_pixel, threads);
    const std::int64_t each = ceil_div(tasks, planes_);
    const std::int64_t panels = std::ssize(packer_.panels());
    if (y.output * line_bytes > weight_bytes || panels < each) {
      bands = round_up(bands, each);
    }
    bands_ = split_into(y.output, bands, x.output == 1 && bands > 1 ? tile_multiple : 1);
    const std::int64_t shares = bands_.tasks * 2 > each ? 1 : ceil_div(each, bands_.tasks);
    shares_ = split_into(panels, shares);
    is_parallel_ = tasks > 1;
  }

  Convolution shape_;
  DType word_;
  Runs runs_;
  Stager stager_;
  std::vector<std::ptrdiff_t> run_offsets_;
  std::vector<Gemm> tiles_;
  int lanes_;
  Packer packer_;
  Prepared prepared_;
  Tail tail_;
  std::int64_t planes_;  // of the output, in all its images
  std::int32_t row_factor_ = 0;
  kernels::Kernel<kernels::RowSumArgs> row_sum_;
  Split bands_;
  Split shares_;
  bool is_parallel_ = false;
  std::ptrdiff_t plane_bytes_ = 0;
  std::size_t terms_offset_ = 0;
};

}  // namespace

void lower_as_gemm(Convolution convolution, Lowering& lowering) {
  turn_pixels_into_lines(convolution);
  GemmStep(std::move(convolution), lowering).emit(lowering);
}

}  // namespace junco::backends::cpu
