#include "backends/cpu/split.hpp"

#include "core/arithmetic.hpp"

namespace junco::backends::cpu {
namespace {

// Handing a task to another core, and fetching its results, costs about a microsecond.
constexpr double cycles_worth_a_thread = 10000;
// Spare tasks let a thread that finishes early take from one that was held up.
constexpr double cycles_worth_a_spare_task = 40000;
constexpr double most_tasks_per_thread = 4;

}  // namespace

std::int64_t tasks_worth(double cycles, int threads) {
  const double useful_threads = std::clamp<double>(cycles / cycles_worth_a_thread, 1, threads);
  if (useful_threads < 2) return 1;
  const double each =
      std::clamp(cycles / threads / cycles_worth_a_spare_task, 1.0, most_tasks_per_thread);
  return static_cast<std::int64_t>(useful_threads) * static_cast<std::int64_t>(each);
}

Split split_into(std::int64_t items, std::int64_t tasks, std::int64_t granule) {
  const std::int64_t each = round_up(std::max<std::int64_t>(ceil_div(items, tasks), 1), granule);
  return {items, each, ceil_div(items, each), each < items};
}

}  // namespace junco::backends::cpu
