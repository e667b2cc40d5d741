#pragma once

#include <condition_variable>
#include <cstddef>
#include <memory>
#include <mutex>
#include <queue>
#include <thread>
#include <unordered_map>
#include <vector>

#include "armnn/IAsyncExecutionCallback.hpp"
#include "armnn/IRuntime.hpp"

namespace armnn {
namespace detail {
class Workers;
}

namespace experimental {

/// Threads that run networks in the background. Any thread may call it, and misuse throws
/// RuntimeException. The runtime must outlive it.
class Threadpool {
 public:
  Threadpool(std::size_t threads, IRuntime* runtime,
             std::vector<std::shared_ptr<IWorkingMemHandle>> handles);
  ~Threadpool();

  /// Takes a handle of one network for each thread.
  void LoadMemHandles(std::vector<std::shared_ptr<IWorkingMemHandle>> handles);
  /// Runs that are scheduled already still happen.
  void UnloadMemHandles(NetworkId id);

  /// The tensors' memory must last until the callback. A run that throws gives Status::Failure, and
  /// a line in the log.
  void Schedule(NetworkId id, const InputTensors& inputs, const OutputTensors& outputs,
                QosExecPriority priority, std::shared_ptr<IAsyncExecutionCallback> callback);

  /// Waits for all that is scheduled, and takes no more. Not for a callback to call.
  void TerminateThreadPool() noexcept;

 private:
  std::unique_ptr<detail::Workers> workers_;
};

}  // namespace experimental

using experimental::Threadpool;

}  // namespace armnn
