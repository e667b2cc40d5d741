#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <memory>
#include <span>
#include <vector>

#include "backends/device.hpp"
#include "backends/step.hpp"
#include "plan/arena.hpp"
#include "plan/program.hpp"

namespace junco::plan {

/// What a unit has been lowered to.
struct Routine {
  std::vector<backends::Step> steps;
  /// The temporaries and constants that it added, whose ids follow those of the program's values.
  std::vector<ir::Value> values;
};

using Routines = std::vector<std::shared_ptr<const Routine>>;  ///< by unit

/// Whether they have the same steps on the same operands, so that one schedule serves both.
bool have_same_wiring(const Routine& a, const Routine& b);

/// Where a tensor's bytes are during a run.
struct Location {
  enum class Space : std::uint8_t { nowhere, arena, input, output, constant, device };

  Space space = Space::nowhere;
  std::uint32_t index = 0;  ///< among the blocks, the inputs, the outputs or the constants
  std::size_t offset = 0;
};

struct ScheduledStep {
  const backends::Step* wiring;  ///< as it was when the schedule was made
  int node;
  int unit;  ///< -1 for a transfer, whose node is one that it serves
  int part;  ///< among the routine's steps
  /// It depends on nothing but constants and symbols, as a mask or a grid of anchors does. What
  /// other steps read of its results stays in the arena, so a run with the same symbols can skip
  /// it.
  bool is_invariant = false;
  /// In `Schedule::operands`: its inputs, and then its outputs.
  std::uint32_t first_operand = 0;
  std::uint32_t first_output = 0;
  std::uint32_t end_operand = 0;
  /// In `Schedule::table_lines`, those that are fetched before it runs.
  std::uint32_t first_line = 0;
  std::uint32_t end_line = 0;
};

/// One of a routine's own values.
struct OwnValue {
  int unit;
  int index;
};

/// A program's steps in their order, with a place for everything that they read and write. It holds
/// no size, so it serves every plan whose routines are wired alike.
struct Schedule {
  Routines routines;
  std::deque<backends::Step> transfers;
  std::vector<ScheduledStep> steps;
  std::vector<Location> operands;
  /// The operands' ids. Those past the program's values count in `own_values`.
  std::vector<ir::ValueId> ids;
  std::vector<OwnValue> own_values;

  /// The part of an operand's offset that each run works out, in bytes.
  struct OpenOffset {
    std::uint32_t operand;
    ir::Dim bytes;
  };
  std::vector<OpenOffset> open_offsets;
  /// A value whose elements each run works out from the symbols, before the first step.
  struct BoundValue {
    ir::ValueId id;
    std::uint32_t block;
  };
  std::vector<BoundValue> bound_values;

  /// The program's constants, and the addresses of all. Those that are routines' own are null.
  std::vector<Tensor> constants;
  std::vector<const void*> constant_addresses;
  std::vector<std::pair<std::uint32_t, OwnValue>> own_constants;

  /// The first blocks are the steps' scratch. Each other has a size of the program's, or is a
  /// routine's temporary: -1 stands for the first of `own_values`, and so on.
  std::vector<Block> blocks;
  std::vector<int> block_sizes;
  std::vector<Stacking> stackings;

  /// For each output, whether a step writes it while a node may still refuse its operands' values,
  /// such as an index.
  std::vector<bool> is_early_output;
  /// The last step that reads each input, or -1, and the first that writes each output.
  std::vector<int> last_reads;
  std::vector<int> first_writes;

  /// A decoder's weights push all else out of the caches between two runs. Each step would then
  /// wait for one of its tables after another, so these cache lines are fetched a step ahead. Empty
  /// if the weights are few.
  std::vector<const void*> table_lines;

  backends::Device* device = nullptr;  ///< null unless some step is on one
  std::size_t device_arena_bytes = 0;
  std::vector<std::size_t> device_offsets;  ///< of the operands, where those are on the device
  std::vector<std::size_t> device_scratch;  ///< by step
};

/// Lays out the memory for the sizes that these routines and symbols give. Results go straight into
/// the caller's outputs, and a step may overwrite an input that it is the last to read.
std::shared_ptr<const Schedule> make_schedule(const Program& program, Routines routines,
                                              ir::SymbolValues symbols);

/// The arena that a step needs for its scratch.
inline std::size_t scratch_of(const backends::Step& step, int threads) {
  if (step.place != backends::Place::host) return 0;
  return aligned_size(step.scratch_bytes) * (step.is_parallel ? threads : 1);
}

/// Whether the results are still right when the caller's output is the same memory as the input.
bool can_run_in_place(const Schedule& schedule, std::size_t output, std::size_t input);

}  // namespace junco::plan
