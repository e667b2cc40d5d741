#include "runtime/workspace.hpp"

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <new>
#include <optional>

#include "core/budget.hpp"
#include "core/check.hpp"
#include "core/pages.hpp"
#include "core/poison.hpp"
#include "kernels/simd/control.hpp"
#include "plan/describe.hpp"
#include "runtime/workers.hpp"

namespace junco::runtime {
namespace {

using plan::Location;
using plan::Plan;

/// For an error's message. A plug-in's step may hold a whole model.
std::string short_source_of(const Plan& plan, std::size_t step) {
  constexpr std::size_t enough_letters = 400;
  const std::string nodes = plan::source_of(plan, step);
  const std::size_t end = nodes.find(", ", enough_letters);
  return end == std::string::npos ? nodes : nodes.substr(0, end) + " and more";
}

void run_step(const Plan& plan, std::size_t index, void* const* addresses, std::byte* arena,
              Crew& crew) {
  const backends::Step& step = *plan.steps[index];
  const plan::ScheduledStep& scheduled = plan.schedule->steps[index];
  for (std::uint32_t line = scheduled.first_line; line < scheduled.end_line; ++line) {
    __builtin_prefetch(plan.schedule->table_lines[line]);
  }
  void* const* inputs = addresses + scheduled.first_operand;
  void* const* outputs = addresses + scheduled.first_output;
  const Budget* budget = Budget::current();
  std::byte* scratch = arena + plan.offsets[index];
  const auto run_task = [&step, inputs, outputs, scratch,
                         stride = aligned_size(step.scratch_bytes)](std::int64_t task, int thread) {
    std::optional<kernels::SubnormalGuard> flushing;
    if (step.is_product()) flushing.emplace(kernels::Subnormals::flushed);
    step.run({task, inputs, outputs, scratch + stride * thread});
  };
  with_context([&] { return short_source_of(plan, index); },
               [&] {
                 if (budget != nullptr) budget->check_time();
                 if (step.is_parallel) return crew.for_each(step.tasks, run_task);
                 for (std::int64_t task = 0; task < step.tasks; ++task) run_task(task, 0);
               });
}

/// For a scope, lets AddressSanitizer see only a step's own parts of the arena.
class Exposure {
 public:
  Exposure(const Plan& plan, std::size_t step, std::byte* arena)
      : plan_(plan), step_(step), arena_(arena) {
    set(false);
  }
  Exposure(const Exposure&) = delete;
  Exposure& operator=(const Exposure&) = delete;
  ~Exposure() { set(true); }

 private:
  void set(bool is_poisoned) const {
    const plan::ScheduledStep& scheduled = plan_.schedule->steps[step_];
    for (std::size_t i = scheduled.first_operand; i < scheduled.end_operand; ++i) {
      const Location& at = plan_.schedule->operands[i];
      if (at.space != Location::Space::arena) continue;
      // A view may lie anywhere in its block.
      const ir::ValueId id = plan_.schedule->ids[i];
      const std::vector<ir::Value>& values = plan_.program->graph.values;
      const bool is_view = id < std::ssize(values) && values[id].view;
      const std::size_t block = plan_.sizes[at.index];
      set_poisoned(arena_ + plan_.offsets[at.index],
                   is_view ? block - std::min(block, plan::guard_bytes)
                           : plan::operand_type(plan_, i).bytes(),
                   is_poisoned);
    }
    const backends::Step& step = *plan_.steps[step_];
    for (int thread = 0; thread < (step.is_parallel ? plan_.threads : 1); ++thread) {
      set_poisoned(arena_ + plan_.offsets[step_] + aligned_size(step.scratch_bytes) * thread,
                   step.scratch_bytes, is_poisoned);
    }
  }

