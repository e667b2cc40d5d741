#pragma once

#include <memory>
#include <vector>

#include "core/buffer.hpp"
#include "plan/plan.hpp"

namespace junco::runtime {

/// What a workspace keeps of a device from run to run.
struct OpenQueue {
  backends::Device* device = nullptr;
  std::unique_ptr<backends::Queue> queue;
};

/// The part of one run that is on the schedule's device. However the run ends, no command outlives
/// this, since they use the caller's memory.
class DeviceRun {
 public:
  DeviceRun(const plan::Plan& plan, OpenQueue& open, bool is_timed);
  DeviceRun(const DeviceRun&) = delete;
  DeviceRun& operator=(const DeviceRun&) = delete;
  ~DeviceRun();

  /// `addresses` are those of the schedule's operands on the host. `time` may be null.
  void enqueue(std::size_t step, void* const* addresses, backends::Span* time);
  /// For before the host goes on. It costs nothing if nothing has been enqueued.
  void wait();
  /// Copies of what a step has just written on the device.
  std::vector<Buffer> fetch_results(std::size_t step);

 private:
  const plan::Plan& plan_;
  const plan::Schedule& schedule_;
  backends::Queue& queue_;
  bool is_busy_ = false;
};

}  // namespace junco::runtime
