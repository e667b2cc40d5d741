#include "kernels/gemm.hpp"

#include <algorithm>
#include <optional>

#include "backends/cpu/cost_model.hpp"
#include "backends/cpu/product/algorithms.hpp"
#include "backends/cpu/product/gemm/input_packing.hpp"
#include "backends/cpu/product/gemm/rows.hpp"
#include "backends/cpu/product/gemm/streaming.hpp"
#include "backends/cpu/product/post_ops.hpp"
#include "backends/cpu/product/prepared.hpp"
#include "backends/cpu/product/row_pipeline/lines.hpp"
#include "core/caches.hpp"
#include "kernels/simd/control.hpp"

namespace junco::backends::cpu {
namespace {

// A multiple of every tile's rows.
constexpr std::int64_t tile_multiple = 24;

/// A narrow or shallow product does not repay converting its input. Runs must be whole words, since
/// a zero weight does not cancel a float that is read past their end.
bool suits_less_precision(const Convolution& convolution, Runs runs, const Lowering& lowering) {
  return !convolution.has_run_time_weights() && runs.length % 2 == 0 &&
         convolution.depth() >= cost::gemm::least_narrowed_depth &&
         convolution.group_outputs >= Tiles(lowering.precision(), lowering).lanes();
}

DType choose_word(const Problem& problem, Runs runs) {
  const DType precision = problem.lowering.precision();
  const bool has_less = problem.word == DType::f32 && precision != DType::f32 &&
                        suits_less_precision(problem.convolution, runs, problem.lowering);
  return has_less ? precision : problem.word;
}

/// For a GEMM that will be asked for any number of lines.
Convolution with_endless_lines(Convolution convolution) {
  convolution.plane.y.input = convolution.plane.y.output = INT64_MAX / 2;
  return convolution;
}

/// Whether one Gemm can serve every shape of the model. In a pointwise convolution each pixel is a
/// line, so another shape changes only the number of lines.
bool serves_any_lines(const Convolution& convolution) {
  return convolution.open_pixels && convolution.is_flat() && is_pointwise(convolution.plane);
}

/// How a GEMM's work is cut up: all of it that depends on the number of lines.
struct GemmTasks {
  Split parts;   ///< of a plane's lines
  Split shares;  ///< of the panels
  Split all;
  std::int64_t band_lines;
  std::ptrdiff_t plane_bytes;
  std::size_t terms_offset;
  std::size_t stream_offset;
  std::size_t scratch_bytes;
};

/// A band of output lines meets each panel of weights in turn. A task is a band of one plane, and
/// a share of the panels.
class Gemm {
 public:
  explicit Gemm(const Problem& problem)
      : given_(problem.convolution.plane),
        shape_(with_pixels_as_lines(problem.convolution)),
        runs_(runs_of(shape_)),
        word_(choose_word(problem, runs_)),
        input_packer_(serves_any_lines(problem.convolution) ? with_endless_lines(shape_) : shape_,
                      word_, runs_, problem.lowering),
        tiles_(word_, problem.lowering),
        packer_(gemm_packer(shape_, runs_, tiles_, problem.lowering)),
        prepared_(shape_, packer_, packer_.layout_name(), is_8_bit(word_), problem.lowering),
        post_ops_(problem.lowering),
        planes_(shape_.images * shape_.z.output),
        threads_(problem.lowering.threads()) {
    if (is_worth_streaming(shape_, packer_, problem.lowering)) {
      packer_.store_as(prepared_.stored_as());
      stream_ = {tiles_, packer_, problem.lowering};
    }
    if (is_8_bit(word_)) row_factor_ = -signed_zero_point(shape_).value_or(0);
    if (row_factor_ != 0) row_sum_ = problem.lowering.find<kernels::RowSumArgs>("bytes", word_);
    streams_weights_ = std::cmp_greater(packer_.wide_bytes(), host_caches().level2_bytes / 4);
    cycles_per_pixel_ = cycles_per_pixel();
    lines_in_cache_ = lines_in_cache();
  }

