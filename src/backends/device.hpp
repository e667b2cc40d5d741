#pragma once

#include <chrono>
#include <cstddef>
#include <memory>

#include "junco/error.hpp"

// What the runtime needs of a processor with a memory of its own. The runtime plans one arena there
// and adds the transfers, so a backend only says what to enqueue.

namespace junco::backends {

/// A device cannot be used, or cannot take a plan. Another backend may still run the model.
class DeviceFailure : public Unsupported {
 public:
  using Unsupported::Unsupported;
};

struct Span {
  std::chrono::steady_clock::time_point start;
  std::chrono::steady_clock::time_point end;
};

/// One session's arena on a device, and its commands, which run in order. Offsets are in the arena.
class Queue {
 public:
  virtual ~Queue() = default;

  /// Starts a run. Its commands can be timed only if it says so here.
  virtual void begin(std::size_t arena_bytes, bool is_timed) = 0;
  /// The next `wait` sets `span` to the time of the commands from here to the next such call.
  virtual void time_into(Span& span) = 0;

  // The host's memory must stay until the next `wait`.
  virtual void upload(const void* from, std::size_t to, std::size_t bytes) = 0;
  /// Writes nothing if an earlier step has met a bad input.
  virtual void download(std::size_t from, void* to, std::size_t bytes) = 0;

  /// Until all is done. Throws the first error of a step, as the step would on the host.
  virtual void wait() = 0;
  /// Likewise, for a run that has failed already.
  virtual void abandon() noexcept = 0;
};

/// The offsets of a step's operands, in its order.
struct DeviceTask {
  Queue& queue;
  const std::size_t* inputs;
  const std::size_t* outputs;
  std::size_t scratch;
};

/// Thread-safe.
class Device {
 public:
  virtual ~Device() = default;

  /// Throws DeviceFailure unless an arena of that size fits beside what the device holds.
  virtual void check_room(std::size_t bytes) const = 0;
  virtual std::unique_ptr<Queue> open_queue() = 0;
};

}  // namespace junco::backends
