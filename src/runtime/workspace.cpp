#include "runtime/workspace.hpp"

#include <algorithm>
#include <atomic>
#include <cstring>
#include <optional>

#include "core/budget.hpp"
#include "core/check.hpp"
#include "core/fork.hpp"
#include "core/pages.hpp"
#include "core/poison.hpp"
#include "core/thread_pool.hpp"
#include "kernels/simd/control.hpp"

namespace junco::runtime {
namespace {

/// Never destroyed, since a session may still run while the process exits. A child of `fork` has
/// none of its parent's workers, and so makes a pool of its own.
ThreadPool& shared_pool() {
  struct Owned {
    ThreadPool pool{{[] { kernels::enter_float_mode(); }, kernels::pause}};
    int process = fork_generation();
    Owned* parents;
  };
  static std::atomic<Owned*> latest = nullptr;
  Owned* seen = latest.load(std::memory_order_acquire);
  if (seen != nullptr && seen->process == fork_generation()) return seen->pool;
  std::unique_ptr<Owned> made(new Owned{.parents = seen});
  return latest.compare_exchange_strong(seen, made.get()) ? made.release()->pool : seen->pool;
}

void run_step(const BoundStep& bound, void* const* addresses, std::byte* arena, Team& team) {
  const backends::Step& step = bound.step;
  void* const* inputs = addresses + bound.first_operand;
  void* const* outputs = inputs + step.inputs.size();
  const Budget* budget = Budget::current();
  std::byte* scratch = arena + bound.scratch_offset;
  const auto run_task = [&step, inputs, outputs, scratch, stride = bound.scratch_stride](
                            std::int64_t task, int thread) {
    std::optional<kernels::SubnormalGuard> flushing;
    if (step.is_product()) flushing.emplace(kernels::Subnormals::flushed);
    step.run({task, inputs, outputs, scratch + stride * thread});
  };
  with_context([&] { return step.source; },
               [&] {
                 if (budget != nullptr) budget->check_time();
                 if (step.is_parallel) return team.for_each(step.tasks, run_task);
                 for (std::int64_t task = 0; task < step.tasks; ++task) run_task(task, 0);
               });
}

/// For a scope, lets AddressSanitizer see only a step's own parts of the arena.
class Exposure {
 public:
  Exposure(const Schedule& schedule, const BoundStep& bound, std::byte* arena)
      : schedule_(schedule), bound_(bound), arena_(arena) {
    set(false);
  }
  Exposure(const Exposure&) = delete;
  Exposure& operator=(const Exposure&) = delete;
  ~Exposure() { set(true); }

 private:
  void set(bool is_poisoned) const {
    const backends::Step& step = bound_.step;
    for (std::size_t i = 0; i < step.inputs.size() + step.outputs.size(); ++i) {
      const Location& at = schedule_.operands[bound_.first_operand + i];
      if (at.space != Location::Space::arena) continue;
      set_poisoned(arena_ + at.offset, schedule_.types[bound_.first_operand + i].bytes(),
                   is_poisoned);
    }
    for (int thread = 0; thread < (step.is_parallel ? schedule_.threads : 1); ++thread) {
      set_poisoned(arena_ + bound_.scratch_offset + bound_.scratch_stride * thread,
                   step.scratch_bytes, is_poisoned);
    }
  }