  static void emit(const Problem& problem) {
    const Convolution& convolution = problem.convolution;
    Lowering& lowering = problem.lowering;
    const auto gemm = std::make_shared<Gemm>(problem);
    std::vector<const kernels::Entry*> kernels = {gemm->input_packer_.kernel(),
                                                  gemm->row_sum_.entry};
    for (const Panel& panel : gemm->packer_.panels()) {
      const kernels::Entry* tile =
          gemm->stream_.takes(panel) ? gemm->stream_.kernel() : gemm->tiles_[panel].entry;
      if (std::ranges::count(kernels, tile) == 0) kernels.push_back(tile);
    }
    const GemmTasks tasks = gemm->share_out(gemm->shape_.plane.y.output);
    gemm->run_offsets_ =
        run_offsets(gemm->shape_, gemm->runs_, gemm->input_packer_, tasks.plane_bytes);

    Step step = gemm->prepared_.step_for(convolution.input, lowering);
    if (!convolution.has_run_time_weights()) step.effort.constant_bytes = gemm->packer_.bytes();
    step.in_place_inputs = gemm->prepared_.place().may_overwrite_residual() ? residual_bit : 0;
    // The post-ops' scratch comes first, since the rest has another size for other lines.
    gemm->post_ops_.attach(step, kernels);
    gemm->scratch_offset_ = aligned_size(step.scratch_bytes);
    step.scratch_bytes = gemm->scratch_offset_ + tasks.scratch_bytes;
    step.run = [gemm, tasks](const Task& task) { gemm->run_task(task, tasks); };
    if (serves_any_lines(convolution)) {
      step.rebind = [gemm, pixels = *convolution.open_pixels,
                     effort = step.effort](ir::SymbolValues symbols) {
        return gemm->step_for(pixels.at(symbols), effort);
      };
    }
    if (auto* lines = lowering.context().lines; lines != nullptr && has_image_lines(convolution)) {
      const auto run_band = [gemm, tasks](const Task& task, const Band& band) {
        gemm->run_band(task, tasks, band);
      };
      *lines = LineWork{run_band, gemm->line_shape(convolution)};
    }
    lowering.emit(std::move(step), tasks.all, kernels);
  }

 private:
  /// Lines of one plane, and where they are read and written.
  struct Piece {
    std::int64_t plane;
    LineRange lines;
    const std::byte* input;  ///< line `input_line` of the plane's image
    std::int64_t input_line;
    std::byte* output;  ///< dense; null for the step's own
    std::int64_t first_panel;
    std::int64_t end_panel;
  };

  /// The step for another number of lines. It must not outlive the first, which owns the Gemm.
  Step step_for(std::int64_t lines, Effort effort) const {
    const GemmTasks tasks = share_out(lines);
    effort.products = lines * shape_.output_channels() * shape_.depth();
    return {.run = [this, tasks](const Task& task) { run_task(task, tasks); },
            .tasks = tasks.all.tasks,
            .is_parallel = tasks.all.is_parallel,
            .scratch_bytes = scratch_offset_ + tasks.scratch_bytes,
            .effort = effort};
  }

  const std::byte* image_for(const Task& task, std::int64_t plane) const {
    const auto& [y, x] = shape_.plane;
    const std::int64_t image =
        shape_.pairings.empty() ? plane / shape_.z.output : shape_.pairings[plane].image;
    return task.input(0) + image * shape_.z.input * y.input * x.input * shape_.input_pixel_bytes();
  }

  void run_task(const Task& task, const GemmTasks& tasks) const {
    const std::int64_t part = task.index % tasks.parts.tasks;
    const std::int64_t plane = task.index / tasks.parts.tasks % planes_;
    const std::int64_t share = task.index / tasks.parts.tasks / planes_;
    const LineRange lines = {tasks.parts.begin(part),
                             tasks.parts.end(part) - tasks.parts.begin(part)};
    run_in_bands(task, tasks,
                 {plane, lines, image_for(task, plane), 0, nullptr, tasks.shares.begin(share),
                  tasks.shares.end(share)});
  }

  void run_band(const Task& task, const GemmTasks& tasks, const Band& band) const {
    Piece piece{band.image,
                band.lines,
                band.input,
                band.input_line,
                band.output,
                0,
                std::ssize(packer_.panels())};
    if (is_pointwise(given_)) {
      const auto pixel = [&](std::int64_t line) {
        return (band.image * given_.y.output + line) * given_.x.output;
      };
      piece.plane = 0;
      piece.lines = {pixel(band.lines.first), band.lines.count * given_.x.output};
      piece.input_line = pixel(band.input_line);
    }
    if (band.input == nullptr) {
      piece.input = image_for(task, piece.plane);
      piece.input_line = 0;
    }
    run_in_bands(task, tasks, piece);
  }

  void run_in_bands(const Task& task, const GemmTasks& tasks, Piece piece) const {
    const std::int64_t end = piece.lines.end();
    const std::ptrdiff_t line_bytes = shape_.plane.x.output * shape_.output_pixel_bytes();
    for (bool is_first = true; piece.lines.first < end; is_first = false) {
      piece.lines.count = std::min(end - piece.lines.first, tasks.band_lines);
      multiply(task, tasks, piece, is_first || streams_weights_);
      piece.lines.first += piece.lines.count;
      if (piece.output != nullptr) piece.output += piece.lines.count * line_bytes;
    }
  }

