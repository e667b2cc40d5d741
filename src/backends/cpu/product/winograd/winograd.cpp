#include "kernels/winograd.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "backends/cpu/cost_model.hpp"
#include "backends/cpu/formats.hpp"
#include "backends/cpu/product/algorithms.hpp"
#include "backends/cpu/product/epilogue.hpp"
#include "backends/cpu/product/post_ops.hpp"
#include "backends/cpu/product/result_place.hpp"
#include "backends/cpu/product/winograd/weights.hpp"
#include "core/caches.hpp"
#include "kernels/simd/control.hpp"

namespace junco::backends::cpu {
namespace {

/// The part of a block that lies in one row of tiles.
struct Strip {
  std::int64_t first_tile;  ///< in the block
  std::int64_t tiles;
  std::int64_t image;
  // Of its first output.
  std::int64_t y;
  std::int64_t x;
};

/// For the GEMM of each point, what it fetches into the cache meanwhile, or null.
using Prefetches = std::array<const std::byte*, kernels::winograd_most_points>;

/// Adds a step that writes all the matrices, and returns them.
ir::ValueId emit_transform(const WinogradWeights& weights, Lowering& lowering) {
  const auto bytes = static_cast<std::int64_t>(weights.bytes());
  const std::int64_t tasks =
      tasks_worth(cost::winograd::weight_byte * static_cast<double>(bytes), lowering.threads());
  const Split split = split_into(std::ssize(weights.panels()), tasks);
  const auto run = [weights, split](const Task& task) {
    const kernels::SubnormalGuard flushing(kernels::Subnormals::flushed);
    for (std::int64_t i = split.begin(task.index); i < split.end(task.index); ++i) {
      const Panel& panel = weights.panels()[i];
      weights.transform(panel, task.output() + weights.matrix_offset(panel));
    }
  };
  const ir::ValueId matrices = lowering.add_temporary({DType::u8, {bytes}});
  lowering.emit({.outputs = {matrices}, .run = run}, split, {weights.kernel()});
  return matrices;
}

class WinogradStep {
 public:
  WinogradStep(const Convolution& convolution, const WinogradTiling& tiling, const Tiles& gemms,
               WinogradWeights weights, Lowering& lowering)
      : shape_(convolution),
        tiling_(tiling),
        gemms_(gemms),
        weights_(std::move(weights)),
        place_(convolution, lowering),
        format_(input_format(convolution.input_type)),
        plain_(make_plain_epilogue(convolution)),
        epilogue_(make_epilogue(convolution, lowering)),
        transform_input_(
            lowering.find<kernels::WinogradInputArgs>(tiling.descriptor, gemms_.layout().word)),
        transform_output_(
            lowering.find<kernels::WinogradOutputArgs>(tiling.descriptor, gemms_.layout().word)),
        post_ops_(lowering),
        row_bytes_(round_up(weights_.column_bytes(), gemms_.lanes() * 4)) {}

  void emit(Lowering& lowering) && {
    const std::vector<Panel>& panels = weights_.panels();
    const Tiles::Kernel gemm = gemms_[panels.front()];
    tasks_ = tiling_.share_out(std::ssize(panels), gemm.descriptor().rows, lowering.threads());
    const std::int64_t block = tasks_.blocks.items_per_task;
    values_stride_ = point_stride_for(block * row_bytes_);
    sums_stride_ = point_stride_for(block * panels.front().width * 4);
    for (std::int64_t line = 0; line < tiling_.plane.y.size; ++line) {
      for (std::int64_t tap = 0; tap < tiling_.plane.x.size; ++tap) {
        tap_offsets_.push_back((line * tiling_.points_across() + tap) * values_stride_);
      }
    }

    for (std::int64_t first = 0; first < tiling_.products(); first += tiling_.points()) {
      segment_offsets_.push_back(first * values_stride_);
    }

    fetches_inputs_ = !tiling_.has_distant_weights() &&
                      std::cmp_greater(shape_.input_type.bytes(), host_caches().level2_bytes);

    const ir::ValueId matrices =
        tiling_.transforms_in_each_run() ? emit_transform(weights_, lowering) : ir::no_value;
    Step step{.inputs = {shape_.input, lowering.epilogue().residual, matrices},
              .outputs = {place_.value()}};
    step.scratch_bytes =
        tiling_.products() * values_stride_ + tiling_.points() * sums_stride_ + block;
    step.in_place_inputs = place_.may_overwrite_residual() ? residual_bit : 0;
    step.effort = {shape_.products(), shape_.is_quantized(), weights_.bytes()};
    std::vector<const kernels::Entry*> kernels = {transform_input_.entry, gemm.entry,
                                                  gemms_[panels.back()].entry,
                                                  transform_output_.entry, weights_.kernel()};
    post_ops_.attach(step, kernels);
    const Split split{.tasks = tasks_.blocks.tasks * tasks_.shares.tasks,
                      .is_parallel = tasks_.is_parallel};
    step.run = std::move(*this);
    lowering.emit(std::move(step), split, kernels);
  }

