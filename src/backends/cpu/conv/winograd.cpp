#include "kernels/winograd.hpp"

#include <algorithm>

#include "backends/cpu/conv/result_place.hpp"
#include "backends/cpu/conv/tiles.hpp"
#include "backends/cpu/conv/winograd_tiling.hpp"
#include "backends/cpu/formats.hpp"
#include "backends/cpu/tail.hpp"

namespace junco::backends::cpu {
namespace {

constexpr std::ptrdiff_t float_bytes = sizeof(float);

/// Room for `floats`, in an odd number of cache lines: the points of a tile then share no set.
std::ptrdiff_t point_stride_for(std::int64_t floats) {
  constexpr std::int64_t line = buffer_alignment / float_bytes;
  return (ceil_div(floats, line) | 1) * line;
}

/// The part of a block that lies in one row of tiles.
struct Strip {
  std::int64_t first_tile;  ///< in the block
  std::int64_t tiles;
  std::int64_t image;
  // Of its first output.
  std::int64_t y;
  std::int64_t x;
};

class WinogradStep {
 public:
  WinogradStep(const Convolution& convolution, const WinogradTiling& tiling, Lowering& lowering)
      : tiling_(tiling),
        inputs_(convolution.group_inputs),
        outputs_(convolution.group_outputs),
        first_input_(convolution.skipped_inputs.before),
        pixel_stride_(convolution.pixel_channels()),
        place_(convolution, lowering),
        filters_(convolution.weights),
        gemms_(DType::f32, lowering),
        lanes_(gemms_.lanes()),
        transform_weights_(
            lowering.find<kernels::WinogradWeightsArgs>(tiling.variant(), DType::f32)),
        transform_input_(lowering.find<kernels::WinogradInputArgs>(tiling.variant(), DType::f32)),
        transform_output_(
            lowering.find<kernels::WinogradOutputArgs>(tiling.variant(), DType::f32)) {
    const Packer packer =
        Packer::for_gemm(convolution, {1, convolution.depth()}, gemms_.layout(), lowering);
    panels_ = packer.panels();
    for (Panel& panel : panels_) {
      panel.offset = weight_bytes_;
      weight_bytes_ += tiling.points() * matrix_stride(panel) * float_bytes;
    }
    weights_ = lowering.weights().get(filters_, "winograd " + tiling.variant(), [&] {
      return transform(packer, convolution.depth(), lowering.weights().memory());
    });
  }

  bool has_finite_weights() const { return weights_->words != nullptr; }

  void emit(const Convolution& convolution, Lowering& lowering) && {
    make_epilogues(convolution, lowering);
    filter_elements_ = filters_.values<float>().data();  // fetches deferred ones before any run
    const kernels::Entry* gemm = gemms_[panels_.front()].entry;
    tasks_ = tiling_.share_out(std::ssize(panels_), gemm->tile_rows, lowering.threads());
    const std::int64_t block = tasks_.blocks.items_per_task;
    values_stride_ = point_stride_for(block * round_up(inputs_, lanes_));
    sums_stride_ = point_stride_for(block * panels_.front().width);

    Step step{.inputs = {convolution.input, lowering.job().residual}, .outputs = {place_.value()}};
    step.scratch_bytes = tiling_.points() * (values_stride_ + sums_stride_) * float_bytes;
    step.in_place_inputs = place_.may_overwrite_residual() ? 0b10 : 0;
    step.effort = {convolution.products(), false, static_cast<std::size_t>(weight_bytes_)};
    std::vector<const kernels::Entry*> kernels = {
        transform_input_.entry, gemm, gemms_[panels_.back()].entry, transform_output_.entry,
        transform_weights_.entry};
    tail_ = Tail(lowering);
    tail_.attach(step, kernels);
    const Split split{.tasks = tasks_.blocks.tasks * tasks_.shares.tasks,
                      .is_parallel = tasks_.is_parallel};
    step.run = std::move(*this);
    lowering.emit(std::move(step), split, kernels);
  }

  void operator()(const Task& task) const {
    const std::int64_t block = task.index % tasks_.blocks.tasks;
    const std::int64_t share = task.index / tasks_.blocks.tasks;
    auto* values = reinterpret_cast<float*>(task.scratch);
    float* sums = values + tiling_.points() * values_stride_;
    const std::ptrdiff_t row = round_up(inputs_, lanes_);
    for_each_strip(block, [&](const Strip& strip) {
      transform_input_(
          {inputs_of(task, strip), {values + strip.first_tile * row, values_stride_, row}});
    });

    const std::span<const Panel> panels(panels_.begin() + tasks_.shares.begin(share),
                                        panels_.begin() + tasks_.shares.end(share));
    for (const Panel& panel : panels) {
      multiply(values, tasks_.blocks.end(block) - tasks_.blocks.begin(block), panel, sums);
      for_each_strip(block, [&](const Strip& strip) { write(task, strip, panel, sums); });
    }
    if (tail_) for_each_strip(block, [&](const Strip& strip) { run_tail(task, strip, panels); });
  }

