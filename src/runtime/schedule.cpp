#include "runtime/schedule.hpp"

#include <algorithm>
#include <cstring>
#include <utility>

#include "core/buffer.hpp"
#include "core/weights.hpp"
#include "graph/views.hpp"
#include "runtime/arena.hpp"

namespace junco::runtime {
namespace {

using backends::Step;
using backends::Task;
using Space = Location::Space;

Step copy_step(ir::ValueId from, ir::ValueId to, std::size_t bytes) {
  return {.kernel = "copy",
          .inputs = {from},
          .outputs = {to},
          .run = [bytes](const Task& task) { std::memmove(task.output(), task.input(0), bytes); },
          .in_place_inputs = 1,
          .source = "output"};
}

/// Plans the host's memory. Values that share bytes form a group, which is known by its first
/// value, the `owner`.
class Binder {
 public:
  Binder(const ir::Graph& graph, std::vector<Step> steps)
      : graph_(graph), steps_(std::move(steps)), locations_(graph.values.size()) {
    for (const auto& [owner, offset] : ir::find_homes(graph)) {
      owner_.push_back(owner);
      offset_.push_back(offset);
    }
  }

  Schedule bind(int threads) && {
    place_inputs();
    place_outputs();
    find_last_uses();
    for (int index = 0; index < std::ssize(steps_); ++index) place_operands(index);
    return finish(threads);
  }

 private:
  Location& location(ir::ValueId id) { return locations_[owner_[id]]; }

  bool is_whole(ir::ValueId id) const {
    return graph_.type(id).bytes() == graph_.type(owner_[id]).bytes();
  }

  void place_inputs() {
    for (std::size_t i = 0; i < graph_.inputs.size(); ++i) {
      location(graph_.inputs[i].value) = {Space::input, i};
    }
  }

  void place_outputs() {
    for (std::size_t i = 0; i < graph_.outputs.size(); ++i) {
      const ir::ValueId id = graph_.outputs[i].value;
      if (location(id).space == Space::nowhere && graph_.constant(owner_[id]) == nullptr &&
          is_whole(id)) {
        location(id) = {Space::output, i};
      } else if (const std::size_t bytes = graph_.type(id).bytes(); bytes > 0) {
        const auto copy = static_cast<ir::ValueId>(owner_.size());
        owner_.push_back(copy);
        offset_.push_back(0);
        locations_.push_back({Space::output, i});
        steps_.push_back(copy_step(id, copy, bytes));
      }
    }
  }

  void find_last_uses() {
    last_use_.assign(owner_.size(), 0);
    for (int index = 0; index < std::ssize(steps_); ++index) {
      if (steps_[index].reads_device()) continue;
      for (const ir::ValueId id : steps_[index].inputs) {
        if (id != ir::no_value) last_use_[owner_[id]] = index;
      }
    }
  }

  /// Until `finish`, a location in the arena holds the index of its block.
  void place(ir::ValueId id, int step) {
    if (id == ir::no_value || location(id).space != Space::nowhere) return;
    if (const Tensor* constant = graph_.constant(owner_[id])) {
      location(id) = {Space::constant, constants_.size()};
      // Fetched now, so that a run takes no lock.
      const std::shared_ptr<Weights> weights = Weights::behind(*constant);
      const std::shared_ptr<const Tensor> fetched = weights ? weights->fetch() : nullptr;
      constants_.push_back(fetched ? Tensor::view(constant->type(), fetched->data(), fetched)
                                   : *constant);
    } else {
      location(id) = {Space::arena, blocks_.size()};
      blocks_.push_back(
          {graph_.type(owner_[id]).bytes(), step, std::max(step, last_use_[owner_[id]])});
    }
  }

  /// Whether the step's result can take the block of its input `i`.
  bool can_overwrite(int index, std::size_t i) {
    const Step& step = steps_[index];
    const ir::ValueId input = step.inputs[i];
    if (input == ir::no_value || location(input).space != Space::arena) return false;
    return last_use_[owner_[input]] == index && is_whole(input) &&
           step.may_overwrite([&](std::size_t other) {
             return step.inputs[other] != ir::no_value &&
                    owner_[step.inputs[other]] == owner_[input];
           });
  }