  void multiply(const Task& task, const GemmTasks& tasks, const Piece& piece,
                bool are_weights_far) const {
    const auto& [y, x] = shape_.plane;
    std::byte* scratch = task.scratch + scratch_offset_;
    const std::byte* packed_input = input_packer_.pack(
        {piece.input, piece.input_line}, {piece.plane % shape_.z.output, piece.lines},
        prepared_.input_format(task), scratch, tasks.plane_bytes);
    const std::int64_t set = shape_.pairings.empty() ? 0 : shape_.pairings[piece.plane].weights;
    const std::int64_t first_row = (piece.plane * y.output + piece.lines.first) * x.output;
    const kernels::Destination to = prepared_.place().destination(task, first_row, piece.output);
    const std::ptrdiff_t element_bytes = shape_.output_element_bytes();
    auto* terms =
        row_sum_ ? reinterpret_cast<std::int32_t*>(scratch + tasks.terms_offset) : nullptr;
    const std::byte* words = prepared_.words(task, set);
    const std::vector<Panel>& panels = packer_.panels();

    kernels::GemmStreamArgs args{
        {rows_of(piece.lines.count), nullptr, 0, 0, terms, prepared_.epilogue(task, set), to}};
    kernels::SumScaling scaling{};
    std::optional<kernels::SubnormalGuard> keeping;  // scaling is no product
    if (prepared_.scales_sums()) {
      args.scaling = &(scaling = prepared_.scaling(task));
      keeping.emplace(kernels::Subnormals::kept);
    }
    std::int64_t group_end = 0;
    for (std::int64_t i = piece.first_panel; i < piece.end_panel; ++i) {
      const Panel& panel = panels[i];
      if (panel.first_channel >= group_end) {
        const std::int64_t group =
            shape_.groups > 1 ? panel.first_channel / shape_.group_outputs : 0;
        group_end = (group + 1) * shape_.group_outputs;
        const std::int64_t channel = shape_.skipped_inputs.before + group * shape_.group_inputs;
        args.rows.data = packed_input + channel * 4 / word_depth(word_);
        if (row_sum_) row_sum_({args.rows, row_factor_, terms});
      }
      args.panel = words + panel.offset;
      args.first_channel = panel.first_channel;
      args.columns = panel.columns;
      args.destination.output = to.output + panel.first_channel * element_bytes;
      if (to.residual != nullptr) {
        const std::int64_t left = prepared_.place().residual_channels() - panel.first_channel;
        args.destination.residual = to.residual + (left > 0 ? panel.first_channel * 4 : 0);
        args.residual_shape = {prepared_.place().residual_channels() * 4,
                               std::min(left, panel.columns)};
      }
      const bool fetches = are_weights_far && i + 1 < piece.end_panel;
      args.next_panel = fetches ? words + panels[i + 1].offset : nullptr;
      stream_.takes(panel) ? stream_(args, scratch + tasks.stream_offset) : tiles_[panel](args);
    }
    if (!post_ops_) return;
    const std::int64_t first = panels[piece.first_panel].first_channel;
    post_ops_(task, {to.output + first * element_bytes, to.row_stride, first_row, args.rows.count,
                     first, args.first_channel + args.columns - first});
  }

  kernels::GemmRows rows_of(std::int64_t lines) const {
    const auto& [y, x] = shape_.plane;
    const std::ptrdiff_t line_step = y.stride * input_packer_.line_bytes();
    const bool is_one_column = x.output == 1;
    return {.data = nullptr,
            .count = lines * x.output,
            .width = is_one_column ? lines : x.output,
            .step = is_one_column ? line_step : x.stride * input_packer_.pixel_bytes(),
            .line_step = line_step,
            .run_offsets = run_offsets_.data(),
            .runs = runs_.count,
            .run_bytes = runs_.length * 4 / word_depth(word_)};
  }

  double cycles_per_pixel() const {
    const auto channels = static_cast<double>(shape_.output_channels());
    const double vectors =
        (static_cast<double>(packer_.wide_bytes()) / 4 + cost::gemm::result_vector * channels) /
        static_cast<double>(tiles_.lanes());
    return vectors + channels * post_ops_.cycles_per_element();
  }

  /// For large weights to arrive from memory.
  double streaming_cycles() const {
    return stream_.kernel() ? cost::memory::streamed_byte * static_cast<double>(packer_.bytes())
                            : 0;
  }

  LineShape line_shape(const Convolution& convolution) const {
    const auto& [y, x] = given_;
    return {y,
            convolution.images,
            x.output,
            x.input * shape_.input_pixel_bytes(),
            x.output * shape_.output_pixel_bytes(),
            static_cast<double>(x.output) * cycles_per_pixel(),
            cost::gemm::band + cost::gemm::rows_per_band * cycles_per_pixel()};
  }