  void operator()(const Task& task) const {
    const std::int64_t block = task.index % tasks_.blocks.tasks;
    const std::int64_t share = task.index / tasks_.blocks.tasks;
    std::byte* values = task.scratch;
    std::byte* sums = values + tiling_.products() * values_stride_;
    const std::span is_direct(reinterpret_cast<bool*>(sums + tiling_.points() * sums_stride_),
                              tasks_.blocks.end(block) - tasks_.blocks.begin(block));
    std::ranges::fill(is_direct, false);
    for_each_strip(block, [&](const Strip& strip) {
      transform_input_({inputs_of(task, strip),
                        {values + strip.first_tile * row_bytes_, values_stride_, row_bytes_},
                        format_,
                        weights_.importances(),
                        &is_direct[strip.first_tile]});
    });

    const std::byte* matrices = weights_.stored() ? weights_.stored() : task.input(2);
    const std::int64_t direct_tiles = std::ranges::count(is_direct, true);
    const std::span<const Panel> panels(weights_.panels().begin() + tasks_.shares.begin(share),
                                        weights_.panels().begin() + tasks_.shares.end(share));
    for (const Panel& panel : panels) {
      if (direct_tiles < std::ssize(is_direct)) {
        const bool fetches = fetches_inputs_ && &panel == panels.data();
        multiply(values, std::ssize(is_direct), panel, matrices + weights_.matrix_offset(panel),
                 sums, fetches ? inputs_after(block, task, panel) : Prefetches{});
      }
      if (direct_tiles > 0) convolve_directly(values, is_direct, panel, sums);
      for_each_strip(block, [&](const Strip& strip) {
        write(task, strip, panel, sums, &is_direct[strip.first_tile]);
      });
    }
    if (post_ops_)
      for_each_strip(block, [&](const Strip& strip) { run_post_ops(task, strip, panels); });
  }

 private:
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
    const std::ptrdiff_t skipped = shape_.skipped_inputs.before * shape_.input_element_bytes();
    return {.image = task.input(0) + strip.image * y.input * x.input * shape_.input_pixel_bytes() +
                     skipped,
            .height = y.input,
            .width = x.input,
            .channels = shape_.group_inputs,
            .pixel_stride = shape_.input_pixel_bytes(),
            .top = strip.y - y.pad_before,
            .left = strip.x - x.pad_before,
            .dilation_y = y.dilation,
            .dilation_x = x.dilation,
            .tiles = strip.tiles,
            .lines_left = y.output - strip.y,
            .pixels_left = x.output - strip.x};
  }

  /// Among all the output's.
  std::int64_t pixel_at(const Strip& strip, std::int64_t y) const {
    return (strip.image * tiling_.plane.y.output + y) * tiling_.plane.x.output + strip.x;
  }

