#include "arm_compute/src/scheduler.hpp"

#include <algorithm>
#include <mutex>
#include <utility>

#include "arm_compute/core/Validate.h"
#include "common/src/formula.hpp"

namespace arm_compute {
namespace {

using junco::compat::require;

std::atomic<Scheduler::Type> scheduler_type = Scheduler::Type::CPP;
std::mutex custom_scheduler_mutex;
std::shared_ptr<IScheduler> custom_scheduler;

/// Null unless it is the one in use. A run holds it, so the program may replace it meanwhile.
std::shared_ptr<IScheduler> active_custom_scheduler() {
  if (scheduler_type != Scheduler::Type::CUSTOM) return nullptr;
  const std::scoped_lock lock(custom_scheduler_mutex);
  return custom_scheduler;
}

int thread_count_of(const IScheduler& scheduler) {
  return static_cast<int>(
      std::clamp<unsigned int>(scheduler.num_threads(), 1, std::numeric_limits<int>::max()));
}

/// The most parts along X and Y, up to `threads` in all. Of those, the ones most like squares.
std::pair<size_t, size_t> grid_for(size_t width, size_t height, size_t threads) {
  const auto merit = [&](std::pair<size_t, size_t> grid) {
    return std::pair(grid.first * grid.second, std::min(width / grid.first, height / grid.second));
  };
  std::pair<size_t, size_t> best = {1, 1};
  for (size_t across = 1; across <= std::min(width, threads); ++across) {
    const std::pair<size_t, size_t> grid = {across, std::min(height, threads / across)};
    if (merit(grid) > merit(best)) best = grid;
  }
  return best;
}

size_t parts_wanted(const IScheduler::Hints& hints, size_t threads) {
  const bool is_finer =
      hints.strategy() == IScheduler::StrategyHint::DYNAMIC && hints.threshold() > 0 && threads > 1;
  return is_finer ? hints.threshold() : threads;
}

}  // namespace

// NOLINTNEXTLINE(performance-unnecessary-value-param): overriders have this signature
void IScheduler::set_num_threads_with_affinity(unsigned int count, BindFunc) {
  set_num_threads(count);
}

void IScheduler::schedule(ICPPKernel* kernel, const Hints& hints) {
  ARM_COMPUTE_ERROR_ON_UNCONFIGURED_KERNEL(kernel);
  ITensorPack none;
  schedule_common(kernel, hints, kernel->window(), none);
}

size_t IScheduler::adjust_num_of_windows(const Window& window, size_t dimension, size_t wanted,
                                         const ICPPKernel& kernel, const CPUInfo& processor) {
  const size_t iterations = window.num_iterations(dimension);
  size_t parts = std::min(wanted, iterations);
  while (parts > 1 && kernel.get_mws(processor, parts) > iterations / parts) --parts;
  return std::max<size_t>(parts, 1);
}

void IScheduler::schedule_common(ICPPKernel* kernel, const Hints& hints, const Window& window,
                                 ITensorPack& tensors) {
  require(kernel != nullptr, "schedule: the kernel is null");
  const size_t threads = kernel->is_parallelisable() ? thread_count_of(*this) : 1;
  const bool is_grid = hints.split_dimension() == split_dimensions_all;
  const size_t dimension = is_grid ? size_t{Window::DimX} : hints.split_dimension();
  const size_t iterations = window.num_iterations(dimension);
  if (iterations == 0 || (is_grid && window.num_iterations(Window::DimY) == 0)) return;
  const auto [across, down] =
      is_grid ? grid_for(iterations, window.num_iterations(Window::DimY), threads)
              : std::pair(adjust_num_of_windows(window, dimension, parts_wanted(hints, threads),
                                                *kernel, cpu_info()),
                          size_t{1});

  std::vector<Workload> workloads;
  for (size_t i = 0; i < across * down; ++i) {
    Window part = window.split_window(dimension, i % across, across);
    if (is_grid) part = part.split_window(Window::DimY, i / across, down);
    Window locator;
    locator.set(Window::DimX, Window::Dimension(i % across, across));
    locator.set(Window::DimY, Window::Dimension(i / across, down));
    workloads.emplace_back([=, &tensors](const ThreadInfo& thread) {
      if (!tensors.empty()) return kernel->run_op(tensors, part, thread);
      is_grid ? kernel->run_nd(part, thread, locator) : kernel->run(part, thread);
    });
  }
  if (workloads.size() == 1) return workloads[0]({0, 1, &cpu_info()});
  run_workloads(workloads);
}

void SingleThreadScheduler::run_workloads(std::vector<Workload>& workloads) {
  for (const Workload& workload : workloads) workload({0, 1, &cpu_info()});
}

CPPScheduler& CPPScheduler::get() {
  static CPPScheduler scheduler;
  return scheduler;
}

unsigned int CPPScheduler::num_threads() const {
  const unsigned int wanted = wanted_;
  return wanted > 0 ? wanted : num_threads_hint();
}

void CPPScheduler::run_workloads(std::vector<Workload>& workloads) {
  if (workloads.empty()) return;
  const auto threads = static_cast<int>(std::min<size_t>(thread_count_of(*this), workloads.size()));
  junco::parallel_for(std::ssize(workloads), threads, [&](std::int64_t task, int thread) {
    workloads[task]({thread, threads, &CPUInfo::get()});
  });
}

IScheduler& Scheduler::get() {
  static SingleThreadScheduler alone;
  if (const auto custom = active_custom_scheduler()) return *custom;
  if (scheduler_type == Type::ST) return alone;
  return CPPScheduler::get();
}

void Scheduler::set(Type type) {
  require(is_available(type), "Scheduler::set: the program has set no scheduler of its own");
  scheduler_type = type;
}

void Scheduler::set(std::shared_ptr<IScheduler> scheduler) {
  const std::scoped_lock lock(custom_scheduler_mutex);
  scheduler_type = scheduler ? Type::CUSTOM : Type::CPP;
  custom_scheduler.swap(scheduler);  // the former one is destroyed outside the lock
}

Scheduler::Type Scheduler::get_type() { return scheduler_type; }

bool Scheduler::is_available(Type type) {
  const std::scoped_lock lock(custom_scheduler_mutex);
  return type != Type::CUSTOM || custom_scheduler != nullptr;
}

namespace detail {

int scheduled_threads() {
  const auto custom = active_custom_scheduler();
  return thread_count_of(custom ? *custom : Scheduler::get());
}

void SchedulerWorkers::run_on_scheduler(junco::Session& session, junco::List<junco::Tensor> inputs,
                                        junco::List<junco::Tensor> outputs) {
  const auto custom = active_custom_scheduler();
  if (!custom) return session.run(inputs, outputs);
  scheduler_ = custom.get();
  const junco::WorkersScope scope(this);
  session.run(inputs, outputs);
}

void SchedulerWorkers::run(int count, const std::function<void(int)>& share) {
  workloads_.resize(count);
  for (int i = 0; i < count; ++i) workloads_[i] = [&share, i](const ThreadInfo&) { share(i); };
  scheduler_->run_tagged_workloads(workloads_, "junco");
}

}  // namespace detail
}  // namespace arm_compute
