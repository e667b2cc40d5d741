#pragma once

#include <mutex>

// A child of `fork` has one thread, and whatever the others were changing is half changed.

namespace junco {

/// Differs in a child of `fork` from what it was in the parent.
int fork_generation();

/// Makes `fork` wait while any thread holds one. They nest. What is done under one must end without
/// the forking thread, so it calls no user's code and no driver.
class ForkBarrier {
 public:
  ForkBarrier();
  ForkBarrier(const ForkBarrier&) = delete;
  ForkBarrier& operator=(const ForkBarrier&) = delete;
  ~ForkBarrier();
};

/// A lock that no child of `fork` finds taken.
class ForkSafeLock {
 public:
  explicit ForkSafeLock(std::mutex& mutex) : lock_(mutex) {}

 private:
  ForkBarrier barrier_;
  std::scoped_lock<std::mutex> lock_;
};

}  // namespace junco
