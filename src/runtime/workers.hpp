#pragma once

#include <cstdint>
#include <functional>

#include "core/thread_pool.hpp"
#include "junco/workers.hpp"

namespace junco::runtime {

/// The threads of one run: those of the innermost WorkersScope, or else a team of the shared pool.
class Crew {
 public:
  explicit Crew(int threads);

  /// As `Team::for_each`.
  template <class Body>
  void for_each(std::int64_t tasks, const Body& body) {
    if (lent_ == nullptr || tasks <= 1) return team_.for_each(tasks, body);
    share_out(tasks, std::cref(body));
  }

 private:
  void share_out(std::int64_t tasks, const std::function<void(std::int64_t, int)>& body);

  int threads_;
  Workers* lent_;
  Team team_;  // only the caller, if there are lent workers
};

}  // namespace junco::runtime
