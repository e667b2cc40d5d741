#pragma once

#include <deque>

#include "backends/opencl/launch.hpp"

namespace junco::backends::opencl {

class CommandQueue final : public Queue {
 public:
  explicit CommandQueue(Context& context) : context_(context) {}

  void begin(std::size_t arena_bytes, bool is_timed) override;
  void time_into(Span& span) override { timings_.push_back({&span}); }
  void upload(const void* from, std::size_t to, std::size_t bytes) override;
  void download(std::size_t from, void* to, std::size_t bytes) override;
  void wait() override;
  void abandon() noexcept override;

  /// `work` must stay until the next `wait`.
  void enqueue(const Work& work, const DeviceTask& task);
  void enqueue(const Launch& launch, const DeviceTask& task);
  /// Sets the arena's first bytes, a multiple of four, to zero.
  void clear(std::size_t bytes);

 private:
  struct Check {
    const Refusal* refuse;
    Fault fault = {};
  };
  struct Timing {
    Span* span;
    std::vector<Owned<cl_event>> events = {};
  };

  /// For a function whose last three parameters are about events.
  template <class Pointer, class... Args>
  void command(const Function<Pointer>& function, Args... args);
  void set_spans();

  Context& context_;
  Owned<cl_command_queue> queue_;
  bool is_timed_ = false;
  DeviceBuffer arena_;
  std::size_t arena_bytes_ = 0;
  std::deque<Check> checks_;  // whose faults the device is yet to write
  std::vector<Timing> timings_;
};

}  // namespace junco::backends::opencl