  /// The next block's input lines, in pieces as large as one of the panel's matrices. The input
  /// transform does too little for each byte to hide the memory's latency, and the GEMMs do not.
  Prefetches inputs_after(std::int64_t block, const Task& task, const Panel& panel) const {
    Prefetches pieces{};
    if (block + 1 == tasks_.blocks.tasks) return pieces;
    std::size_t count = 0;
    for_each_strip(block + 1, [&](const Strip& strip) {
      const kernels::WinogradStrip in = inputs_of(task, strip);
      const std::int64_t reach =
          strip.tiles * tiling_.width + (tiling_.plane.x.size - 1) * in.dilation_x;
      const std::ptrdiff_t begin = std::max<std::int64_t>(in.left, 0) * in.pixel_stride;
      const std::ptrdiff_t end = std::min(in.left + reach, in.width) * in.pixel_stride;
      // The lines above these were under the tiles above.
      for (std::int64_t i = 0; i < tiling_.height; ++i) {
        const std::int64_t line = in.top + (tiling_.plane.y.size - 1 + i) * in.dilation_y;
        if (line < 0 || line >= in.height) continue;
        for (std::ptrdiff_t at = begin; at < end && count < pieces.size();
             at += weights_.column_bytes() * panel.width) {
          pieces[count++] = in.image + line * in.width * in.pixel_stride + at;
        }
      }
    });
    return pieces;
  }

  void multiply(const std::byte* values, std::int64_t tiles, const Panel& panel,
                const std::byte* matrices, std::byte* sums, const Prefetches& prefetches) const {
    const bool are_weights_far = tiling_.has_distant_weights();
    kernels::GemmArgs args{};
    args.rows.count = args.rows.width = tiles;
    args.rows.step = row_bytes_;
    args.rows.run_offsets = segment_offsets_.data();
    args.rows.run_bytes = weights_.column_bytes();
    args.columns = panel.width;
    args.epilogue = plain_.view;
    args.destination.row_stride = panel.width * 4;
    const Tiles::Kernel gemm = gemms_[panel];
    const std::ptrdiff_t matrix_bytes = weights_.matrix_stride(panel);
    const std::int64_t points = tiling_.points();
    const std::int64_t segments = std::ssize(segment_offsets_);
    const std::int64_t full_points = tiling_.products() - (segments - 1) * points;
    for (std::int64_t point = 0; point < points; ++point) {
      args.rows.runs = point < full_points ? segments : segments - 1;
      args.rows.data = values + point * values_stride_;
      args.panel = matrices + point * matrix_bytes;
      args.destination.output = sums + point * sums_stride_;
      const bool is_last = point + 1 == points && &panel == &weights_.panels().back();
      args.next_panel = are_weights_far && !is_last ? args.panel + matrix_bytes : prefetches[point];
      gemm(args);
    }
  }

  /// A direct tile's values are a little image, with a pixel at each point. One GEMM convolves it.
  void convolve_directly(const std::byte* values, std::span<const bool> is_direct,
                         const Panel& panel, std::byte* sums) const {
    kernels::GemmArgs args{};
    args.rows = {.data = nullptr,
                 .count = tiling_.height * tiling_.width,
                 .width = tiling_.width,
                 .step = values_stride_,
                 .line_step = tiling_.points_across() * values_stride_,
                 .run_offsets = tap_offsets_.data(),
                 .runs = std::ssize(tap_offsets_),
                 .run_bytes = weights_.column_bytes()};
    args.panel = weights_.filters(panel);
    args.columns = panel.width;
    args.epilogue = plain_.view;
    args.destination.row_stride = sums_stride_;
    for (std::int64_t tile = 0; tile < std::ssize(is_direct); ++tile) {
      if (!is_direct[tile]) continue;
      args.rows.data = values + tile * row_bytes_;
      args.destination.output = sums + tile * panel.width * 4;
      gemms_[panel](args);
    }
  }

  void write(const Task& task, const Strip& strip, const Panel& panel, std::byte* sums,
             const bool* is_direct) const {
    const auto& [y, x] = tiling_.plane;
    if (strip.y >= y.output) return;
    kernels::Destination to = place_.destination(task, pixel_at(strip, strip.y));
    const std::ptrdiff_t offset = panel.first_channel * shape_.output_element_bytes();
    to.output += offset;
    if (to.residual != nullptr) to.residual += offset;
    const std::ptrdiff_t tile_bytes = panel.width * 4;
    transform_output_({.strip = inputs_of(task, strip),
                       .sums = {sums + strip.first_tile * tile_bytes, sums_stride_, tile_bytes},
                       .is_direct = is_direct,
                       .first_channel = panel.first_channel,
                       .columns = panel.columns,
                       .epilogue = epilogue_.view,
                       .destination = to,
                       .residual_stride = shape_.output_pixel_bytes(),
                       .output_width = x.output});
  }

