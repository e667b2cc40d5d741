#include "runtime/device_run.hpp"

namespace junco::runtime {
namespace {

backends::Queue& queue_for(backends::Device& device, OpenQueue& open) {
  if (open.device != &device) open = {&device, device.open_queue()};
  return *open.queue;
}

}  // namespace

DeviceRun::DeviceRun(const Schedule& schedule, OpenQueue& open, bool is_timed)
    : schedule_(schedule), queue_(queue_for(*schedule.device, open)) {
  queue_.begin(schedule.device_arena_bytes, is_timed);
}

DeviceRun::~DeviceRun() {
  if (is_busy_) queue_.abandon();
}

void DeviceRun::enqueue(const BoundStep& bound, void* const* addresses, backends::Span* time) {
  const backends::Step& step = bound.step;
  const std::size_t first = bound.first_operand;
  const std::size_t* offsets = &schedule_.device_offsets[first];
  is_busy_ = true;
  if (time != nullptr) queue_.time_into(*time);
  if (step.place == backends::Place::to_device) {
    queue_.upload(addresses[first], offsets[1], schedule_.types[first].bytes());
  } else if (step.place == backends::Place::to_host) {
    queue_.download(offsets[0], addresses[first + 1], schedule_.types[first].bytes());
  } else {
    step.enqueue({queue_, offsets, offsets + step.inputs.size(), bound.scratch_offset});
  }
}

void DeviceRun::wait() {
  if (is_busy_) queue_.wait();
  is_busy_ = false;
}

std::vector<Buffer> DeviceRun::fetch_results(const BoundStep& bound) {
  std::vector<Buffer> results;
  for (std::size_t i = 0; i < bound.step.outputs.size(); ++i) {
    const std::size_t operand = bound.first_operand + bound.step.inputs.size() + i;
    const std::size_t bytes = schedule_.types[operand].bytes();
    results.push_back(allocate(bytes));
    queue_.download(schedule_.device_offsets[operand], results.back().get(), bytes);
    queue_.wait();
  }
  return results;
}

}  // namespace junco::runtime
