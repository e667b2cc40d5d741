#include <algorithm>
#include <utility>

#include "core/weights.hpp"
#include "plan/wiring.hpp"

namespace junco::plan {
namespace {

using backends::Step;
using Space = Location::Space;

/// A view lies in the memory of its *owner*, so only owners are given places.
class HostMemory {
 public:
  explicit HostMemory(const Wiring& wiring)
      : wiring_(wiring),
        graph_(wiring.program.graph),
        schedule_(wiring.schedule),
        locations_(wiring.value_count()),
        last_use_(wiring.value_count()),
        is_kept_(wiring.value_count()) {}

  void plan() && {
    add_scratch();
    place_ports();
    find_last_uses();
    find_kept_values();
    for (int index = 0; index < std::ssize(schedule_.steps); ++index) place_operands(index);
    keep_invariant_results();
    list_operands();
    // In an open program, a block that is empty now may not be for other shapes.
    const std::size_t least = wiring_.program.key_symbols.empty() ? 0 : 1;
    for (Block& block : schedule_.blocks) {
      block.bytes = std::max(block.bytes, least);
      block.bytes += block.bytes > 0 ? guard_bytes : 0;
    }
    schedule_.stackings = find_stackings(schedule_.blocks, lay_out_arena(schedule_.blocks));
  }

 private:
  Location& location(ir::ValueId id) { return locations_[wiring_.owner(id)]; }

  void add_scratch() {
    for (int index = 0; index < std::ssize(schedule_.steps); ++index) {
      const std::size_t bytes = scratch_of(*schedule_.steps[index].wiring, wiring_.program.threads);
      schedule_.blocks.push_back({bytes, index, index});
    }
  }

  void place_ports() {
    for (std::uint32_t i = 0; i < graph_.inputs.size(); ++i) {
      location(graph_.inputs[i].value) = {Space::input, i};
    }
    for (std::uint32_t i = 0; i < graph_.outputs.size(); ++i) {
      const ir::ValueId id = graph_.outputs[i].value;
      if (wiring_.bytes(id) > 0) location(id) = {Space::output, i};
    }
  }

  /// Several steps may write the parts of one value.
  void find_last_uses() {
    for (int index = 0; index < std::ssize(schedule_.steps); ++index) {
      const ScheduledStep& step = schedule_.steps[index];
      for (const ir::ValueId id : wiring_.inputs(step)) {
        if (id != ir::no_value && !step.wiring->reads_device())
          last_use_[wiring_.owner(id)] = index;
      }
      for (const ir::ValueId id : wiring_.outputs(step)) {
        if (!step.wiring->writes_device()) last_use_[wiring_.owner(id)] = index;
      }
    }
  }

  void find_kept_values() {
    std::vector<bool> is_invariant(is_kept_.size());
    for (const ScheduledStep& step : schedule_.steps) {
      for (const ir::ValueId id : wiring_.inputs(step)) {
        if (id == ir::no_value || step.is_invariant) continue;
        if (is_invariant[wiring_.owner(id)]) is_kept_[wiring_.owner(id)] = true;
      }
      if (!step.is_invariant) continue;
      for (const ir::ValueId id : wiring_.outputs(step)) is_invariant[id] = true;
    }
  }

  void keep_invariant_results() {
    for (std::size_t id = 0; id < is_kept_.size(); ++id) {
      if (!is_kept_[id]) continue;
      Block& block = schedule_.blocks[locations_[id].index];
      block = {block.bytes, 0, static_cast<int>(schedule_.steps.size()) - 1};
    }
  }

  Location place_constant(ir::ValueId id, const Tensor& constant) {
    const auto index = static_cast<std::uint32_t>(schedule_.constant_addresses.size());
    if (const OwnValue* own = wiring_.own(id)) {
      schedule_.own_constants.emplace_back(index, *own);
      schedule_.constant_addresses.push_back(nullptr);
      return {Space::constant, index};
    }
    // Fetched now, so that a run takes no lock.
    schedule_.constants.push_back(Weights::fetched(constant));
    schedule_.constant_addresses.push_back(schedule_.constants.back().data());
    return {Space::constant, index};
  }

