#include "runtime/device_memory.hpp"

#include "graph/views.hpp"
#include "runtime/arena.hpp"

namespace junco::runtime {
namespace {

using backends::Place;
using backends::Step;

/// By owner.
std::vector<bool> find_host_needs(const ir::Graph& graph, const std::vector<ir::Home>& homes,
                                  const std::vector<Step>& steps) {
  std::vector<bool> is_needed(homes.size());
  for (const ir::Port& output : graph.outputs) is_needed[homes[output.value].owner] = true;
  for (const Step& step : steps) {
    for (const ir::ValueId id : step.inputs) {
      if (id != ir::no_value && !step.reads_device()) is_needed[homes[id].owner] = true;
    }
  }
  return is_needed;
}

/// Calls `visit(operand, id)` for each of the step's operands that is on the device.
template <class Visit>
void for_device_operands(const Schedule& schedule, const BoundStep& bound, const Visit& visit) {
  std::size_t operand = bound.first_operand;
  for (const auto* ids : {&bound.step.inputs, &bound.step.outputs}) {
    for (const ir::ValueId id : *ids) {
      if (schedule.operands[operand].space == Location::Space::device) visit(operand, id);
      ++operand;
    }
  }
}

}  // namespace

void add_transfers(const ir::Graph& graph, Lowered& lowered) {
  const std::vector<ir::Home> homes = ir::find_homes(graph);
  const std::vector<bool> is_needed_on_host = find_host_needs(graph, homes, lowered.steps);
  std::vector<bool> is_on_device(homes.size());
  std::vector<ir::ValueId> awaited;
  Lowered all{.device = lowered.device};
  std::string_view backend;
  const auto transfer = [&](const char* name, Place place, ir::ValueId id) {
    if (graph.type(id).bytes() == 0) return;
    all.steps.push_back(
        {.kernel = name, .inputs = {id}, .outputs = {id}, .source = name, .place = place});
    all.origins.push_back({.backend = backend, .is_copy = true});
  };
  const auto download_awaited = [&] {
    for (const ir::ValueId id : awaited) transfer("download", Place::to_host, id);
    awaited.clear();
  };

  for (std::size_t i = 0; i < lowered.steps.size(); ++i) {
    Step& step = lowered.steps[i];
    if (step.place == Place::host) {
      download_awaited();
    } else {
      backend = lowered.origins[i].backend;
      for (const ir::ValueId id : step.inputs) {
        const ir::ValueId owner = homes[id].owner;
        if (!is_on_device[owner]) transfer("upload", Place::to_device, owner);
        is_on_device[owner] = true;
      }
      for (const ir::ValueId id : step.outputs) {
        is_on_device[id] = true;
        if (is_needed_on_host[id]) awaited.push_back(id);
      }
    }
    all.steps.push_back(std::move(step));
    all.origins.push_back(lowered.origins[i]);
  }
  download_awaited();
  lowered = std::move(all);
}

void bind_device_memory(const ir::Graph& graph, Schedule& schedule) {
  const std::vector<ir::Home> homes = ir::find_homes(graph);
  // The first blocks are the steps' scratch.
  std::vector<Block> blocks;
  for (int index = 0; index < std::ssize(schedule.steps); ++index) {
    const Step& step = schedule.steps[index].step;
    blocks.push_back({step.place == Place::device ? step.scratch_bytes : 0, index, index});
  }
  std::vector<std::size_t> block_of(homes.size());  // by owner; 0 for none yet
  for (int index = 0; index < std::ssize(schedule.steps); ++index) {
    for_device_operands(schedule, schedule.steps[index], [&](std::size_t, ir::ValueId id) {
      const ir::ValueId owner = homes[id].owner;
      if (block_of[owner] == 0) {
        block_of[owner] = blocks.size();
        blocks.push_back({graph.type(owner).bytes(), index, index});
      }
      blocks[block_of[owner]].last = index;
    });
  }

  const ArenaLayout arena = lay_out_arena(blocks);
  schedule.device->check_room(arena.bytes);
  schedule.device_arena_bytes = arena.bytes;
  schedule.device_offsets.resize(schedule.operands.size());
  for (std::size_t index = 0; index < schedule.steps.size(); ++index) {
    BoundStep& bound = schedule.steps[index];
    if (bound.step.place == Place::device) bound.scratch_offset = arena.offsets[index];
    for_device_operands(schedule, bound, [&](std::size_t operand, ir::ValueId id) {
      schedule.device_offsets[operand] =
          arena.offsets[block_of[homes[id].owner]] + homes[id].offset;
    });
  }
}

}  // namespace junco::runtime
