#include "core/thread_pool.hpp"

#include <algorithm>
#include <bit>
#include <chrono>
#include <utility>

#include "core/arithmetic.hpp"
#include "platform/platform.hpp"

namespace junco {
namespace {

// Longer than the gaps inside an inference or between two in a loop; waking costs about 10 us.
constexpr std::chrono::microseconds spin_time{500};
// After this many looks a spinner offers its core, in case there are more threads than cores.
constexpr int looks_per_yield = 256;

/// A lane's state, in one atomic word. Whoever advances `next` holds up the job's end, and so may
/// read the job. `lanes` keeps out a worker that is left over from a larger team.
struct Claims {
  std::uint16_t next;
  std::uint16_t end;
  std::uint32_t lanes;
};

constexpr std::int64_t max_claims = 0xffff;

}  // namespace

ThreadPool::~ThreadPool() {
  is_stopping_ = true;
  for (Lane& lane : lanes_) {
    lane.is_asleep = false;
    lane.is_asleep.notify_one();
  }
  for (std::thread& worker : workers_) worker.join();
}

int ThreadPool::grow(int threads) {
  threads = std::min(threads, max_threads);
  try {
    while (std::ssize(workers_) + 1 < threads) {
      platform::start_without_signals([this] {
        workers_.emplace_back(&ThreadPool::serve, this, static_cast<int>(workers_.size()) + 1);
      });
    }
  } catch (const std::exception&) {
    return static_cast<int>(workers_.size()) + 1;
  }
  return threads;
}

void ThreadPool::run(const Job& job, int threads) {
  job_ = job;
  job_.tasks_per_claim = ceil_div(job.tasks, max_claims);
  const std::int64_t claims = ceil_div(job.tasks, job_.tasks_per_claim);
  const auto lanes = static_cast<std::uint32_t>(std::min<std::int64_t>(threads, claims));
  unfinished_.store(claims, std::memory_order_relaxed);
  for (std::uint32_t index = lanes; index-- > 0;) {
    Lane& lane = lanes_[index];
    const auto begin = static_cast<std::uint16_t>(claims * index / lanes);
    const auto end = static_cast<std::uint16_t>(claims * (index + 1) / lanes);
    lane.claims = std::bit_cast<std::uint64_t>(Claims{begin, end, lanes});
    if (lane.is_asleep && lane.is_asleep.exchange(false)) lane.is_asleep.notify_one();
  }

  work(0);
  for (std::int64_t looks = 1; unfinished_.load(std::memory_order_acquire) > 0; ++looks) {
    looks % looks_per_yield == 0 ? std::this_thread::yield() : hooks_.pause();
  }
  if (has_failed_) {
    has_failed_ = false;
    std::rethrow_exception(std::exchange(failure_, nullptr));
  }
}

void ThreadPool::serve(int thread) {
  hooks_.on_start();
  while (!is_stopping_) {
    wait_for_work(thread);
    work(thread);
  }
}

void ThreadPool::wait_for_work(int thread) {
  Lane& lane = lanes_[thread];
  const auto is_wanted = [&] {
    const auto claims = std::bit_cast<Claims>(lane.claims.load());
    return claims.next < claims.end;
  };
  const auto deadline = std::chrono::steady_clock::now() + spin_time;
  do {
    for (int look = 0; look < looks_per_yield; ++look) {
      if (is_wanted()) return;
      hooks_.pause();
    }
    std::this_thread::yield();
  } while (std::chrono::steady_clock::now() < deadline);

  // `run` stores the claims and then reads this flag, so one side sees the other.
  lane.is_asleep = true;
  if (!is_wanted() && !is_stopping_) lane.is_asleep.wait(true);
  lane.is_asleep = false;
}

void ThreadPool::work(int thread) {
  const int lanes = drain(thread, thread);
  for (int step = 1; step < lanes; ++step) drain((thread + step) % lanes, thread);
}

int ThreadPool::drain(int lane, int thread) {
  std::atomic<std::uint64_t>& word = lanes_[lane].claims;
  std::int64_t finished = 0;
  std::uint64_t seen = word.load(std::memory_order_relaxed);
  while (true) {
    Claims claims = std::bit_cast<Claims>(seen);
    if (claims.next >= claims.end || thread >= static_cast<int>(claims.lanes)) {
      if (finished > 0) unfinished_.fetch_sub(finished, std::memory_order_release);
      return static_cast<int>(claims.lanes);
    }
    // A thief takes from the far end, which leaves the owner its contiguous run.
    const std::int64_t claim = lane == thread ? claims.next++ : --claims.end;
    const auto taken = std::bit_cast<std::uint64_t>(claims);
    if (word.compare_exchange_weak(seen, taken, std::memory_order_acquire)) {
      run_claim(claim, thread);
      ++finished;
      seen = taken;
    }
  }
}

void ThreadPool::run_claim(std::int64_t claim, int thread) noexcept {
  const std::int64_t first = claim * job_.tasks_per_claim;
  const std::int64_t end = std::min(first + job_.tasks_per_claim, job_.tasks);
  try {
    for (std::int64_t task = first; task < end; ++task) job_.call(job_.body, task, thread);
  } catch (...) {
    if (!has_failed_.exchange(true)) failure_ = std::current_exception();
  }
}

Team::Team(ThreadPool& pool, int threads) {
  if (threads <= 1 || pool.is_taken_.exchange(true, std::memory_order_acquire)) return;
  pool_ = &pool;
  size_ = pool.grow(threads);
}

Team::~Team() {
  if (pool_ != nullptr) pool_->is_taken_.store(false, std::memory_order_release);
}

}  // namespace junco