  void place_operands(int index) {
    const Step& step = steps_[index];
    if (!step.reads_device()) {
      for (const ir::ValueId id : step.inputs) place(id, index);
    }
    if (step.writes_device()) return;

    const ir::ValueId result = step.outputs.front();
    for (std::size_t i = 0; i < step.inputs.size() && step.in_place_inputs != 0; ++i) {
      if (location(result).space == Space::nowhere && can_overwrite(index, i)) {
        location(result) = location(step.inputs[i]);
        blocks_[location(result).index].last = std::max(index, last_use_[result]);
      }
    }
    for (const ir::ValueId id : step.outputs) place(id, index);
  }

  Schedule finish(int threads) {
    Schedule schedule;
    const std::size_t first_scratch = blocks_.size();
    for (int index = 0; index < std::ssize(steps_); ++index) {
      const bool is_on_host = steps_[index].place == backends::Place::host;
      const int users = steps_[index].is_parallel ? threads : is_on_host ? 1 : 0;
      schedule.threads = std::max(schedule.threads, users);
      blocks_.push_back({aligned_size(steps_[index].scratch_bytes) * users, index, index});
    }
    for (Block& block : blocks_) block.bytes += block.bytes > 0 ? guard_bytes : 0;
    const ArenaLayout arena = lay_out_arena(blocks_);
    schedule.arena_bytes = arena.bytes;
    schedule.live_bytes = arena.live_bytes;
    schedule.constants = std::move(constants_);

    const auto add_operand = [&](ir::ValueId id, bool is_on_device) {
      Location at = id == ir::no_value ? Location{}
                    : is_on_device     ? Location{Space::device}
                                       : location(id);
      if (at.space == Space::arena) at.offset = arena.offsets[std::exchange(at.index, 0)];
      if (id != ir::no_value && !is_on_device) at.offset += offset_[id];
      schedule.operands.push_back(at);
      // The result of a copy is no value of the graph, and has the type of the operand before it.
      const bool is_copy = id >= std::ssize(graph_.values);
      schedule.types.push_back(id == ir::no_value ? TensorType{}
                               : is_copy          ? schedule.types.back()
                                                  : graph_.type(id));
    };
    for (Step& step : steps_) {
      const std::size_t first_operand = schedule.operands.size();
      for (const ir::ValueId id : step.inputs) add_operand(id, step.reads_device());
      for (const ir::ValueId id : step.outputs) add_operand(id, step.writes_device());
      const std::size_t scratch = arena.offsets[first_scratch + schedule.steps.size()];
      const std::size_t stride = aligned_size(step.scratch_bytes);
      schedule.steps.push_back({std::move(step), first_operand, scratch, stride});
    }
    return schedule;
  }

  const ir::Graph& graph_;
  std::vector<Step> steps_;
  std::vector<ir::ValueId> owner_;
  std::vector<std::size_t> offset_;  // in the owner
  std::vector<Location> locations_;  // by owner
  std::vector<int> last_use_;        // by owner
  std::vector<Block> blocks_;
  std::vector<Tensor> constants_;
};

}  // namespace

Schedule bind_memory(const ir::Graph& graph, std::vector<Step> steps, int threads) {
  return Binder(graph, std::move(steps)).bind(threads);
}

bool can_run_in_place(const Schedule& schedule, std::size_t output, const void* address,
                      std::span<const void* const> inputs) {
  bool is_overwritten = false;
  for (const BoundStep& bound : schedule.steps) {
    const Step& step = bound.step;
    const Location* operands = &schedule.operands[bound.first_operand];
    const auto is_shared = [&](std::size_t i) {
      return operands[i].space == Space::input && inputs[operands[i].index] == address;
    };
    bool reads = false;
    for (std::size_t i = 0; i < step.inputs.size(); ++i) reads |= is_shared(i);
    if (reads && is_overwritten) return false;

    for (std::size_t i = 0; i < step.outputs.size(); ++i) {
      const Location& result = operands[step.inputs.size() + i];
      if (result.space != Space::output || result.index != output) continue;
      if (reads && (i > 0 || !step.may_overwrite(is_shared))) return false;
      is_overwritten = true;
    }
  }
  return true;
}

}  // namespace junco::runtime
