#include "backends/cpu/depth_first.hpp"

#include <array>
#include <cstring>
#include <unordered_map>

#include "backends/cpu/chain_cost.hpp"
#include "core/buffer.hpp"

namespace junco::backends::cpu {
namespace {

constexpr std::size_t most_stages = 8;

/// Each stage but the last writes to a window of lines in scratch, which slides down its image.
class RowPipeline {
 public:
  /// Makes one step of the steps.
  static Step join(std::span<Step* const> steps, const ChainLayout& layout) {
    Step joined{.outputs = steps.back()->outputs,
                .tasks = layout.tasks.tasks,
                .is_parallel = layout.tasks.is_parallel};
    RowPipeline chain;
    chain.tasks_ = layout.tasks;
    chain.stages_.reserve(steps.size());
    for (const Step* step : steps) {
      const std::size_t first_input = joined.inputs.size();
      chain.stages_.push_back({*step->run.target<LineWork>(), first_input});
      joined.inputs.insert(joined.inputs.end(), step->inputs.begin(), step->inputs.end());
      if (first_input > 0) joined.inputs[first_input] = ir::no_value;
      joined.in_place_inputs = first_input < 30 ? (step->in_place_inputs & 0b10) << first_input : 0;
      joined.scratch_bytes = std::max(joined.scratch_bytes, aligned_size(step->scratch_bytes));
      describe(joined, *step);
    }
    joined.scratch_bytes = chain.place_windows(layout.band_lines, joined.scratch_bytes);
    joined.run = std::move(chain);
    return joined;
  }

  void operator()(const Task& task) const {
    const Stage& last = stages_.back();
    const std::int64_t first = tasks_.begin(task.index);
    Held held{};
    for_each_band({first, tasks_.end(task.index) - first}, last.work.shape.y.output,
                  last.band_lines, [&](const Band& band) {
                    if (band.lines.first == 0) held = {};
                    compute(stages_.size() - 1, band, task, held);
                  });
  }

 private:
  struct Stage {
    LineWork work;
    std::size_t first_input;
    std::int64_t band_lines = 0;
    std::size_t window_offset = 0;
  };
  /// The lines in each window.
  using Held = std::array<LineRange, most_stages>;

  static void describe(Step& joined, const Step& step) {
    const bool is_first = joined.source.empty();
    joined.kernel += (is_first ? "" : " > ") + step.kernel;
    joined.source += (is_first ? "" : ", ") + step.source;
    joined.effort.products += step.effort.products;
    joined.effort.has_integer_products |= step.effort.has_integer_products;
    joined.effort.constant_bytes += step.effort.constant_bytes;
  }

  /// From `offset` on. Returns their end.
  std::size_t place_windows(std::int64_t band_lines, std::size_t offset) {
    stages_.back().band_lines = band_lines;
    for (std::size_t i = stages_.size() - 1; i > 0; --i) {
      const ops::WindowAxis& y = stages_[i].work.shape.y;
      Stage& before = stages_[i - 1];
      const std::int64_t lines = std::min(reach_of(y, stages_[i].band_lines), y.input);
      before.band_lines = std::min(stages_[i].band_lines * y.stride, y.input);
      before.window_offset = offset;
      offset += aligned_size(lines * before.work.shape.output_line_bytes);
    }
    return offset;
  }

  void compute(std::size_t index, Band band, const Task& task, Held& held) const {
    const Stage& stage = stages_[index];
    if (index > 0) {
      const LineRange needed = lines_under(stage.work.shape.y, band.lines);
      band.input = slide(index - 1, band.image, needed, task, held);
      band.input_line = needed.first;
    }
    stage.work.run_band({0, task.inputs + stage.first_input, task.outputs, task.scratch}, band);
  }

