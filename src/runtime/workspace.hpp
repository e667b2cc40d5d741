#pragma once

#include <array>
#include <chrono>
#include <cstddef>
#include <functional>
#include <vector>

#include "core/buffer.hpp"
#include "junco/session.hpp"
#include "ops/operand.hpp"
#include "runtime/binding.hpp"
#include "runtime/device_run.hpp"
#include "runtime/overlaps.hpp"
#include "runtime/team_trial.hpp"

namespace junco::runtime {

using Time = std::chrono::steady_clock::time_point;
using backends::Span;

/// Is given a step's index, and the addresses of the values that hold its results.
using AfterStep = std::function<void(std::size_t step, void* const* results)>;

/// The memory in which one thread runs plans. It grows to the largest that it has run.
class Workspace {
 public:
  /// The tensors have the types that the binding is for. An output overlaps no input, or is
  /// exactly the same memory. If there are `times`, they become those of the steps.
  void run(const Binding& binding, ops::Tensors inputs, ops::Tensors outputs,
           Span* times = nullptr);

  /// Likewise, with a call after each step.
  void watch(const Binding& binding, ops::Tensors inputs, ops::Tensors outputs,
             const AfterStep& after_step);

  /// For later arenas.
  void set_allocator(const Allocator& allocator) { allocator_ = allocator; }
  std::size_t arena_bytes() const { return arena_bytes_; }

 private:
  void reserve(std::size_t bytes);
  /// Sizes the arena, and copies into it each input that an output would overwrite too early.
  void place_inputs(const plan::Plan& plan, ops::Tensors inputs, ops::Tensors outputs);
  void resolve_addresses(const Binding& binding, ops::Tensors outputs);
  std::byte* start_of(const plan::Plan& plan, const plan::Location& at, ops::Tensors outputs) const;
  void run_steps(const Binding& binding, int threads, Span* times);
  TeamTrial& trial_for(const plan::Plan& plan);

  OpenQueue queue_;
  OverlapFilter overlaps_;
  Allocator allocator_;
  Buffer arena_;
  std::size_t arena_bytes_ = 0;
  // Those of the last run if it ended well, whose invariant steps have left their results in the
  // arena.
  std::int64_t kept_plan_ = 0;
  std::vector<std::int64_t> kept_symbols_;
  std::vector<const void*> inputs_;
  std::vector<std::size_t> aliased_inputs_;  // positions among the inputs
  std::vector<void*> addresses_;             // one for each of the schedule's operands
  // Of the latest plans. One that gets a freed one's address only inherits its choice.
  std::array<std::pair<const plan::Plan*, TeamTrial>, 8> trials_{};
  std::size_t next_trial_ = 0;
};

}  // namespace junco::runtime
