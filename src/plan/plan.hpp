#pragma once

#include <memory>
#include <string>
#include <vector>

#include "plan/schedule.hpp"

namespace junco::plan {

/// A program, bound for one value of each of its key symbols. Immutable, so sessions share it.
struct Plan {
  struct BoundUnit {
    std::shared_ptr<const Routine> routine;
    /// Null unless the routine was lowered for other shapes, and its last step has been bound anew.
    std::shared_ptr<const backends::Step> last_step = {};
  };

  std::shared_ptr<const Program> program;
  std::vector<std::int64_t> symbols;  ///< as they were in the run that it was bound for
  std::string key;
  std::int64_t serial = next_serial();
  std::vector<BoundUnit> units = {};
  std::shared_ptr<const Schedule> schedule = {};
  /// What each of the schedule's steps does.
  std::vector<const backends::Step*> steps = {};
  // Of the schedule's blocks.
  std::vector<std::size_t> sizes = {};
  std::vector<std::size_t> offsets = {};
  std::vector<const void*> constants = {};
  std::vector<TensorType> outputs = {};
  std::size_t arena_bytes = 0;
  int threads = 1;  ///< 1 unless some step is parallel

  /// Whether it is the plan for these symbols of its program.
  bool serves(ir::SymbolValues other) const;
};

/// Writes what tells a plan from all others. Reuses the string's memory.
void write_plan_key(const Program& program, ir::SymbolValues symbols, std::string& key);

/// Lowers a program that has just been compiled, and packs its weights. One thread at a time may
/// call it for a model. May throw DeviceFailure.
std::shared_ptr<const Plan> bind_first(std::unique_ptr<Program> program, ir::SymbolValues symbols);

/// Binds the program of `base` for other symbols that it has accepted. Only the units that depend
/// on a symbol which differs are lowered again. Null if these shapes need another program after
/// all, because a backend declines them or they are too large.
std::shared_ptr<const Plan> bind_again(const Plan& base, ir::SymbolValues symbols);

}  // namespace junco::plan
