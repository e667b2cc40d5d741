#include "armnn/Threadpool.hpp"

#include <algorithm>
#include <array>

#include "armnn/src/types.hpp"
#include "armnn/utility/Timer.hpp"

namespace armnn {

class detail::Workers {
 public:
  /// One for each thread.
  using Handles = std::vector<std::shared_ptr<IWorkingMemHandle>>;

  struct Job {
    InputTensors inputs;
    OutputTensors outputs;
    IAsyncExecutionCallbackPtr callback;
    Handles handles = {};
  };

  explicit Workers(IRuntime& runtime) : runtime_(runtime) {}
  ~Workers() { finish(); }

  void start(std::size_t threads) {
    for (std::size_t i = 0; i < threads; ++i) threads_.emplace_back([this, i] { work(i); });
  }

  void load(Handles handles) {
    check<RuntimeException>(!handles.empty() && handles.size() == threads_.size(),
                            "Threadpool: {} threads need as many handles, but there are {}",
                            threads_.size(), handles.size());
    for (const auto& handle : handles) {
      check<RuntimeException>(handle && handle->GetNetworkId() == handles[0]->GetNetworkId() &&
                                  std::ranges::count(handles, handle) == 1,
                              "Threadpool: each thread needs its own handle of the same network");
    }
    const NetworkId id = handles[0]->GetNetworkId();
    const std::scoped_lock lock(mutex_);
    handles_.emplace(id, std::move(handles));
  }

  void unload(NetworkId id) {
    const std::scoped_lock lock(mutex_);
    handles_.erase(entry_of(id));
  }

  void add(NetworkId id, Job job, QosExecPriority priority) {
    const std::scoped_lock lock(mutex_);
    check<RuntimeException>(!is_finishing_, "Threadpool: it has been terminated");
    job.handles = entry_of(id)->second;
    const bool is_low = priority == QosExecPriority::Low;
    lanes_[priority == QosExecPriority::High ? 0 : is_low ? 2 : 1].jobs.push(std::move(job));
    changed_.notify_one();
  }

  void finish() noexcept {
    std::call_once(finished_, [&] {
      {
        const std::scoped_lock lock(mutex_);
        is_finishing_ = true;
      }
      changed_.notify_all();
      for (std::thread& thread : threads_) thread.join();
    });
  }

 private:
  struct Lane {
    bool has_jobs() const { return !jobs.empty(); }

    std::queue<Job> jobs;
    unsigned int turns = 0;  ///< since a lower lane had one
  };

  std::map<NetworkId, Handles>::iterator entry_of(NetworkId id) {
    const auto entry = handles_.find(id);
    check<RuntimeException>(entry != handles_.end(), "Threadpool: network {} has no handles", id);
    return entry;
  }

  /// From the highest lane that has not used up its turns. With all three full, the order is
  /// H H H M H H H M H H H M H H H L. Empty when the pool has finished.
  std::optional<Job> next_job() {
    std::unique_lock lock(mutex_);
    changed_.wait(lock,
                  [&] { return is_finishing_ || std::ranges::any_of(lanes_, &Lane::has_jobs); });
    Lane* chosen = nullptr;
    for (Lane& lane : lanes_) {
      if (lane.has_jobs() && (chosen == nullptr || chosen->turns >= EXPIRE_RATE)) chosen = &lane;
    }
    if (chosen == nullptr) return {};
    for (Lane* higher = lanes_.data(); higher != chosen; ++higher) higher->turns = 0;
    ++chosen->turns;
    Job job = std::move(chosen->jobs.front());
    chosen->jobs.pop();
    return job;
  }

  void work(std::size_t thread) {
    while (const std::optional<Job> job = next_job()) {
      const HighResolutionClock start = GetTimeNow();
      Status status = Status::Failure;
      try {
        status = runtime_.Execute(*job->handles[thread], job->inputs, job->outputs);
      } catch (const std::exception& error) {
        ARMNN_LOG(error) << "Threadpool: " << error.what();
      }
      if (job->callback) job->callback->Notify(status, {start, GetTimeNow()});
    }
  }

  IRuntime& runtime_;
  std::vector<std::thread> threads_;
  std::once_flag finished_;
  std::mutex mutex_;  // guards the rest
  std::condition_variable changed_;
  std::map<NetworkId, Handles> handles_;
  std::array<Lane, 3> lanes_;  // the highest priority first
  bool is_finishing_ = false;
};

Threadpool::Threadpool(std::size_t threads, IRuntime* runtime, detail::Workers::Handles handles) {
  detail::check<RuntimeException>(runtime != nullptr, "Threadpool: the runtime is null");
  workers_ = std::make_unique<detail::Workers>(*runtime);
  workers_->start(threads);
  workers_->load(std::move(handles));
}

// A callback may still use the pool, so the threads end before its members do.
Threadpool::~Threadpool() { workers_->finish(); }

void Threadpool::LoadMemHandles(detail::Workers::Handles handles) {
  workers_->load(std::move(handles));
}

void Threadpool::UnloadMemHandles(NetworkId id) { workers_->unload(id); }

void Threadpool::Schedule(NetworkId id, const InputTensors& inputs, const OutputTensors& outputs,
                          QosExecPriority priority, IAsyncExecutionCallbackPtr callback) {
  workers_->add(id, {inputs, outputs, std::move(callback)}, priority);
}

void Threadpool::TerminateThreadPool() noexcept { workers_->finish(); }

}  // namespace armnn
