#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "arm_compute/src/binding.hpp"
#include "arm_compute/src/scheduler.hpp"
#include "junco/model.hpp"
#include "junco/session.hpp"

namespace arm_compute::detail {

/// What one thread needs to run a model on Compute Library's tensors.
struct Runner {
  /// Runs on the scheduler's threads. A repeated run allocates nothing.
  void run() {
    read_.clear();
    written_.clear();
    for (Binding& input : inputs) read_.push_back(input.read());
    read_.insert(read_.end(), last_inputs.begin(), last_inputs.end());
    for (Binding& output : outputs) written_.push_back(output.prepare_to_write(read_));
    workers_.run_on_scheduler(*session, read_, written_);
    for (size_t i = 0; i < written_.size(); ++i) outputs[i].finish(written_[i]);
  }

  std::optional<junco::Session> session;
  std::vector<Binding> inputs;
  std::vector<junco::Tensor> last_inputs;  ///< those that are no tensor of the caller's
  std::vector<Binding> outputs;
  std::int64_t compilation = 0;  ///< which of a Program's models the session is of

 private:
  std::vector<junco::Tensor> read_;
  std::vector<junco::Tensor> written_;
  SchedulerWorkers workers_;
};

}  // namespace arm_compute::detail
