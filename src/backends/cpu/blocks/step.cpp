#include <algorithm>
#include <cstring>

#include "backends/cpu/blocks/product.hpp"
#include "backends/cpu/cost_model.hpp"
#include "core/arithmetic.hpp"
#include "core/caches.hpp"
#include "kernels/rows.hpp"
#include "kernels/simd/control.hpp"

// One step serves all the products that read the same rows. A task takes a *band* of rows and a
// share of each product's panels. It first *stages* its rows in scratch: it normalizes them if a
// Normalize was fused, and rounds or copies them. With few rows every thread repeats that, which
// costs less than meeting once more.

namespace junco::backends::cpu {
namespace {

namespace step_input {
enum Place : std::size_t { rows, experts, norm_scale, norm_bias };
}  // namespace step_input

/// A Normalize of the last axis, whose scale and bias are whole rows.
struct RowNorm {
  Normalize op;
  kernels::Kernel<kernels::MomentsArgs> moments;
  kernels::Kernel<kernels::StandardizeArgs> standardize;

  void operator()(const Task& task, const float* row, std::int64_t depth, float* result) const {
    const kernels::SubnormalGuard keeping(kernels::Subnormals::kept);  // it is no product
    kernels::Standardization by{};
    moments({row, 1, depth, op.epsilon, op.centred, &by});
    const std::byte* scale = task.input(step_input::norm_scale);
    const std::byte* bias = task.input(step_input::norm_bias);
    const auto bytes_of = [](const float* floats) {
      return reinterpret_cast<const std::byte*>(floats);
    };
    standardize({bytes_of(row), scale ? scale : bytes_of(&kernels::StandardizeArgs::no_scale),
                 bias ? bias : bytes_of(&kernels::StandardizeArgs::no_bias),
                 reinterpret_cast<std::byte*>(result), 1, depth, &by, scale != nullptr,
                 bias != nullptr});
  }
};

/// All of the step that depends on the number of rows.
struct BlockTasks {
  Split bands;
  std::int64_t shares;
  /// A task goes through its share in so many pieces, whose results stay cached for the post-ops.
  std::int64_t pieces;
};

/// A band's rows in scratch.
struct StagedBand {
  std::int64_t first_row;
  std::int64_t count;
  std::span<std::int64_t> order;  ///< of each staged row, with those of one expert together
  std::span<kernels::BlockRow> rows;
};

class BlockProductStep {
 public:
  static void emit(const ir::BlockProducts& all, std::span<const ir::Node> nodes,
                   Lowering& lowering) {
    const ir::Graph& graph = lowering.site().graph;
    const Site first{graph, ir::core_of(nodes.front())};
    const auto self = std::make_shared<BlockProductStep>();
    Step step{.inputs = {first.id(0), ir::no_value, ir::no_value, ir::no_value}};
    std::vector<const kernels::Entry*> kernels;
    if (const auto* normalize = first.node.op.as<Normalize>()) {
      self->norm_ = {*normalize, lowering.find<kernels::MomentsArgs>("moments", DType::f32),
                     lowering.find<kernels::StandardizeArgs>("standardize", DType::f32)};
      kernels = {self->norm_->moments.entry, self->norm_->standardize.entry};
      step.inputs[step_input::norm_scale] = first.id(1);
      step.inputs[step_input::norm_bias] = first.id(2);
      nodes = nodes.subspan(1);
    }
    step.inputs[step_input::experts] =
        Site{graph, ir::core_of(nodes.front())}.id(ops::block_operand::experts);
    for (const ir::Node& node : nodes) {
      self->products_.emplace_back(lowering.for_node(node), step, kernels);
    }
    ir::Dims dims = ir::dims_of(graph, first.id(0));
    self->depth_ = ir::core_of(nodes.front()).op.as<BlockMatMul>()->depth;
    self->passes_ = all.rounds_finely && self->first().rounding() ? 2 : 1;
    self->threads_ = lowering.threads();
    self->scratch_offset_ = aligned_size(step.scratch_bytes);
    self->weight_bytes_ = step.effort.constant_bytes;
    dims.pop_back();
    const ir::Dim rows = ir::product_of(dims);

    Step bound = step_for(self, lowering.number(rows));
    bound.kernel = std::move(step.kernel);
    bound.inputs = std::move(step.inputs);
    bound.outputs = std::move(step.outputs);
    bound.tables = std::move(step.tables);
    bound.add_table(self.get());
    bound.add_table(self->products_.data(), self->products_.size());
    if (std::ranges::all_of(nodes, [&](const ir::Node& node) { return rebinds({graph, node}); })) {
      bound.rebind = [self, rows](ir::SymbolValues symbols) {
        return step_for(self.get(), rows.at(symbols));
      };
    }
    const Split split{.tasks = bound.tasks, .is_parallel = bound.is_parallel};
    lowering.emit(std::move(bound), split, kernels);
  }