  const Schedule& schedule_;
  const BoundStep& bound_;
  std::byte* arena_;
};

}  // namespace

void Workspace::reserve(std::size_t bytes) {
  if (bytes <= arena_bytes_) return;
  arena_.reset();  // first, so that the two are never resident together
  arena_bytes_ = 0;
  arena_ = allocate_resident(bytes);
  arena_bytes_ = bytes;
}

void Workspace::place_inputs(const Schedule& schedule, ops::Tensors inputs, ops::Tensors outputs) {
  inputs_.resize(inputs.size());
  for (std::size_t i = 0; i < inputs.size(); ++i) inputs_[i] = inputs[i].data();

  endangered_.clear();
  std::size_t bytes = schedule.arena_bytes;
  const bool may_overlap = overlaps_.may_overlap(inputs, outputs);
  for (std::size_t i = 0; may_overlap && i < inputs.size(); ++i) {
    for (std::size_t output = 0; output < outputs.size() && inputs[i].bytes() > 0; ++output) {
      if (outputs[output].data() == inputs_[i] &&
          !can_run_in_place(schedule, output, inputs_[i], inputs_)) {
        endangered_.push_back(i);
        bytes += aligned_size(inputs[i].bytes());
      }
    }
  }
  reserve(bytes);
  set_poisoned(arena_.get(), arena_bytes_, false);

  std::byte* spare = arena_.get() + schedule.arena_bytes;
  for (const std::size_t i : endangered_) {
    inputs_[i] = std::memcpy(spare, inputs_[i], inputs[i].bytes());
    spare += aligned_size(inputs[i].bytes());
  }
}

void Workspace::resolve_addresses(const Schedule& schedule, ops::Tensors outputs) {
  const auto start_of = [&](const Location& at) -> const void* {
    switch (at.space) {
      case Location::Space::arena: return arena_.get();
      case Location::Space::input: return inputs_[at.index];
      case Location::Space::output: return outputs[at.index].data();
      case Location::Space::constant: return schedule.constants[at.index].data();
      case Location::Space::device:
      case Location::Space::nowhere: break;
    }
    return nullptr;
  };
  addresses_.resize(schedule.operands.size());
  for (std::size_t i = 0; i < addresses_.size(); ++i) {
    const Location& at = schedule.operands[i];
    addresses_[i] = static_cast<std::byte*>(const_cast<void*>(start_of(at))) + at.offset;
  }
}

TeamTrial& Workspace::trial_for(const Schedule& schedule) {
  for (auto& [known, trial] : trials_) {
    if (known == &schedule) return trial;
  }
  auto& oldest = trials_[next_trial_++ % trials_.size()];
  oldest = {&schedule, {}};
  return oldest.second;
}

void Workspace::run(const Schedule& schedule, ops::Tensors inputs, ops::Tensors outputs,
                    Span* times) {
  place_inputs(schedule, inputs, outputs);
  resolve_addresses(schedule, outputs);
  if (schedule.threads == 1 || times != nullptr)
    return run_steps(schedule, schedule.threads, times);

  TeamTrial& trial = trial_for(schedule);
  const auto now = [is_timed = trial.is_timed()] { return is_timed ? Time::clock::now() : Time(); };
  const Time start = now();
  run_steps(schedule, trial.uses_workers() ? schedule.threads : 1, nullptr);
  trial.finish_run(std::chrono::duration<double>(now() - start).count());
}

void Workspace::watch(const Schedule& schedule, ops::Tensors inputs, ops::Tensors outputs,
                      const AfterStep& after_step) {
  place_inputs(schedule, inputs, outputs);
  resolve_addresses(schedule, outputs);
  Team team(shared_pool(), schedule.threads);
  std::optional<DeviceRun> device;
  if (schedule.device != nullptr) device.emplace(schedule, queue_, false);
  for (std::size_t i = 0; i < schedule.steps.size(); ++i) {
    const BoundStep& bound = schedule.steps[i];
    const auto first = addresses_.begin() + std::ssize(bound.step.inputs) +
                       static_cast<std::ptrdiff_t>(bound.first_operand);
    std::vector<void*> results(first, first + std::ssize(bound.step.outputs));
    std::vector<Buffer> copies;
    if (!device || bound.step.place == backends::Place::host) {
      run_step(bound, addresses_.data(), arena_.get(), team);
    } else {
      device->enqueue(bound, addresses_.data(), nullptr);
      device->wait();
      if (bound.step.writes_device()) copies = device->fetch_results(bound);
      std::ranges::transform(copies, results.begin(), &Buffer::get);
    }
    after_step(i, results.data());
  }
}

void Workspace::run_steps(const Schedule& schedule, int threads, Span* times) {
  Team team(shared_pool(), threads);
  std::optional<DeviceRun> device;
  if (schedule.device != nullptr) device.emplace(schedule, queue_, times != nullptr);
  // A device reads and writes the arena after its step has returned.
  if (!device) set_poisoned(arena_.get(), schedule.arena_bytes, true);
  for (const BoundStep& bound : schedule.steps) {
    Span* time = times != nullptr ? times++ : nullptr;
    if (device) {
      if (bound.step.place != backends::Place::host) {
        device->enqueue(bound, addresses_.data(), time);
        continue;
      }
      device->wait();
    }
    std::optional<Exposure> exposure;
    if (poisons_memory && !device) exposure.emplace(schedule, bound, arena_.get());
    if (time != nullptr) time->start = Time::clock::now();
    run_step(bound, addresses_.data(), arena_.get(), team);
    if (time != nullptr) time->end = Time::clock::now();
  }
  if (device) device->wait();
}

}  // namespace junco::runtime