 private:
  /// In floats, from one point's weights to the next's.
  std::ptrdiff_t matrix_stride(const Panel& panel) const {
    return point_stride_for(inputs_ * panel.width);
  }

  /// Has no words if a weight is not finite.
  PackedWeights transform(const Packer& packer, std::int64_t depth, Slabs& memory) const {
    PackedWeights packed{};
    packed.source = filters_;
    packed.words = memory.allocate(weight_bytes_);
    const Buffer taps = allocate(depth * panels_.front().width * float_bytes);
    bool is_finite = true;
    for (const Panel& panel : panels_) {
      Panel alone = panel;
      alone.offset = 0;
      packer.pack(alone, {static_cast<const std::byte*>(filters_.data())}, taps.get(), nullptr);
      transform_weights_({reinterpret_cast<const float*>(taps.get()), inputs_ * panel.width,
                          reinterpret_cast<float*>(packed.words.get() + panel.offset),
                          matrix_stride(panel), &is_finite});
    }
    if (!is_finite) packed.words.reset();
    return packed;
  }

  void make_epilogues(const Convolution& convolution, const Lowering& lowering) {
    const std::int64_t padded = round_up(outputs_, lanes_);
    arrays_ = Tensor({DType::f32, {3, padded}});
    float* zeros = arrays_.mutable_values<float>().data();
    float* bias = zeros + padded;
    float* slopes = bias + padded;
    const Job& job = lowering.job();
    if (convolution.bias) std::ranges::copy(convolution.bias.values<float>(), bias);
    std::ranges::copy(job.slopes, slopes);
    plain_.bias = zeros;
    plain_.format = output_format(arrays_.type());
    epilogue_.bias = bias;
    epilogue_.slopes = job.slopes.empty() ? nullptr : slopes;
    epilogue_.format = output_format(arrays_.type(), job.activation);
  }

  template <class Body>
  void for_each_strip(std::int64_t block, const Body& body) const {
    const std::int64_t across = tiling_.tiles_across();
    const std::int64_t down = tiling_.tiles_down();
    const std::int64_t first = tasks_.blocks.begin(block);
    const std::int64_t end = tasks_.blocks.end(block);
    for (std::int64_t tile = first; tile < end;) {
      const std::int64_t tiles = std::min(end - tile, across - tile % across);
      const std::int64_t row = tile / across % down;
      const std::int64_t phase = row % tiling_.plane.y.dilation;
      const std::int64_t y = (row - phase) * tiling_.height + phase;
      body({tile - first, tiles, tile / across / down, y, tile % across * tiling_.width});
      tile += tiles;
    }
  }

  kernels::WinogradStrip inputs_of(const Task& task, const Strip& strip) const {
    const auto& [y, x] = tiling_.plane;
    return {.image = task.input<float>(0) + strip.image * y.input * x.input * pixel_stride_ +
                     first_input_,
            .height = y.input,
            .width = x.input,
            .channels = inputs_,
            .pixel_stride = pixel_stride_,
            .top = strip.y - y.pad_before,
            .left = strip.x - x.pad_before,
            .dilation_y = y.dilation,
            .dilation_x = x.dilation,
            .tiles = strip.tiles};
  }

  /// Among all the output's.
  std::int64_t pixel_at(const Strip& strip, std::int64_t y) const {
    return (strip.image * tiling_.plane.y.output + y) * tiling_.plane.x.output + strip.x;
  }

