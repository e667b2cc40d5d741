#include <utility>

#include "plan/wiring.hpp"

namespace junco::plan {
namespace {

using backends::Place;

/// By owner.
std::vector<bool> find_host_needs(const Wiring& wiring) {
  std::vector<bool> is_needed(wiring.value_count());
  for (const ir::Port& output : wiring.program.graph.outputs) {
    is_needed[wiring.owner(output.value)] = true;
  }
  for (const ScheduledStep& step : wiring.schedule.steps) {
    for (const ir::ValueId id : wiring.inputs(step)) {
      if (id != ir::no_value && !step.wiring->reads_device()) is_needed[wiring.owner(id)] = true;
    }
  }
  return is_needed;
}

/// Calls `visit(step, operand, id)` for each operand that is on the device.
template <class Visit>
void for_device_operands(const Schedule& schedule, const Visit& visit) {
  for (int index = 0; index < std::ssize(schedule.steps); ++index) {
    const ScheduledStep& step = schedule.steps[index];
    for (std::size_t operand = step.first_operand; operand < step.end_operand; ++operand) {
      if (schedule.operands[operand].space != Location::Space::device) continue;
      visit(index, operand, schedule.ids[operand]);
    }
  }
}

}  // namespace

void add_transfers(const Wiring& wiring) {
  Schedule& schedule = wiring.schedule;
  const std::vector<bool> is_needed_on_host = find_host_needs(wiring);
  const std::vector<ScheduledStep> steps = std::exchange(schedule.steps, {});
  const std::vector<ir::ValueId> ids = std::exchange(schedule.ids, {});
  std::vector<bool> is_on_device(wiring.value_count());
  std::vector<ir::ValueId> awaited;

  int device_node = 0;
  const auto transfer = [&](const char* name, Place place, ir::ValueId id) {
    if (wiring.bytes(id) == 0) return;
    schedule.transfers.push_back({.kernel = name, .inputs = {id}, .outputs = {id}, .place = place});
    wiring.add({&schedule.transfers.back(), device_node, -1, 0}, {&id, 1}, {&id, 1});
  };
  const auto download_awaited = [&] {
    for (const ir::ValueId id : std::exchange(awaited, {}))
      transfer("download", Place::to_host, id);
  };

  for (const ScheduledStep& step : steps) {
    const std::span inputs(ids.data() + step.first_operand, ids.data() + step.first_output);
    const std::span outputs(ids.data() + step.first_output, ids.data() + step.end_operand);
    if (step.wiring->place == Place::host) {
      download_awaited();
    } else {
      device_node = step.node;
      for (const ir::ValueId id : inputs) {
        const ir::ValueId owner = wiring.owner(id);
        if (!is_on_device[owner]) transfer("upload", Place::to_device, owner);
        is_on_device[owner] = true;
      }
      for (const ir::ValueId id : outputs) {
        // A device's step writes all of a value, though perhaps through a view.
        const ir::ValueId owner = wiring.owner(id);
        is_on_device[owner] = true;
        if (is_needed_on_host[owner]) awaited.push_back(owner);
      }
    }
    wiring.add(step, inputs, outputs);
  }
  download_awaited();
}

void plan_device_memory(const Wiring& wiring) {
  Schedule& schedule = wiring.schedule;
  // The first blocks are the steps' scratch.
  std::vector<Block> blocks;
  for (int index = 0; index < std::ssize(schedule.steps); ++index) {
    const backends::Step& step = *schedule.steps[index].wiring;
    blocks.push_back({step.place == Place::device ? step.scratch_bytes : 0, index, index});
  }
  std::vector<std::size_t> block_of(wiring.value_count());  // by owner; 0 for none yet
  for_device_operands(schedule, [&](int step, std::size_t, ir::ValueId id) {
    const ir::ValueId owner = wiring.owner(id);
    if (block_of[owner] == 0) {
      block_of[owner] = blocks.size();
      blocks.push_back({wiring.bytes(owner), step, step});
    }
    blocks[block_of[owner]].last = step;
  });

  const ArenaLayout arena = lay_out_arena(blocks);
  schedule.device->check_room(arena.bytes);
  schedule.device_arena_bytes = arena.bytes;
  schedule.device_scratch.assign(arena.offsets.begin(),
                                 arena.offsets.begin() + std::ssize(schedule.steps));
  schedule.device_offsets.resize(schedule.operands.size());
  for_device_operands(schedule, [&](int, std::size_t operand, ir::ValueId id) {
    schedule.device_offsets[operand] =
        arena.offsets[block_of[wiring.owner(id)]] + wiring.byte_offset(id).value();
  });
}

}  // namespace junco::plan
