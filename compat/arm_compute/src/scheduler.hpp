#pragma once

#include <functional>
#include <vector>

#include "arm_compute/runtime/Scheduler.h"
#include "junco/session.hpp"
#include "junco/workers.hpp"

namespace arm_compute::detail {

/// The scheduler's number of threads, for `Options::threads`.
int scheduled_threads();

/// Runs sessions on the threads of the program's own scheduler, if it has set one. It keeps its
/// list of workloads, so that a repeated run allocates nothing.
class SchedulerWorkers : junco::Workers {
 public:
  void run_on_scheduler(junco::Session& session, junco::List<junco::Tensor> inputs,
                        junco::List<junco::Tensor> outputs);

 private:
  void run(int count, const std::function<void(int)>& share) override;

  IScheduler* scheduler_ = nullptr;
  std::vector<IScheduler::Workload> workloads_;
};

}  // namespace arm_compute::detail