  void multiply(const float* values, std::int64_t tiles, const Panel& panel, float* sums) const {
    const bool are_weights_far = tiling_.has_distant_weights();
    const std::ptrdiff_t no_offset = 0;
    kernels::GemmArgs args{};
    args.rows.count = args.rows.width = tiles;
    args.rows.step = round_up(inputs_, lanes_) * float_bytes;
    args.rows.run_offsets = &no_offset;
    args.rows.runs = 1;
    args.rows.run_bytes = inputs_ * float_bytes;
    args.columns = panel.width;
    args.epilogue = plain_;
    args.destination.row_stride = panel.width * float_bytes;
    const Tiles::Kernel gemm = gemms_[panel];
    const std::ptrdiff_t matrix_bytes = matrix_stride(panel) * float_bytes;
    for (std::int64_t point = 0, points = tiling_.points(); point < points; ++point) {
      args.rows.data = reinterpret_cast<const std::byte*>(values + point * values_stride_);
      args.panel = weights_->words.get() + panel.offset + point * matrix_bytes;
      args.destination.output = reinterpret_cast<std::byte*>(sums + point * sums_stride_);
      const bool is_last = point + 1 == points && &panel == &panels_.back();
      args.next_panel = are_weights_far && !is_last ? args.panel + matrix_bytes : nullptr;
      gemm(args);
    }
  }

  void write(const Task& task, const Strip& strip, const Panel& panel, float* sums) const {
    const auto& [y, x] = tiling_.plane;
    if (strip.y >= y.output) return;
    kernels::Destination to = place_.destination(task, pixel_at(strip, strip.y));
    const std::ptrdiff_t offset = panel.first_channel * float_bytes;
    to.output += offset;
    if (to.residual != nullptr) to.residual += offset;
    transform_output_({.strip = inputs_of(task, strip),
                       .sums = {sums + strip.first_tile * panel.width, sums_stride_, panel.width},
                       .filters = filter_elements_,
                       .first_channel = panel.first_channel,
                       .columns = panel.columns,
                       .epilogue = epilogue_,
                       .destination = to,
                       .residual_stride = outputs_ * float_bytes,
                       .output_width = x.output,
                       .lines_left = y.output - strip.y,
                       .pixels_left = x.output - strip.x});
  }

  void run_tail(const Task& task, const Strip& strip, std::span<const Panel> panels) const {
    const auto& [y, x] = tiling_.plane;
    const std::int64_t first = panels.front().first_channel;
    const std::int64_t columns = panels.back().first_channel + panels.back().columns - first;
    const std::int64_t pixels = std::min(strip.tiles * tiling_.width, x.output - strip.x);
    const std::int64_t end = std::min(strip.y + tiling_.height * y.dilation, y.output);
    for (std::int64_t line = strip.y; line < end; line += y.dilation) {
      const std::int64_t pixel = pixel_at(strip, line);
      const kernels::Destination to = place_.destination(task, pixel);
      tail_(task, {to.output + first * float_bytes, to.row_stride, pixel, pixels, first, columns});
    }
  }

  WinogradTiling tiling_;
  std::int64_t inputs_;  // channels
  std::int64_t outputs_;
  std::int64_t first_input_;
  std::int64_t pixel_stride_;
  ResultPlace place_;
  Tensor filters_;
  const float* filter_elements_ = nullptr;
  Tiles gemms_;
  std::int64_t lanes_;
  kernels::Kernel<kernels::WinogradWeightsArgs> transform_weights_;
  kernels::Kernel<kernels::WinogradInputArgs> transform_input_;
  kernels::Kernel<kernels::WinogradOutputArgs> transform_output_;
  std::vector<Panel> panels_;  // each holds a matrix for each point
  std::ptrdiff_t weight_bytes_ = 0;
  std::shared_ptr<const PackedWeights> weights_;
  Tensor arrays_;  // that the epilogues point to
  kernels::Epilogue plain_ = {};
  kernels::Epilogue epilogue_ = {};
  Tail tail_;
  WinogradTiling::Tasks tasks_ = {};
  // In scratch, in floats, from point to point.
  std::ptrdiff_t values_stride_ = 0;
  std::ptrdiff_t sums_stride_ = 0;
};

}  // namespace

bool try_winograd(const Convolution& convolution, Lowering& lowering) {
  if (convolution.weights.dtype() != DType::f32 || convolution.has_late_weights() ||
      convolution.late.bias != ir::no_value || convolution.groups != 1 || !convolution.is_flat() ||
      convolution.depth() == convolution.group_inputs) {
    return false;
  }
  if (lowering.job().residual != ir::no_value &&
      ResultPlace(convolution, lowering).residual_channels() != convolution.group_outputs) {
    return false;
  }
  const auto tiling = WinogradTiling::choose(
      convolution, lowering.find<kernels::GemmArgs>("v1", DType::f32).entry->lanes);
  if (!tiling) return false;
  WinogradStep step(convolution, *tiling, lowering);
  if (!step.has_finite_weights()) return false;
  std::move(step).emit(convolution, lowering);
  return true;
}

}  // namespace junco::backends::cpu
