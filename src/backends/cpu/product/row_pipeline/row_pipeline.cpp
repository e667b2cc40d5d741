#include <array>
#include <cstring>
#include <iterator>
#include <utility>

#include "backends/cpu/product/result_place.hpp"
#include "backends/cpu/product/row_pipeline/cost.hpp"
#include "core/buffer.hpp"

// Run one after the other, large layers pass their results through main memory. A row pipeline
// takes a band of lines through all of its layers instead. With two 3x3 convolutions and bands of 4
// lines:
//
//     band of the second   lines of the first that it needs   of which are new
//     0..3                 0..4                               0..4
//     4..7                 3..8                               5..8
//
// So the first layer's result is only ever a window of 6 lines in scratch, and threads meet once.
// No result changes.

namespace junco::backends::cpu {
namespace {

constexpr std::size_t most_layers = 8;

/// What one node of the body was lowered to.
struct LoweredLayer {
  std::vector<Step> steps;
  std::optional<LineWork> lines;  ///< of its last step
  bool reads_input_directly;      ///< whether that step's first input is the node's
};

/// Each layer but the last writes to a window of lines in scratch, which slides down its image.
class PipelineStep {
 public:
  /// Makes one step of the layers' last steps.
  static Step join(std::span<const LoweredLayer> layers, const PipelineLayout& layout) {
    Step joined{.outputs = layers.back().steps.back().outputs,
                .tasks = layout.tasks.tasks,
                .is_parallel = layout.tasks.is_parallel,
                .first_layer = layers.front().steps.back().first_layer,
                .layers = layers.size()};
    PipelineStep pipeline;
    pipeline.tasks_ = layout.tasks;
    pipeline.layers_.reserve(layers.size());
    for (const LoweredLayer& layer : layers) {
      const Step& step = layer.steps.back();
      const std::size_t first_input = joined.inputs.size();
      pipeline.layers_.push_back({layer.lines.value(), first_input});
      joined.inputs.insert(joined.inputs.end(), step.inputs.begin(), step.inputs.end());
      if (first_input > 0) joined.inputs[first_input] = ir::no_value;
      // Only the last layer's residual is read where the result is written.
      joined.in_place_inputs =
          first_input < 30 ? (step.in_place_inputs & residual_bit) << first_input : 0;
      joined.scratch_bytes = std::max(joined.scratch_bytes, aligned_size(step.scratch_bytes));
      describe(joined, step);
    }
    joined.scratch_bytes = pipeline.place_windows(layout.band_lines, joined.scratch_bytes);
    joined.run = std::move(pipeline);
    return joined;
  }

  void operator()(const Task& task) const {
    const Layer& last = layers_.back();
    const std::int64_t first = tasks_.begin(task.index);
    Held held{};
    for_each_band({first, tasks_.end(task.index) - first}, last.work.shape.y.output,
                  last.band_lines, [&](const Band& band) {
                    if (band.lines.first == 0) held = {};
                    compute(layers_.size() - 1, band, task, held);
                  });
  }

 private:
  struct Layer {
    LineWork work;
    std::size_t first_input;
    std::int64_t band_lines = 0;
    std::size_t window_offset = 0;
  };
  /// The lines in each window.
  using Held = std::array<LineRange, most_layers>;

  static void describe(Step& joined, const Step& step) {
    if (!joined.kernels.empty()) joined.kernels.push_back(nullptr);
    joined.kernels.insert(joined.kernels.end(), step.kernels.begin(), step.kernels.end());
    if (joined.kernel.find(step.kernel) == std::string::npos) {
      joined.kernel += (joined.kernel.empty() ? "" : " + ") + step.kernel;
    }
    joined.effort.products += step.effort.products;
    joined.effort.has_integer_products |= step.effort.has_integer_products;
    joined.effort.constant_bytes += step.effort.constant_bytes;
  }

  /// From `offset` on. Returns their end.
  std::size_t place_windows(std::int64_t band_lines, std::size_t offset) {
    layers_.back().band_lines = band_lines;
    for (std::size_t i = layers_.size() - 1; i > 0; --i) {
      const ops::WindowAxis& y = layers_[i].work.shape.y;
      Layer& before = layers_[i - 1];
      const std::int64_t lines = std::min(reach_of(y, layers_[i].band_lines), y.input);
      before.band_lines = std::min(layers_[i].band_lines * y.stride, y.input);
      before.window_offset = offset;
      offset += aligned_size(lines * before.work.shape.output_line_bytes);
    }
    return offset;
  }

