#pragma once

#include <algorithm>
#include <cstdint>

namespace junco::backends::cpu {

/// A range of items, cut into tasks.
struct Split {
  std::int64_t items = 0;
  std::int64_t items_per_task = 1;
  std::int64_t tasks = 0;
  bool is_parallel = false;

  std::int64_t begin(std::int64_t task) const { return task * items_per_task; }
  std::int64_t end(std::int64_t task) const { return std::min(begin(task + 1), items); }
};

/// How many tasks work of about `cycles` is worth: 1, or enough to keep the threads level.
std::int64_t tasks_worth(double cycles, int threads);
/// The same, where the slowest thread takes `slowdown` times as long as the fastest.
std::int64_t tasks_worth(double cycles, int threads, double slowdown);

/// The fewest equal tasks that can keep the threads level: one each, unless some are slower.
std::int64_t fewest_level_tasks(int threads);
std::int64_t fewest_level_tasks(int threads, double slowdown);

/// Cuts `items` into about `tasks` equal tasks, each a multiple of `granule`.
Split split_into(std::int64_t items, std::int64_t tasks, std::int64_t granule = 1);

inline Split split_work(std::int64_t items, double cycles_per_item, int threads,
                        std::int64_t granule = 1) {
  return split_into(items, tasks_worth(static_cast<double>(items) * cycles_per_item, threads),
                    granule);
}

}  // namespace junco::backends::cpu
