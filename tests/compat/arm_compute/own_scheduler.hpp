#pragma once

#include <algorithm>
#include <memory>
#include <thread>
#include <vector>

#include "arm_compute/runtime/Scheduler.h"

namespace arm_compute::test {

/// A scheduler such as a program writes. It starts a thread for each workload.
class OwnScheduler : public IScheduler {
 public:
  void set_num_threads(unsigned int count) override { threads_ = count; }
  unsigned int num_threads() const override { return threads_; }

  size_t most_workloads = 0;
  bool drops_workloads = false;

 protected:
  void run_workloads(std::vector<Workload>& workloads) override {
    most_workloads = std::max(most_workloads, workloads.size());
    const auto count = static_cast<int>(workloads.size());
    std::vector<std::jthread> threads;
    for (int i = 0; i < count && !drops_workloads; ++i) {
      threads.emplace_back(workloads[i], ThreadInfo{i, count, &cpu_info()});
    }
  }

 private:
  unsigned int threads_ = 3;
};

/// Sets one for a scope.
struct OwnSchedulerScope {
  OwnSchedulerScope() { Scheduler::set(scheduler); }
  ~OwnSchedulerScope() { Scheduler::set(nullptr); }

  std::shared_ptr<OwnScheduler> scheduler = std::make_shared<OwnScheduler>();
};

}  // namespace arm_compute::test