  Location place_block(ir::ValueId id, int first_step) {
    const auto block = static_cast<std::uint32_t>(schedule_.blocks.size());
    if (ir::is_bound(wiring_.value(id))) {
      schedule_.bound_values.push_back({id, block});
      first_step = 0;
    }
    schedule_.blocks.push_back({wiring_.bytes(id), first_step, last_use_[id]});
    const OwnValue* own = wiring_.own(id);
    schedule_.block_sizes.push_back(own ? -1 - static_cast<int>(own - schedule_.own_values.data())
                                        : wiring_.program.size_of_value[id]);
    return {Space::arena, block};
  }

  void place(ir::ValueId id, int step) {
    if (id == ir::no_value || location(id).space != Space::nowhere) return;
    const ir::ValueId owner = wiring_.owner(id);
    const Tensor& constant = wiring_.value(owner).constant;
    locations_[owner] = constant ? place_constant(owner, constant) : place_block(owner, step);
  }

  bool is_whole(ir::ValueId id) const {
    const ir::ValueId owner = wiring_.owner(id);
    return owner == id || (ir::strided_view(graph_, id) == nullptr &&
                           ir::elements_in(graph_, id) == ir::elements_in(graph_, owner));
  }

  /// Whether the step's result can take the block of its input `i`.
  bool can_overwrite(int index, std::size_t i) {
    const ScheduledStep& step = schedule_.steps[index];
    const std::span inputs = wiring_.inputs(step);
    if (inputs[i] == ir::no_value || location(inputs[i]).space != Space::arena) return false;
    const ir::ValueId owner = wiring_.owner(inputs[i]);
    return last_use_[owner] == index && !is_kept_[owner] && is_whole(inputs[i]) &&
           step.wiring->may_overwrite([&](std::size_t other) {
             return inputs[other] != ir::no_value && wiring_.owner(inputs[other]) == owner;
           });
  }

  void place_operands(int index) {
    const ScheduledStep& step = schedule_.steps[index];
    const std::span inputs = wiring_.inputs(step);
    if (!step.wiring->reads_device()) {
      for (const ir::ValueId id : inputs) place(id, index);
    }
    if (step.wiring->writes_device()) return;

    const ir::ValueId result = wiring_.outputs(step).front();
    // A kept value has a block to itself, since other steps use theirs in every run.
    const bool may_be_in_place = !is_kept_[result] && step.wiring->in_place_inputs != 0 &&
                                 !step.wiring->only_appends && wiring_.owner(result) == result;
    for (std::size_t i = 0; may_be_in_place && i < inputs.size(); ++i) {
      if (location(result).space == Space::nowhere && can_overwrite(index, i)) {
        location(result) = location(inputs[i]);
        schedule_.blocks[location(result).index].last = last_use_[result];
      }
    }
    for (const ir::ValueId id : wiring_.outputs(step)) place(id, index);
  }

  void list_operand(ir::ValueId id, bool is_on_device) {
    if (id == ir::no_value || is_on_device) {
      return schedule_.operands.push_back({id == ir::no_value ? Space::nowhere : Space::device});
    }
    Location at = location(id);
    const ir::Dim offset = wiring_.byte_offset(id);
    if (offset.is_constant()) {
      at.offset = offset.value();
    } else {
      schedule_.open_offsets.push_back(
          {static_cast<std::uint32_t>(schedule_.operands.size()), offset});
    }
    schedule_.operands.push_back(at);
  }

  void list_operands() {
    schedule_.operands.reserve(schedule_.ids.size());
    for (const ScheduledStep& step : schedule_.steps) {
      for (const ir::ValueId id : wiring_.inputs(step))
        list_operand(id, step.wiring->reads_device());
      for (const ir::ValueId id : wiring_.outputs(step))
        list_operand(id, step.wiring->writes_device());
    }
  }

  const Wiring& wiring_;
  const ir::Graph& graph_;
  Schedule& schedule_;
  std::vector<Location> locations_;  // by owner
  std::vector<int> last_use_;        // by owner
  std::vector<bool> is_kept_;        // by owner: from one run to the next
};

}  // namespace

void plan_host_memory(const Wiring& wiring) { HostMemory(wiring).plan(); }

}  // namespace junco::plan