  void run_post_ops(const Task& task, const Strip& strip, std::span<const Panel> panels) const {
    const auto& [y, x] = tiling_.plane;
    const std::int64_t first = panels.front().first_channel;
    const std::int64_t columns = panels.back().first_channel + panels.back().columns - first;
    const std::int64_t pixels = std::min(strip.tiles * tiling_.width, x.output - strip.x);
    const std::int64_t end = std::min(strip.y + tiling_.height * y.dilation, y.output);
    for (std::int64_t line = strip.y; line < end; line += y.dilation) {
      const std::int64_t pixel = pixel_at(strip, line);
      const kernels::Destination to = place_.destination(task, pixel);
      post_ops_(task, {to.output + first * shape_.output_element_bytes(), to.row_stride, pixel,
                       pixels, first, columns});
    }
  }

  Convolution shape_;
  WinogradTiling tiling_;
  Tiles gemms_;
  WinogradWeights weights_;
  ResultPlace place_;
  kernels::InputFormat format_;
  OwnedEpilogue plain_;
  OwnedEpilogue epilogue_;
  kernels::Kernel<kernels::WinogradInputArgs> transform_input_;
  kernels::Kernel<kernels::WinogradOutputArgs> transform_output_;
  PostOps post_ops_;
  WinogradTiling::Tasks tasks_ = {};
  bool fetches_inputs_ = false;
  // In scratch: from tile to tile, and from point to point.
  std::ptrdiff_t row_bytes_;
  std::ptrdiff_t values_stride_ = 0;
  std::ptrdiff_t sums_stride_ = 0;
  std::vector<std::ptrdiff_t> tap_offsets_;      // among a direct tile's values
  std::vector<std::ptrdiff_t> segment_offsets_;  // among any other's
};

bool has_suitable_operands(const Problem& problem) {
  const Convolution& convolution = problem.convolution;
  if (convolution.has_run_time_weights() || convolution.run_time.bias != ir::no_value ||
      convolution.groups != 1 || !convolution.is_flat()) {
    return false;
  }
  if (convolution.is_quantized()) {
    // Arm, whose words are i8, multiplies bytes at least four times as fast as 16-bit numbers.
    // That is all there is to save.
    return problem.word != DType::i8 && !convolution.gives_sums &&
           convolution.group_inputs % 2 == 0;
  }
  return convolution.weights.dtype() == DType::f32 &&
         (problem.lowering.epilogue().residual == ir::no_value ||
          ResultPlace(convolution, problem.lowering).residual_channels() ==
              convolution.group_outputs);
}

/// Transformed bytes need 16 bits.
DType transformed_word(const Problem& problem) {
  return problem.convolution.is_quantized() ? DType::i16 : DType::f32;
}

}  // namespace

std::span<const kernels::Entry> WinogradAlgorithm::transforms_for(const Problem& problem) {
  // A filter of one tap has no products to save.
  if (problem.convolution.depth() == problem.convolution.group_inputs) return {};
  return problem.lowering.widest<kernels::WinogradInputArgs>(transformed_word(problem));
}

double WinogradAlgorithm::estimate(const Problem& problem) const {
  const auto [y, x] = WinogradTiling::oriented(problem.convolution.plane);
  if (y.size != transforms.filter_height || x.size != transforms.filter_width || y.stride != 1 ||
      x.stride != 1 || !has_suitable_operands(problem)) {
    return unsuitable;
  }
  const std::int64_t lanes = Tiles(transformed_word(problem), problem.lowering).lanes();
  // The direct GEMM has tiles of half a vector, with which it would do as well.
  if (transforms.is_segmented && problem.convolution.group_outputs <= lanes / 2) return unsuitable;
  return WinogradTiling(problem.convolution, transforms, lanes).cycles();
}

bool WinogradAlgorithm::build(const Problem& problem) const {
  const Convolution& convolution = problem.convolution;
  Lowering& lowering = problem.lowering;
  const Tiles gemms(transformed_word(problem), lowering);
  const WinogradTiling tiling(convolution, transforms, gemms.lanes());
  WinogradWeights weights(convolution, tiling, gemms.layout(), lowering);
  if (!weights.are_usable()) return false;
  WinogradStep(convolution, tiling, gemms, std::move(weights), lowering).emit(lowering);
  return true;
}

}  // namespace junco::backends::cpu
