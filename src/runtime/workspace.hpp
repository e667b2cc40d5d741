#pragma once

#include <array>
#include <chrono>
#include <cstddef>
#include <functional>
#include <vector>

#include "core/buffer.hpp"
#include "ops/operand.hpp"
#include "runtime/device_run.hpp"
#include "runtime/overlaps.hpp"
#include "runtime/schedule.hpp"
#include "runtime/team_trial.hpp"

namespace junco::runtime {

using Time = std::chrono::steady_clock::time_point;
using backends::Span;

/// Is given a step's index, and the addresses of its results.
using AfterStep = std::function<void(std::size_t step, void* const* results)>;

/// The memory in which one thread runs schedules. It grows to the largest that it has run.
class Workspace {
 public:
  /// The tensors have the types that the schedule was made for. An output overlaps no input, or is
  /// exactly the same memory. If there are `times`, they become those of the steps.
  void run(const Schedule& schedule, ops::Tensors inputs, ops::Tensors outputs,
           Span* times = nullptr);

  /// Likewise, with a call after each step.
  void watch(const Schedule& schedule, ops::Tensors inputs, ops::Tensors outputs,
             const AfterStep& after_step);

  std::size_t arena_bytes() const { return arena_bytes_; }

 private:
  void reserve(std::size_t bytes);
  /// Sizes the arena, and copies into it each input that an output would overwrite too early.
  void place_inputs(const Schedule& schedule, ops::Tensors inputs, ops::Tensors outputs);
  void resolve_addresses(const Schedule& schedule, ops::Tensors outputs);
  void run_steps(const Schedule& schedule, int threads, Span* times);
  TeamTrial& trial_for(const Schedule& schedule);

  OpenQueue queue_;
  OverlapFilter overlaps_;
  Buffer arena_;
  std::size_t arena_bytes_ = 0;
  std::vector<const void*> inputs_;
  std::vector<std::size_t> endangered_;  // positions among the inputs
  std::vector<void*> addresses_;         // one for each of `Schedule::operands`
  // Of the latest schedules. One that gets a freed one's address only inherits its choice.
  std::array<std::pair<const Schedule*, TeamTrial>, 8> trials_{};
  std::size_t next_trial_ = 0;
};

}  // namespace junco::runtime
