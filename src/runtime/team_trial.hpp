#pragma once

#include <array>
#include <cstdint>

namespace junco::runtime {

/// Decides whether a schedule's runs use the workers. What it costs to move a tensor between two
/// cores differs tenfold between machines, so a short run can be faster alone, and only a trial
/// tells. Now and then a few runs are timed each way. The results are the same bits either way.
class TeamTrial {
 public:
  // The runs before a trial. They double, since the first trials find the workers not yet settled.
  static constexpr std::uint32_t first_interval = 32;
  static constexpr std::uint32_t longest_interval = 4096;

  // Of the next run.
  bool uses_workers() const;
  bool is_timed() const { return runs_to_wait_ == 0; }

  /// Call after each run. `seconds` matters only if it was timed.
  void finish_run(double seconds);

 private:
  /// The first of them only moves the data to the right caches.
  static constexpr int runs_each_way = 4;

  double typical(int first) const;
  void decide(bool uses_workers);

  std::uint32_t interval_ = first_interval;
  std::uint32_t runs_to_wait_ = interval_;
  bool prefers_workers_ = true;
  int timed_ = 0;
  double elapsed_ = 0;                               // in this trial
  std::array<double, 2 * runs_each_way> seconds_{};  // with the workers, and then alone
};

}  // namespace junco::runtime