  /// While the weights fit well in the level 2 cache, a band is small enough for level 1. Beyond
  /// that it fills part of level 2, so that the weights are fetched fewer times.
  std::int64_t lines_in_cache() const {
    const auto& [y, x] = shape_.plane;
    const Caches& caches = host_caches();
    const std::int64_t line_bytes =
        checked_multiply(y.stride * shape_.z.size, input_packer_.line_bytes());
    const std::int64_t lines =
        streams_weights_
            ? caches.level2_bytes * 3 / 8 / line_bytes
            : caches.level1_bytes * 3 / 4 / (line_bytes + x.output * shape_.output_pixel_bytes());
    return std::max({lines, ceil_div(2 * tile_multiple, x.output), y.size - 1});
  }

  /// Cuts the work into tasks and bands, for planes of so many output lines.
  GemmTasks share_out(std::int64_t lines) const {
    const auto& [y, x] = shape_.plane;
    const auto rows = static_cast<double>(planes_ * lines * x.output + cost::gemm::rows_per_step);
    const std::int64_t worth =
        tasks_worth(std::max(rows * cycles_per_pixel_, streaming_cycles()), threads_);
    const std::int64_t each = ceil_div(worth, planes_);

    // Threads take lines where the input and output outweigh the weights, and else panels.
    const std::int64_t panels = std::ssize(packer_.panels());
    const std::int64_t moved_bytes =
        lines * (y.stride * input_packer_.line_bytes() + x.output * shape_.output_pixel_bytes());
    const bool shares_lines = worth == 1 || std::cmp_greater(moved_bytes, packer_.bytes()) ||
                              panels < std::min<int>(threads_, each);
    GemmTasks tasks{};
    tasks.shares = split_into(panels, shares_lines ? 1 : each);
    const std::int64_t parts =
        tasks.shares.tasks < fewest_level_tasks(threads_) ? ceil_div(each, tasks.shares.tasks) : 1;
    const bool has_many_rows = x.output == 1 && lines >= 4 * tile_multiple * parts;
    tasks.parts = split_into(lines, parts, has_many_rows ? tile_multiple : 1);
    tasks.all = {.tasks = planes_ * tasks.parts.tasks * tasks.shares.tasks,
                 .is_parallel = worth > 1};

    const std::int64_t own_lines = std::min(tasks.parts.items_per_task, lines);
    const std::int64_t bands = ceil_div(own_lines, lines_in_cache_);
    tasks.band_lines =
        split_into(own_lines, bands, x.output == 1 && bands > 1 ? tile_multiple : 1).items_per_task;
    tasks.plane_bytes = input_packer_.plane_bytes(tasks.band_lines);
    tasks.terms_offset = checked_multiply(tasks.plane_bytes, shape_.z.size);
    const std::int64_t terms = row_sum_ ? tasks.band_lines * x.output : 0;
    tasks.scratch_bytes = tasks.terms_offset + terms * sizeof(std::int32_t);
    if (const std::size_t bytes = stream_.scratch_bytes(tasks.band_lines * x.output)) {
      tasks.stream_offset = aligned_size(tasks.scratch_bytes);
      tasks.scratch_bytes = tasks.stream_offset + bytes;
    }
    return tasks;
  }

  Plane given_;
  Convolution shape_;
  Runs runs_;
  DType word_;
  InputPacker input_packer_;
  std::vector<std::ptrdiff_t> run_offsets_;
  Tiles tiles_;
  WeightPacker packer_;
  Prepared prepared_;
  PanelStream stream_;
  PostOps post_ops_;
  std::int64_t planes_;  // of the output, in all its images
  int threads_;
  std::int32_t row_factor_ = 0;
  kernels::Kernel<kernels::RowSumArgs> row_sum_;
  bool streams_weights_ = false;
  double cycles_per_pixel_ = 0;
  std::int64_t lines_in_cache_ = 0;
  std::size_t scratch_offset_ = 0;
};

}  // namespace

/// Each pixel multiplies by every vector of weights once.
double DirectAlgorithm::estimate(const Problem& problem) {
  const Convolution& convolution = problem.convolution;
  const std::int64_t lanes = Tiles(problem.word, problem.lowering).lanes();
  const std::int64_t words = ceil_div(convolution.depth(), word_depth(problem.word));
  const auto weight_vectors =
      static_cast<double>(words * convolution.groups * ceil_div(convolution.group_outputs, lanes));
  return static_cast<double>(convolution.pixels()) * weight_vectors +
         cost::memory::fetch(weight_vectors, lanes);
}

bool DirectAlgorithm::build(const Problem& problem) {
  Gemm::emit(problem);
  return true;
}

}  // namespace junco::backends::cpu
