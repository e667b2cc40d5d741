#include "runtime/workspace.hpp"

#include "core/check.hpp"
#include "core/thread_pool.hpp"
#include "kernels/simd/control.hpp"

namespace junco::runtime {
namespace {

/// Never destroyed, since a session may still run while the process exits.
ThreadPool& shared_pool() {
  static auto* pool = new ThreadPool({[] { kernels::enter_float_mode(); }, kernels::pause});
  return *pool;
}

void run_step(const BoundStep& bound, void* const* addresses, std::byte* arena, Team& team) {
  const backends::Step& step = bound.step;
  void* const* inputs = addresses + bound.first_operand;
  void* const* outputs = inputs + step.inputs.size();
  std::byte* scratch = arena + bound.scratch_offset;
  const auto run_task = [&step, inputs, outputs, scratch, stride = bound.scratch_stride](
                            std::int64_t task, int thread) {
    step.run({task, inputs, outputs, scratch + stride * thread});
  };
  if (step.is_parallel) {
    team.for_each(step.tasks, run_task);
  } else {
    for (std::int64_t task = 0; task < step.tasks; ++task) run_task(task, 0);
  }
}

}  // namespace

void Workspace::resolve_addresses(const Schedule& schedule, ops::Tensors inputs,
                                  ops::Tensors outputs) {
  const auto address_of = [&](const Location& at) -> const void* {
    switch (at.space) {
      case Location::Space::arena: return arena_.get() + at.index;
      case Location::Space::input: return inputs[at.index].data();
      case Location::Space::output: return outputs[at.index].data();
      case Location::Space::constant: return schedule.constants[at.index].data();
      case Location::Space::nowhere: break;
    }
    return nullptr;
  };
  addresses_.resize(schedule.operands.size());
  for (std::size_t i = 0; i < addresses_.size(); ++i) {
    addresses_[i] = const_cast<void*>(address_of(schedule.operands[i]));
  }
}

void Workspace::run(const Schedule& schedule, ops::Tensors inputs, ops::Tensors outputs) {
  if (schedule.arena_bytes > arena_bytes_) {
    arena_ = allocate(schedule.arena_bytes);
    arena_bytes_ = schedule.arena_bytes;
  }
  resolve_addresses(schedule, inputs, outputs);

  Team team(shared_pool(), schedule.threads);
  for (const BoundStep& bound : schedule.steps) {
    with_context([&] { return bound.step.source; },
                 [&] { run_step(bound, addresses_.data(), arena_.get(), team); });
  }
}

}  // namespace junco::runtime
