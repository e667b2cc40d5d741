#pragma once

#include <atomic>
#include <memory>
#include <vector>

#include "arm_compute/runtime/IScheduler.h"

namespace arm_compute {

/// Runs everything on the caller's thread.
class SingleThreadScheduler final : public IScheduler {
 public:
  void set_num_threads(unsigned int) override {}
  unsigned int num_threads() const override { return 1; }

 protected:
  void run_workloads(std::vector<Workload>& workloads) override;
};

/// Runs on Junco's threads, which all of these share.
class CPPScheduler final : public IScheduler {
 public:
  /// That of `Scheduler::Type::CPP` and `OMP`.
  static CPPScheduler& get();

  void set_num_threads(unsigned int count) override { wanted_ = count; }
  unsigned int num_threads() const override;

 protected:
  void run_workloads(std::vector<Workload>& workloads) override;

 private:
  std::atomic<unsigned int> wanted_{0};
};

using OMPScheduler = CPPScheduler;

/// Chooses the scheduler that all functions use.
class Scheduler {
 public:
  enum class Type { ST, CPP, OMP, CUSTOM };

  static IScheduler& get();
  /// Throws for CUSTOM, unless the program has set a scheduler of its own.
  static void set(Type type);
  /// Sets the type to CUSTOM. Null drops the program's scheduler, and goes back to CPP.
  static void set(std::shared_ptr<IScheduler> scheduler);
  static Type get_type();
  static bool is_available(Type type);
};

using NEScheduler = Scheduler;

class SchedulerFactory {
 public:
  enum class Type { ST, CPP, OMP };

  static std::unique_ptr<IScheduler> create(Type type = Type::CPP) {
    if (type == Type::ST) return std::make_unique<SingleThreadScheduler>();
    return std::make_unique<CPPScheduler>();
  }
};

class IAssetManager;

/// Carries a scheduler to a program's own kernels. Functions accept one, and use `Scheduler::get`.
class IRuntimeContext {
 public:
  virtual ~IRuntimeContext() = default;
  virtual IScheduler* scheduler() = 0;
  virtual IAssetManager* asset_manager() = 0;
};

class RuntimeContext : public IRuntimeContext {
 public:
  /// The scheduler stays the caller's.
  void set_scheduler(IScheduler* scheduler) { chosen_ = scheduler; }
  IScheduler* scheduler() override { return chosen_ != nullptr ? chosen_ : own_.get(); }
  IAssetManager* asset_manager() override { return nullptr; }

 private:
  std::unique_ptr<IScheduler> own_ = SchedulerFactory::create();
  IScheduler* chosen_ = nullptr;
};

namespace detail {
inline IScheduler& scheduler_of(IRuntimeContext* context) {
  return context != nullptr ? *context->scheduler() : Scheduler::get();
}
}  // namespace detail

}  // namespace arm_compute
