#include "runtime/team_trial.hpp"

#include <algorithm>

namespace junco::runtime {
namespace {

/// A longer run has steps that repay the workers anywhere, and a trial would be felt.
constexpr double longest_tried_seconds = 1e-3;
/// Sleeping workers need this long to join in.
constexpr double waking_seconds = 300e-6;
/// One run alone that is this much slower ends the trial.
constexpr double clear_loss = 1.5;
/// What running alone must gain, so that noise does not decide.
constexpr double clear_gain = 0.98;

}  // namespace

bool TeamTrial::uses_workers() const {
  return is_timed() ? timed_ < runs_each_way : prefers_workers_;
}

double TeamTrial::typical(int first) const {
  const auto [low, high] = std::minmax(seconds_[first + 1], seconds_[first + 2]);
  return std::clamp(seconds_[first + 3], low, high);
}

void TeamTrial::decide(bool uses_workers) {
  prefers_workers_ = uses_workers;
  interval_ = std::min(2 * interval_, longest_interval);
  runs_to_wait_ = interval_;
  timed_ = 0;
  elapsed_ = 0;
}

void TeamTrial::finish_run(double seconds) {
  if (!is_timed()) {
    --runs_to_wait_;
    return;
  }
  elapsed_ += seconds;
  if (timed_ == 0 && elapsed_ < waking_seconds) return;
  seconds_[timed_++] = seconds;
  if (timed_ < runs_each_way) return;
  const double with_workers = typical(0);
  const bool was_alone = timed_ > runs_each_way;
  if (with_workers > longest_tried_seconds || (was_alone && seconds > clear_loss * with_workers)) {
    decide(true);
  } else if (timed_ == 2 * runs_each_way) {
    decide(typical(runs_each_way) > clear_gain * with_workers);
  }
}

}  // namespace junco::runtime
