#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "backends/device.hpp"
#include "backends/step.hpp"
#include "graph/ir.hpp"

namespace junco::runtime {

/// Where a tensor's bytes are during a run.
struct Location {
  enum class Space : std::uint8_t { nowhere, arena, input, output, constant, device };

  Space space = Space::nowhere;
  std::size_t index = 0;  ///< among the inputs, the outputs or the constants
  std::size_t offset = 0;
};

struct BoundStep {
  backends::Step step;
  std::size_t first_operand;  ///< in `Schedule::operands`: its inputs, then its outputs
  std::size_t scratch_offset = 0;
  std::size_t scratch_stride = 0;  ///< between two threads' scratch
};

/// Steps in their order, with a place for everything that they read and write.
struct Schedule {
  std::vector<BoundStep> steps;
  std::vector<Location> operands;
  std::vector<TensorType> types;  ///< of the operands
  std::vector<Tensor> constants;
  std::size_t arena_bytes = 0;
  std::size_t live_bytes = 0;  ///< the most of the arena that one step needs
  int threads = 1;             ///< 1 unless some step is parallel

  backends::Device* device = nullptr;  ///< null unless some step is on one
  std::size_t device_arena_bytes = 0;
  std::vector<std::size_t> device_offsets;  ///< of the operands, where those are on the device
};

/// Plans the memory of a graph's steps. Results go straight into the caller's outputs; a step is
/// added to copy an output that is also an input, a constant or another output.
Schedule bind_memory(const ir::Graph& graph, std::vector<backends::Step> steps, int threads);

/// Whether the results are still right when the caller's output is the same memory as each input
/// for which `inputs` has that output's address.
bool can_run_in_place(const Schedule& schedule, std::size_t output, const void* address,
                      std::span<const void* const> inputs);

}  // namespace junco::runtime