 private:
  /// Whether only the number of rows differs from one plan to another.
  static bool rebinds(const Site& product) {
    const Site site{product.graph, ir::core_of(product.node)};
    for (std::size_t i = ops::block_operand::weights; i < ops::block_operand::experts; ++i) {
      if (site.id(i) != ir::no_value && ir::has_open_dims(site.graph.values[site.id(i)]))
        return false;
    }
    return true;
  }

  const BlockProduct& first() const { return products_.front(); }

  std::int64_t staged_row_bytes() const {
    const std::int64_t depth = first().packing().layout.depth;
    if (first().rounding()) return depth / kernels::RoundedRun::depth * sizeof(kernels::RoundedRun);
    return 4 * depth + buffer_alignment;  // rows of a power of two would share the cache's sets
  }

  BlockTasks share_out(std::int64_t rows) const {
    const std::int64_t experts = first().packing().experts;
    double cycles = 0;
    std::int64_t panels = 0;
    std::int64_t columns = 0;
    for (const BlockProduct& product : products_) {
      const BlockPacking& packing = product.packing();
      const std::int64_t bytes = std::min(rows, experts) * packing.panels() * packing.panel_bytes();
      cycles += static_cast<double>(rows * passes_) * product.cycles_per_row() +
                cost::blocks::weight_byte * static_cast<double>(bytes);
      panels = std::max(panels, packing.panels());
      columns += packing.columns;
    }
    const std::int64_t worth = tasks_worth(cycles, threads_);
    const std::int64_t level2 = host_caches().level2_bytes;
    const std::int64_t tile = first().kernel().tile_rows;
    // Each band reads all the weights, so there are only as many as the cache and threads call for.
    const std::int64_t least_rows = cost::blocks::least_band_rows * experts;
    const std::int64_t cached_rows =
        std::max(level2 * 3 / 8 / (passes_ * staged_row_bytes()), least_rows);
    const std::int64_t teams =
        std::clamp<std::int64_t>(rows / least_rows, 1, std::min<std::int64_t>(threads_, worth));
    BlockTasks tasks{};
    const std::int64_t bands = round_up(ceil_div(rows, cached_rows), teams);
    tasks.bands = split_into(rows, bands, rows >= 16 * tile * bands ? tile : 1);
    // Each share stages the band again, so there are spare ones only where that is cheap.
    const double staging = cost::blocks::staged_element * static_cast<double>(rows * depth_);
    const auto cheap = static_cast<std::int64_t>(cost::blocks::most_staging * cycles / staging);
    const std::int64_t level = ceil_div(fewest_level_tasks(threads_), tasks.bands.tasks);
    tasks.shares = std::min({ceil_div(worth, tasks.bands.tasks),
                             std::max(cheap / level, std::int64_t{1}) * level, panels});
    const std::int64_t result_bytes = 4 * tasks.bands.items_per_task * columns / tasks.shares;
    tasks.pieces = std::min(ceil_div(result_bytes, level2 / 4), ceil_div(panels, tasks.shares));
    return tasks;
  }

  std::size_t scratch_bytes(std::int64_t band_rows) const {
    const std::int64_t row_bytes =
        staged_row_bytes() + sizeof(kernels::BlockRow) + sizeof(std::int64_t);
    return scratch_offset_ + aligned_size(4 * depth_) + band_rows * passes_ * row_bytes;
  }

  Effort effort(std::int64_t rows) const {
    Effort effort{0, static_cast<bool>(first().rounding()), weight_bytes_};
    for (const BlockProduct& product : products_) {
      effort.products += rows * depth_ * product.packing().columns;
    }
    return effort;
  }

  /// The first step owns `self`. Those for other rows only point to it, and do not outlive that
  /// one.
  template <class Pointer>
  static Step step_for(const Pointer& self, std::int64_t rows) {
    const BlockTasks tasks = self->share_out(rows);
    const std::int64_t count = tasks.bands.tasks * tasks.shares;
    return {.run = [self, tasks](const Task& task) { self->run(task, tasks); },
            .tasks = count,
            .is_parallel = count > 1 && self->threads_ > 1,
            .scratch_bytes = self->scratch_bytes(tasks.bands.items_per_task),
            .effort = self->effort(rows)};
  }

