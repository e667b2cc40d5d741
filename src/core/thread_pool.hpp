#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <exception>
#include <thread>
#include <vector>

namespace junco {

/// Worker threads that spin briefly between jobs, then sleep. They serve one Team at a time.
class ThreadPool {
 public:
  static constexpr int max_threads = 256;

  /// What the pool needs of the processor.
  struct Hooks {
    void (*on_start)();  ///< runs first on each worker
    void (*pause)();     ///< runs between two looks for work
  };

  explicit ThreadPool(Hooks hooks) : hooks_(hooks) {}
  ThreadPool(const ThreadPool&) = delete;
  ThreadPool& operator=(const ThreadPool&) = delete;
  ~ThreadPool();

 private:
  friend class Team;

  struct Job {
    const void* body;
    void (*call)(const void* body, std::int64_t task, int thread);
    std::int64_t tasks;
    std::int64_t tasks_per_claim;
  };

  /// One thread's share of the job, which others take from when they finish theirs.
  struct alignas(64) Lane {
    std::atomic<std::uint64_t> claims = 0;
    std::atomic<bool> is_asleep = false;
  };

  /// Starts workers as far as the system allows, and returns the threads there are for a team.
  int grow(int threads);
  void run(const Job& job, int threads);
  void serve(int thread);
  void wait_for_work(int thread);
  void work(int thread);
  /// Runs what is left in a lane, and returns the number of lanes of the job that it found there.
  int drain(int lane, int thread);
  void run_claim(std::int64_t claim, int thread) noexcept;

  std::array<Lane, max_threads> lanes_;
  alignas(64) Job job_{};
  alignas(64) std::atomic<std::int64_t> unfinished_ = 0;
  alignas(64) std::atomic<bool> is_stopping_ = false;
  std::atomic<bool> is_taken_ = false;
  std::atomic<bool> has_failed_ = false;
  std::exception_ptr failure_;
  Hooks hooks_;
  std::vector<std::thread> workers_;
};

/// The calling thread and, if no other team has them, some of the pool's workers.
class Team {
 public:
  Team(ThreadPool& pool, int threads);
  Team(const Team&) = delete;
  Team& operator=(const Team&) = delete;
  ~Team();

  int size() const { return size_; }

  /// Calls `body(task, thread)` for each task in `[0, tasks)`, with `thread` below `size()`, and
  /// rethrows the first exception. Each thread starts on a contiguous share, so that successive
  /// jobs find their data in the same cache. A worker that is late is not waited for.
  template <class Body>
  void for_each(std::int64_t tasks, const Body& body) {
    if (size_ == 1 || tasks <= 1) {
      for (std::int64_t task = 0; task < tasks; ++task) body(task, 0);
      return;
    }
    const auto call = [](const void* erased, std::int64_t task, int thread) {
      (*static_cast<const Body*>(erased))(task, thread);
    };
    pool_->run({&body, call, tasks, 1}, size_);
  }

 private:
  ThreadPool* pool_ = nullptr;  // null unless this team has the workers
  int size_ = 1;
};

}  // namespace junco
