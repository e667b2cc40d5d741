#include "runtime/device_run.hpp"

#include "plan/describe.hpp"

namespace junco::runtime {
namespace {

backends::Queue& queue_for(backends::Device& device, OpenQueue& open) {
  if (open.device != &device) open = {&device, device.open_queue()};
  return *open.queue;
}

}  // namespace

DeviceRun::DeviceRun(const plan::Plan& plan, OpenQueue& open, bool is_timed)
    : plan_(plan), schedule_(*plan.schedule), queue_(queue_for(*schedule_.device, open)) {
  queue_.begin(schedule_.device_arena_bytes, is_timed);
}

DeviceRun::~DeviceRun() {
  if (is_busy_) queue_.abandon();
}

void DeviceRun::enqueue(std::size_t step, void* const* addresses, backends::Span* time) {
  const backends::Step& work = *plan_.steps[step];
  const std::size_t first = schedule_.steps[step].first_operand;
  const std::size_t* offsets = &schedule_.device_offsets[first];
  is_busy_ = true;
  if (time != nullptr) queue_.time_into(*time);
  if (work.place == backends::Place::to_device) {
    queue_.upload(addresses[first], offsets[1], plan::operand_type(plan_, first).bytes());
  } else if (work.place == backends::Place::to_host) {
    queue_.download(offsets[0], addresses[first + 1], plan::operand_type(plan_, first).bytes());
  } else {
    work.enqueue({queue_, offsets, offsets + work.inputs.size(), schedule_.device_scratch[step]});
  }
}

void DeviceRun::wait() {
  if (is_busy_) queue_.wait();
  is_busy_ = false;
}

std::vector<Buffer> DeviceRun::fetch_results(std::size_t step) {
  std::vector<Buffer> results;
  const plan::ScheduledStep& scheduled = schedule_.steps[step];
  for (std::size_t operand = scheduled.first_output; operand < scheduled.end_operand; ++operand) {
    const std::size_t bytes = plan::operand_type(plan_, operand).bytes();
    results.push_back(allocate(bytes));
    queue_.download(schedule_.device_offsets[operand], results.back().get(), bytes);
    queue_.wait();
  }
  return results;
}

}  // namespace junco::runtime
