#include "runtime/workers.hpp"

#include <algorithm>
#include <atomic>
#include <exception>
#include <memory>
#include <utility>

#include "core/check.hpp"
#include "core/fork.hpp"
#include "kernels/simd/control.hpp"

namespace junco {
namespace {

thread_local Workers* scoped_workers = nullptr;

/// Never destroyed, since a session may still run while the process exits. A child of `fork` has
/// none of its parent's workers, and so makes a pool of its own.
ThreadPool& shared_pool() {
  struct Owned {
    ThreadPool pool{{[] { kernels::enter_float_mode(); }, kernels::pause}};
    int process = fork_generation();
    Owned* parents;
  };
  static std::atomic<Owned*> latest = nullptr;
  Owned* seen = latest.load(std::memory_order_acquire);
  if (seen != nullptr && seen->process == fork_generation()) return seen->pool;
  std::unique_ptr<Owned> made(new Owned{.parents = seen});
  return latest.compare_exchange_strong(seen, made.get()) ? made.release()->pool : seen->pool;
}

/// A step's tasks, which each share takes one at a time, so that a late thread holds nothing up.
struct SharedTasks {
  void work(int share) noexcept {
    const kernels::FloatModeGuard float_mode;
    try {
      for (std::int64_t task = next++; task < count; task = next++) body(task, share);
    } catch (...) {
      if (!has_failed.exchange(true)) failure = std::current_exception();
    }
  }

  const std::function<void(std::int64_t, int)>& body;
  std::int64_t count;
  std::atomic<std::int64_t> next = 0;
  std::atomic<bool> has_failed = false;
  std::exception_ptr failure = {};
};

}  // namespace

Workers::~Workers() = default;

WorkersScope::WorkersScope(Workers* workers) : outer_(std::exchange(scoped_workers, workers)) {}
WorkersScope::~WorkersScope() { scoped_workers = outer_; }

void parallel_for(std::int64_t tasks, int threads,
                  const std::function<void(std::int64_t, int)>& body) {
  check<BadInput>(threads > 0, "threads is {}, and must be 1 or more", threads);
  Team(shared_pool(), threads).for_each(tasks, body);
}

namespace runtime {

Crew::Crew(int threads)
    : threads_(threads),
      lent_(threads > 1 ? scoped_workers : nullptr),
      team_(shared_pool(), lent_ == nullptr ? threads : 1) {}

void Crew::share_out(std::int64_t tasks, const std::function<void(std::int64_t, int)>& body) {
  SharedTasks shared{body, tasks};
  const WorkersScope unlent(nullptr);  // a thread that waits there may take up an unrelated run
  lent_->run(static_cast<int>(std::min<std::int64_t>(threads_, tasks)),
             [&shared](int share) { shared.work(share); });
  if (shared.failure) std::rethrow_exception(shared.failure);
  check<BadInput>(shared.next >= tasks,
                  "the program's workers returned without running their shares");
}

}  // namespace runtime
}  // namespace junco