  /// Returns a stage's window, which then starts with the `needed` lines.
  const std::byte* slide(std::size_t index, std::int64_t image, LineRange needed, const Task& task,
                         Held& held) const {
    const Stage& stage = stages_[index];
    const std::ptrdiff_t line_bytes = stage.work.shape.output_line_bytes;
    std::byte* window = task.scratch + stage.window_offset;
    const LineRange old = std::exchange(held[index], needed);
    std::int64_t done = std::max<std::int64_t>(old.end() - needed.first, 0);
    if (done > 0 && needed.first > old.first) {
      std::memmove(window, window + (needed.first - old.first) * line_bytes, done * line_bytes);
    }
    while (done < needed.count) {
      const LineRange lines = {needed.first + done,
                               std::min(needed.count - done, stage.band_lines)};
      compute(index, {image, lines, nullptr, 0, window + done * line_bytes}, task, held);
      done += lines.count;
    }
    return window;
  }

  std::vector<Stage> stages_;
  Split tasks_;
};

const LineShape* shape_of(const Step& step) {
  const auto* work = step.run.target<LineWork>();
  return work != nullptr ? &work->shape : nullptr;
}

/// Whether the lines that `from` writes are those that `to` reads.
bool fit_together(const LineShape& from, const LineShape& to) {
  return from.images == to.images && from.y.output == to.y.input &&
         from.output_line_bytes == to.input_line_bytes;
}

/// The longest sequences in which each step's result serves only as the next one's first input.
std::vector<std::vector<Step*>> find_sequences(std::vector<Step>& steps,
                                               const std::vector<int>& uses) {
  std::unordered_map<ir::ValueId, int> readers;
  for (const Step& step : steps) {
    for (const ir::ValueId input : step.inputs) ++readers[input];
  }
  std::vector<std::vector<Step*>> sequences;
  std::unordered_map<ir::ValueId, std::size_t> by_result;
  for (Step& step : steps) {
    const LineShape* shape = shape_of(step);
    if (shape == nullptr) continue;
    const auto found = by_result.find(step.inputs[0]);
    const bool follows = found != by_result.end() &&
                         fit_together(*shape_of(*sequences[found->second].back()), *shape);
    const std::size_t index = follows ? found->second : sequences.size();
    if (!follows) sequences.emplace_back();
    sequences[index].push_back(&step);
    const ir::ValueId result = step.outputs[0];
    if (result < std::ssize(uses) && uses[result] == 1 && readers[result] == 1) {
      by_result[result] = index;
    }
  }
  return sequences;
}

/// Cuts a sequence into the chains that are quickest together. Each takes the place of its last
/// step, and leaves the others empty.
void join_cheapest(std::span<Step* const> sequence, int threads) {
  std::vector<ChainStage> stages;
  stages.reserve(sequence.size());
  for (const Step* step : sequence) {
    stages.push_back({*shape_of(*step), static_cast<std::int64_t>(step->effort.constant_bytes),
                      step->is_parallel});
  }
  struct Ending {
    double cycles = 0;  ///< of all the stages so far
    std::size_t length = 1;
    ChainLayout layout = {};
  };
  std::vector<Ending> best(stages.size() + 1);
  for (std::size_t end = 1; end <= stages.size(); ++end) {
    best[end].cycles = best[end - 1].cycles + cycles_alone(stages[end - 1], threads);
    for (std::size_t length = 2; length <= std::min(end, most_stages); ++length) {
      const ChainLayout layout =
          lay_out_chain(std::span(stages).subspan(end - length, length), threads);
      const double cycles = best[end - length].cycles + layout.cycles;
      if (cycles + 1 < best[end].cycles) best[end] = {cycles, length, layout};
    }
  }
  for (std::size_t end = stages.size(); end > 0; end -= best[end].length) {
    if (best[end].length == 1) continue;
    const auto steps = sequence.subspan(end - best[end].length, best[end].length);
    Step joined = RowPipeline::join(steps, best[end].layout);
    for (Step* step : steps) *step = {};
    *steps.back() = std::move(joined);
  }
}

}  // namespace

void chain_depth_first(std::vector<Step>& steps, const std::vector<int>& uses, int threads) {
  for (const std::vector<Step*>& sequence : find_sequences(steps, uses)) {
    join_cheapest(sequence, threads);
  }
  std::erase_if(steps, [](const Step& step) { return !step.run; });
}

}  // namespace junco::backends::cpu
