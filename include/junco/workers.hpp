#pragma once

#include <cstdint>
#include <functional>

#include "junco/export.hpp"

namespace junco {

/// Threads of the program's own, which take the place of Junco's under a WorkersScope.
class JUNCO_API Workers {
 public:
  virtual ~Workers();

  /// Calls `share(i)` once for each `i` below `count`, and returns when all have returned. The
  /// calls may come on any threads, in any order, at once or in turn. None throws, or waits for
  /// another. `count` is at most the model's `Options::threads`.
  virtual void run(int count, const std::function<void(int)>& share) = 0;
};

/// While it lives, each run on this thread hands its parallel steps to `workers`. Null means
/// Junco's own threads. Scopes nest.
class JUNCO_API WorkersScope {
 public:
  explicit WorkersScope(Workers* workers);
  WorkersScope(const WorkersScope&) = delete;
  WorkersScope& operator=(const WorkersScope&) = delete;
  ~WorkersScope();

 private:
  Workers* outer_;
};

/// Lends Junco's own threads to the program. Calls `body(task, thread)` for each task below
/// `tasks`, and rethrows the first exception. `thread` is below `threads`, and no two calls have
/// the same one at once. If a run has the threads, the caller does all the tasks.
JUNCO_API void parallel_for(std::int64_t tasks, int threads,
                            const std::function<void(std::int64_t, int)>& body);

}  // namespace junco
