#include "core/fork.hpp"

#include <atomic>
#include <chrono>
#include <thread>

#include "platform/platform.hpp"

namespace junco {
namespace {

std::atomic<int> generation = 0;
std::atomic<int> forking_threads = 0;
std::atomic<int> threads_with_barriers = 0;
thread_local int own_barriers = 0;

void wait_for_zero(const std::atomic<int>& count) {
  while (count > 0) std::this_thread::sleep_for(std::chrono::microseconds(100));
}

void before_fork() {
  ++forking_threads;
  wait_for_zero(threads_with_barriers);
}

void in_parent() { --forking_threads; }

void in_child() {
  forking_threads = 0;
  threads_with_barriers = 0;  // one may have been about to step back
  ++generation;
}

[[maybe_unused]] const bool has_handlers =
    (platform::on_fork(before_fork, in_parent, in_child), true);

}  // namespace

int fork_generation() { return generation.load(std::memory_order_relaxed); }

ForkBarrier::ForkBarrier() {
  if (own_barriers++ > 0) return;
  // Each side counts itself and then reads the other's count, so one sees the other.
  for (++threads_with_barriers; forking_threads > 0; ++threads_with_barriers) {
    --threads_with_barriers;
    wait_for_zero(forking_threads);
  }
}

ForkBarrier::~ForkBarrier() {
  if (--own_barriers == 0) --threads_with_barriers;
}

}  // namespace junco
