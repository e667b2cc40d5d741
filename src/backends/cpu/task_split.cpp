#include "backends/cpu/task_split.hpp"

#include <cmath>

#include "backends/cpu/cost_model.hpp"
#include "core/arithmetic.hpp"
#include "core/cores.hpp"

namespace junco::backends::cpu {
namespace {

/// Threads are not pinned: the scheduler moves busy ones to the fastest cores.
double host_slowdown(int threads) {
  if (threads <= 1) return 1;
  static const Speeds speeds = speeds_of(allowed_cpus(), host_core_speeds());
  return slowdown(speeds, threads);
}

/// A slow thread's task must last no longer than a fast thread's share.
double pieces_per_share(double slowdown) {
  return slowdown < cost::threads::least_slowdown
             ? 1
             : std::ceil(std::min(slowdown, cost::threads::most_slowdown));
}

}  // namespace

std::int64_t tasks_worth(double cycles, int threads, double slowdown) {
  const double useful_threads =
      std::clamp<double>(cycles / cost::threads::worthwhile_thread, 1, threads);
  if (useful_threads < 2) return 1;
  const double pieces = pieces_per_share(slowdown);
  const double each = std::clamp(pieces * cycles / threads / cost::threads::worthwhile_spare_task,
                                 pieces, pieces * cost::threads::most_tasks_per_thread);
  return static_cast<std::int64_t>(useful_threads) * static_cast<std::int64_t>(each);
}

std::int64_t tasks_worth(double cycles, int threads) {
  return tasks_worth(cycles, threads, host_slowdown(threads));
}

std::int64_t fewest_level_tasks(int threads, double slowdown) {
  return threads * static_cast<std::int64_t>(pieces_per_share(slowdown));
}

std::int64_t fewest_level_tasks(int threads) {
  return fewest_level_tasks(threads, host_slowdown(threads));
}

Split split_into(std::int64_t items, std::int64_t tasks, std::int64_t granule) {
  const std::int64_t each = round_up(std::max<std::int64_t>(ceil_div(items, tasks), 1), granule);
  return {items, each, ceil_div(items, each), each < items};
}

}  // namespace junco::backends::cpu
