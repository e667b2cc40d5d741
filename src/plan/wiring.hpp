#pragma once

#include <span>
#include <vector>

#include "graph/view.hpp"
#include "plan/schedule.hpp"

namespace junco::plan {

/// A schedule that is being made. Its ids cover the program's values and the routines' own.
struct Wiring {
  const Program& program;
  ir::SymbolValues symbols;
  Schedule& schedule;

  std::size_t value_count() const {
    return program.graph.values.size() + schedule.own_values.size();
  }
  /// Null for a value of the program's.
  const OwnValue* own(ir::ValueId id) const;
  const ir::Value& value(ir::ValueId id) const;
  ir::View home(ir::ValueId id) const {
    return own(id) ? ir::View{id} : ir::home_of(program.graph, id);
  }
  ir::ValueId owner(ir::ValueId id) const { return home(id).buffer; }
  /// From the start of its owner.
  ir::Dim byte_offset(ir::ValueId id) const;
  std::size_t bytes(ir::ValueId id) const { return ir::type_at(value(id), symbols).bytes(); }

  std::span<const ir::ValueId> inputs(const ScheduledStep& step) const {
    return {schedule.ids.data() + step.first_operand, schedule.ids.data() + step.first_output};
  }
  std::span<const ir::ValueId> outputs(const ScheduledStep& step) const {
    return {schedule.ids.data() + step.first_output, schedule.ids.data() + step.end_operand};
  }
  /// Appends a step, with these operands.
  void add(ScheduledStep step, std::span<const ir::ValueId> in,
           std::span<const ir::ValueId> out) const;
};

/// Lists each node's steps, with that node's operands in place of those of its unit's.
void add_steps(const Wiring& wiring);

/// Uploads each value before the first step that needs it on the device, and downloads those that
/// the host needs when the device's turn ends.
void add_transfers(const Wiring& wiring);

/// Gives every operand on the host its place, and lays out the arena.
void plan_host_memory(const Wiring& wiring);

/// Likewise on the device. Throws DeviceFailure if the device has no room.
void plan_device_memory(const Wiring& wiring);

}  // namespace junco::plan