  void compute(std::size_t index, Band band, const Task& task, Held& held) const {
    const Layer& layer = layers_[index];
    if (index > 0) {
      const LineRange needed = lines_under(layer.work.shape.y, band.lines);
      band.input = slide(index - 1, band.image, needed, task, held);
      band.input_line = needed.first;
    }
    layer.work.run_band({0, task.inputs + layer.first_input, task.outputs, task.scratch}, band);
  }

  /// Returns a layer's window, which then starts with the `needed` lines.
  const std::byte* slide(std::size_t index, std::int64_t image, LineRange needed, const Task& task,
                         Held& held) const {
    const Layer& layer = layers_[index];
    const std::ptrdiff_t line_bytes = layer.work.shape.output_line_bytes;
    std::byte* window = task.scratch + layer.window_offset;
    const LineRange old = std::exchange(held[index], needed);
    std::int64_t done = std::max<std::int64_t>(old.end() - needed.first, 0);
    if (done > 0 && needed.first > old.first) {
      std::memmove(window, window + (needed.first - old.first) * line_bytes, done * line_bytes);
    }
    while (done < needed.count) {
      const LineRange lines = {needed.first + done,
                               std::min(needed.count - done, layer.band_lines)};
      compute(index, {image, lines, nullptr, 0, window + done * line_bytes}, task, held);
      done += lines.count;
    }
    return window;
  }

  std::vector<Layer> layers_;
  Split tasks_;
};

/// Whether the lines that `from` writes are those that `to` reads.
bool fit_together(const LineShape& from, const LineShape& to) {
  return from.images == to.images && from.y.output == to.y.input &&
         from.output_line_bytes == to.input_line_bytes;
}

bool can_follow(const LoweredLayer& before, const LoweredLayer& layer) {
  return before.lines && layer.lines && layer.reads_input_directly &&
         fit_together(before.lines->shape, layer.lines->shape);
}

LoweredLayer lower_layer(const ir::Node& node, std::size_t index, const Lowering::Context& outer) {
  LoweredLayer layer{};
  Lowering::Context context{outer.graph, outer.symbols, outer.settings, outer.weights,
                            {},          &layer.lines};
  lower_node(node, context);
  layer.steps = std::move(context.steps);
  layer.reads_input_directly = layer.steps.back().inputs[0] == ir::core_of(node).inputs[0];
  for (Step& step : layer.steps) {
    step.first_layer = index;
    step.layers = 1;
    step.rebind = {};
  }
  return layer;
}

/// The quickest way to run the layers up to some point.
struct Ending {
  double cycles = 0;       ///< of all of them
  std::size_t length = 1;  ///< of the pipeline that they end in
  PipelineLayout layout = {};
};

/// One for each number of layers, from none on.
std::vector<Ending> cheapest_cuts(std::span<const LoweredLayer> layers, int threads) {
  std::vector<LayerCost> costs;
  std::vector<Ending> best(1);
  std::size_t longest = 0;
  for (const LoweredLayer& layer : layers) {
    const std::size_t end = costs.size() + 1;
    const Step& step = layer.steps.back();
    longest =
        end > 1 && can_follow(layers[end - 2], layer) ? std::min(longest + 1, most_layers) : 1;
    costs.push_back({layer.lines ? layer.lines->shape : LineShape{},
                     static_cast<std::int64_t>(step.effort.constant_bytes), step.is_parallel});
    best.push_back({best.back().cycles + cycles_alone(costs.back(), threads)});
    for (std::size_t length = 2; length <= longest; ++length) {
      const PipelineLayout layout = lay_out_pipeline(std::span(costs).last(length), threads);
      const double cycles = best[end - length].cycles + layout.cycles;
      if (cycles + 1 < best[end].cycles) best[end] = {cycles, length, layout};
    }
  }
  return best;
}

}  // namespace

template <>
void lower(const ir::RowPipeline&, Lowering& lowering) {
  std::vector<LoweredLayer> layers;
  for (const ir::Node& node : lowering.site().node.body) {
    layers.push_back(lower_layer(node, layers.size(), lowering.context()));
  }
  const std::vector<Ending> best = cheapest_cuts(layers, lowering.threads());
  for (std::size_t end = layers.size(); end > 0; end -= best[end].length) {
    if (best[end].length == 1) continue;
    const std::span joined = std::span(layers).first(end).last(best[end].length);
    Step step = PipelineStep::join(joined, best[end].layout);
    for (LoweredLayer& layer : joined) layer.steps.pop_back();
    joined.back().steps.push_back(std::move(step));
  }
  for (LoweredLayer& layer : layers) {
    std::ranges::move(layer.steps, std::back_inserter(lowering.context().steps));
  }
}

}  // namespace junco::backends::cpu
