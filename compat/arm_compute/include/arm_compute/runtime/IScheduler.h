#pragma once

#include <functional>
#include <limits>
#include <vector>

#include "arm_compute/core/CPP/ICPPKernel.h"

namespace arm_compute {

/// Runs work on threads. Derive from it, and pass that to `Scheduler::set`, to have the functions
/// use threads of your own: they hand each parallel step to `run_tagged_workloads`.
class IScheduler {
 public:
  /// STATIC makes a part for each thread. DYNAMIC makes as many as the hints' threshold.
  enum class StrategyHint { STATIC, DYNAMIC };
  using BindFunc = std::function<int(int, int)>;
  using Workload = std::function<void(const ThreadInfo&)>;
  /// As a split dimension: both X and Y.
  enum : unsigned int { split_dimensions_all = std::numeric_limits<unsigned int>::max() };

  /// How to cut up a kernel's window.
  class Hints {
   public:
    Hints(unsigned int dimension, StrategyHint strategy = StrategyHint::STATIC, int threshold = 0)
        : dimension_(dimension), strategy_(strategy), threshold_(threshold) {}

    unsigned int split_dimension() const { return dimension_; }
    StrategyHint strategy() const { return strategy_; }
    int threshold() const { return threshold_; }
    Hints& set_split_dimension(unsigned int dimension) {
      return *this = {dimension, strategy_, threshold_};
    }
    Hints& set_strategy(StrategyHint strategy) {
      return *this = {dimension_, strategy, threshold_};
    }

   private:
    unsigned int dimension_;
    StrategyHint strategy_;
    int threshold_;
  };

  virtual ~IScheduler() = default;

  /// A function uses that many from its next run on. For Junco's threads, 0 means as many as the
  /// process may keep busy, which is the default.
  virtual void set_num_threads(unsigned int count) = 0;
  /// Unless overridden, it pins no thread.
  virtual void set_num_threads_with_affinity(unsigned int count, BindFunc);
  virtual unsigned int num_threads() const = 0;
  unsigned int num_threads_hint() const { return CPUInfo::get().get_cpu_num_excluding_little(); }
  CPUInfo& cpu_info() { return CPUInfo::get(); }

  // These return when the work is done. Unless overridden, the first two call `schedule_common`.
  virtual void schedule(ICPPKernel* kernel, const Hints& hints);
  virtual void schedule_op(ICPPKernel* kernel, const Hints& hints, const Window& window,
                           ITensorPack& tensors) {
    schedule_common(kernel, hints, window, tensors);
  }
  virtual void run_tagged_workloads(std::vector<Workload>& workloads, const char* /*tag*/) {
    run_workloads(workloads);
  }

 protected:
  /// Calls each once, on any thread, and returns when all have returned.
  virtual void run_workloads(std::vector<Workload>& workloads) = 0;
  /// Cuts the window into workloads, and runs them.
  void schedule_common(ICPPKernel* kernel, const Hints& hints, const Window& window,
                       ITensorPack& tensors);
  /// The most parts along `dimension`, up to `wanted`, that are each worth a thread.
  size_t adjust_num_of_windows(const Window& window, size_t dimension, size_t wanted,
                               const ICPPKernel& kernel, const CPUInfo& processor);
};

}  // namespace arm_compute