  const Plan& plan_;
  std::size_t step_;
  std::byte* arena_;
};

/// Memory of the program's own, which goes back to it with no part poisoned.
Buffer allocate_from(const Allocator& allocator, std::size_t bytes) {
  Charge charge(bytes);
  const std::shared_ptr<void> memory = allocator(bytes, buffer_alignment);
  if (!memory) throw std::bad_alloc();
  check(reinterpret_cast<std::uintptr_t>(memory.get()) % buffer_alignment == 0,
        "the allocator's memory is not aligned to {} bytes", buffer_alignment);
  const auto give_back = [owner = memory, bytes](const void*) {
    set_poisoned(owner.get(), bytes, false);
  };
  return {static_cast<std::byte*>(memory.get()), {std::move(charge), {memory.get(), give_back}}};
}

}  // namespace

void Workspace::reserve(std::size_t bytes) {
  if (bytes <= arena_bytes_) return;
  // An arena that has had to grow is likely to grow again, as it does with each token of a decoder.
  constexpr std::size_t most_spare_bytes = 1 << 20;
  std::size_t spare = arena_bytes_ > 0 ? std::min(bytes / 4, most_spare_bytes) : 0;
  kept_plan_ = 0;
  arena_.reset();  // first, so that the two are never resident together
  arena_bytes_ = 0;
  const Budget* budget = Budget::current();
  const MemoryAccount* account = budget != nullptr ? budget->account() : nullptr;
  if (account != nullptr && !account->is_default) spare = 0;
  arena_ = allocator_ ? allocate_from(allocator_, bytes + spare) : allocate_resident(bytes + spare);
  arena_bytes_ = bytes + spare;
}

void Workspace::place_inputs(const Plan& plan, ops::Tensors inputs, ops::Tensors outputs) {
  inputs_.resize(inputs.size());
  for (std::size_t i = 0; i < inputs.size(); ++i) inputs_[i] = inputs[i].data();

  aliased_inputs_.clear();
  std::size_t bytes = plan.arena_bytes;
  const bool may_overlap = overlaps_.may_overlap(inputs, outputs);
  for (std::size_t i = 0; may_overlap && i < inputs.size(); ++i) {
    for (std::size_t output = 0; output < outputs.size() && inputs[i].bytes() > 0; ++output) {
      if (outputs[output].data() == inputs_[i] &&
          !plan::can_run_in_place(*plan.schedule, output, i)) {
        aliased_inputs_.push_back(i);
        bytes += aligned_size(inputs[i].bytes());
      }
    }
  }
  reserve(bytes);
  set_poisoned(arena_.get(), arena_bytes_, false);

  std::byte* spare = arena_.get() + plan.arena_bytes;
  for (const std::size_t i : aliased_inputs_) {
    inputs_[i] = std::memcpy(spare, inputs_[i], inputs[i].bytes());
    spare += aligned_size(inputs[i].bytes());
  }
}

std::byte* Workspace::start_of(const Plan& plan, const Location& at, ops::Tensors outputs) const {
  const auto writable = [](const void* data) {
    return static_cast<std::byte*>(const_cast<void*>(data));
  };
  switch (at.space) {
    case Location::Space::arena: return arena_.get() + plan.offsets[at.index];
    case Location::Space::input: return writable(inputs_[at.index]);
    case Location::Space::output: return writable(outputs[at.index].data());
    case Location::Space::constant: return writable(plan.constants[at.index]);
    case Location::Space::device:
    case Location::Space::nowhere: break;
  }
  return nullptr;
}

void Workspace::resolve_addresses(const Binding& binding, ops::Tensors outputs) {
  const Plan& plan = *binding.plan;
  const plan::Schedule& schedule = *plan.schedule;
  addresses_.resize(schedule.operands.size());
  for (std::size_t i = 0; i < addresses_.size(); ++i) {
    const Location& at = schedule.operands[i];
    addresses_[i] = start_of(plan, at, outputs) + at.offset;
  }
  for (const auto& [operand, bytes] : schedule.open_offsets) {
    addresses_[operand] = static_cast<std::byte*>(addresses_[operand]) + bytes.at(binding.symbols);
  }
  for (const auto& [id, block] : schedule.bound_values) {
    const ir::Value& value = plan.program->graph.values[id];
    ir::write_elements(value.symbolic->elements, binding.symbols, value.type.dtype,
                       arena_.get() + plan.offsets[block]);
  }
}

TeamTrial& Workspace::trial_for(const Plan& plan) {
  for (auto& [known, trial] : trials_) {
    if (known == &plan) return trial;
  }
  auto& oldest = trials_[next_trial_++ % trials_.size()];
  oldest = {&plan, {}};
  return oldest.second;
}

void Workspace::run(const Binding& binding, ops::Tensors inputs, ops::Tensors outputs,
                    Span* times) {
  const Plan& plan = *binding.plan;
  place_inputs(plan, inputs, outputs);
  resolve_addresses(binding, outputs);
  if (plan.threads == 1 || times != nullptr) return run_steps(binding, plan.threads, times);

  TeamTrial& trial = trial_for(plan);
  const auto now = [is_timed = trial.is_timed()] { return is_timed ? Time::clock::now() : Time(); };
  const Time start = now();
  run_steps(binding, trial.uses_workers() ? plan.threads : 1, nullptr);
  trial.finish_run(std::chrono::duration<double>(now() - start).count());
}

void Workspace::watch(const Binding& binding, ops::Tensors inputs, ops::Tensors outputs,
                      const AfterStep& after_step) {
  const Plan& plan = *binding.plan;
  place_inputs(plan, inputs, outputs);
  resolve_addresses(binding, outputs);
  kept_plan_ = 0;
  Crew crew(plan.threads);
  std::optional<DeviceRun> device;
  if (plan.schedule->device != nullptr) device.emplace(plan, queue_, false);
  for (std::size_t i = 0; i < plan.steps.size(); ++i) {
    const plan::ScheduledStep& step = plan.schedule->steps[i];
    std::vector<void*> results;
    for (std::size_t operand = step.first_output; operand < step.end_operand; ++operand) {
      results.push_back(start_of(plan, plan.schedule->operands[operand], outputs));
    }
    std::vector<Buffer> copies;
    if (!device || step.wiring->place == backends::Place::host) {
      run_step(plan, i, addresses_.data(), arena_.get(), crew);
    } else {
      device->enqueue(i, addresses_.data(), nullptr);
      device->wait();
      if (step.wiring->writes_device()) copies = device->fetch_results(i);
      std::ranges::transform(copies, results.begin(), &Buffer::get);
    }
    after_step(i, results.data());
  }
}

void Workspace::run_steps(const Binding& binding, int threads, Span* times) {
  const Plan& plan = *binding.plan;
  const bool skips_invariants =
      std::exchange(kept_plan_, 0) == plan.serial && kept_symbols_ == binding.symbols;
  Crew crew(threads);
  std::optional<DeviceRun> device;
  if (plan.schedule->device != nullptr) device.emplace(plan, queue_, times != nullptr);
  // A device reads and writes the arena after its step has returned.
  if (!device) set_poisoned(arena_.get(), plan.arena_bytes, true);
  for (std::size_t i = 0; i < plan.steps.size(); ++i) {
    Span* time = times != nullptr ? times + i : nullptr;
    if (device) {
      if (plan.steps[i]->place != backends::Place::host) {
        device->enqueue(i, addresses_.data(), time);
        continue;
      }
      device->wait();
    }
    std::optional<Exposure> exposure;
    if (poisons_memory && !device) exposure.emplace(plan, i, arena_.get());
    if (time != nullptr) time->start = Time::clock::now();
    if (!skips_invariants || !plan.schedule->steps[i].is_invariant) {
      run_step(plan, i, addresses_.data(), arena_.get(), crew);
    }
    if (time != nullptr) time->end = Time::clock::now();
  }
  if (device) device->wait();
  kept_symbols_ = binding.symbols;
  kept_plan_ = plan.serial;
}

}  // namespace junco::runtime