  /// `spare` has room for a row of floats, and keeps the remainders for the next call.
  void stage_row(const Task& task, std::int64_t row, bool is_remainder, float* spare,
                 std::byte* to) const {
    const kernels::BlockLayout& layout = first().packing().layout;
    const float* input = task.input<float>(step_input::rows) + row * depth_;
    if (norm_ && !is_remainder) (*norm_)(task, input, depth_, spare);
    if (norm_ || is_remainder) input = spare;
    if (const auto round = first().rounding()) {
      round({input, depth_, reinterpret_cast<kernels::RoundedRun*>(to), layout.has_zero_points,
             passes_ > 1 ? spare : nullptr});
    } else {
      std::memcpy(to, input, 4 * depth_);
      std::memset(to + 4 * depth_, 0, 4 * (layout.depth - depth_));
    }
  }

  StagedBand stage(const Task& task, std::int64_t first_row, std::int64_t count) const {
    const std::int64_t staged = count * passes_;
    std::byte* next = task.scratch + scratch_offset_;
    auto* spare = reinterpret_cast<float*>(std::exchange(next, next + aligned_size(4 * depth_)));
    const std::span order(reinterpret_cast<std::int64_t*>(next), staged);
    const std::span rows(reinterpret_cast<kernels::BlockRow*>(order.data() + staged), staged);
    next = reinterpret_cast<std::byte*>(rows.data() + staged);
    for (std::int64_t i = 0; i < staged; ++i) order[i] = first_row + i / passes_;
    if (const auto* experts = task.input<std::int64_t>(step_input::experts)) {
      std::ranges::sort(order, {}, [&](std::int64_t row) { return std::pair(experts[row], row); });
    }
    for (std::int64_t i = 0; i < staged; ++i, next += staged_row_bytes()) {
      rows[i] = {.input = next, .output = nullptr, .is_remainder = i % passes_ > 0};
      stage_row(task, order[i], rows[i].is_remainder, spare, next);
    }
    return {first_row, count, order, rows};
  }

  /// Computes piece `index` of `count` of the product's panels.
  static void run_piece(const Task& task, const BlockProduct& product, const StagedBand& band,
                        std::int64_t index, std::int64_t count) {
    const std::int64_t first_panel = product.packing().panels() * index / count;
    const std::int64_t end_panel = product.packing().panels() * (index + 1) / count;
    const auto* experts = task.input<std::int64_t>(step_input::experts);
    const auto expert_of = [&](std::size_t i) { return experts ? experts[band.order[i]] : 0; };
    std::size_t first = 0;
    for (std::size_t i = 0; i < band.rows.size(); ++i) {
      band.rows[i].output = product.result_row(task, band.order[i]);
      if (i + 1 < band.rows.size() && expert_of(i + 1) == expert_of(i)) continue;
      product.multiply(task, band.rows.subspan(first, i + 1 - first), expert_of(i), first_panel,
                       end_panel);
      first = i + 1;
    }
    product.finish(task, band.first_row, band.count, first_panel, end_panel);
  }

  void run(const Task& task, const BlockTasks& tasks) const {
    if (const auto* experts = task.input<std::int64_t>(step_input::experts)) {
      ops::check_experts({experts, experts + tasks.bands.items}, first().packing().experts);
    }
    const std::int64_t band = task.index / tasks.shares;
    const std::int64_t first_row = tasks.bands.begin(band);
    const StagedBand staged = stage(task, first_row, tasks.bands.end(band) - first_row);
    const std::int64_t first_piece = task.index % tasks.shares * tasks.pieces;
    for (std::int64_t piece = first_piece; piece < first_piece + tasks.pieces; ++piece) {
      for (const BlockProduct& product : products_) {
        run_piece(task, product, staged, piece, tasks.shares * tasks.pieces);
      }
    }
  }

  std::optional<RowNorm> norm_;
  std::vector<BlockProduct> products_;
  std::int64_t depth_ = 0;
  int passes_ = 1;  // the staged rows for each row
  int threads_ = 1;
  std::size_t scratch_offset_ = 0;  // the post-ops' comes before
  std::size_t weight_bytes_ = 0;
};

}  // namespace

template <>
bool supports(const BlockMatMul&, const Site& site) {
  namespace place = ops::block_operand;
  const auto is_wide = [&](std::size_t i) {
    return site.id(i) != ir::no_value && site.input(i).dtype == DType::f64;
  };
  return !is_wide(place::scales) && !is_wide(place::offsets) &&
         site.input(place::weights).shape.elements() > 0;
}

template <>
void lower(const BlockMatMul&, Lowering& lowering) {
  BlockProductStep::emit({}, {&lowering.node(), 1}, lowering);
}

template <>
void lower(const ir::BlockProducts& all, Lowering& lowering) {
  BlockProductStep::emit(all, lowering.node().body, lowering);
}

}  // namespace junco::backends::cpu
