#pragma once

#include <string>
#include <vector>

#include "junco/profile.hpp"
#include "report/first_runs.hpp"

// What a profile's calls come to. Times are seconds in one run. With several turns, they are
// those of the mean run in a *round*, which is one run of each turn.

namespace junco::cli {

struct Times {
  double median = 0;
  double min = 0;
  /// What the machine's limits allow.
  double least = 0;
};

struct StepSummary {
  const Profile::Step* step;
  Times times;
  double calls;  ///< in a run
  bool is_compute_bound;
  std::string family = {};
};

struct FamilySummary {
  std::string name;
  Times times;
  int steps = 0;
};

/// It points into the profile.
struct ProfileSummary {
  const Profile* profile;
  MachinePeaks limits;
  Options options;
  std::string model;
  std::size_t turns;
  std::vector<Profile::Interval> rounds;
  FirstRuns first_runs;
  std::vector<StepSummary> steps;
  std::vector<FamilySummary> families;  ///< the slowest first
  Times all_steps;                      ///< the sums over the steps
  Times binding;
  Times compiling;
  Times run;
};

ProfileSummary summarize(const Profile& profile, std::size_t turns, const MachinePeaks& limits);

std::string to_text(const ProfileSummary& summary);
std::string to_json(const ProfileSummary& summary);
/// One round of median length, in Chrome's trace event format.
std::string to_trace(const ProfileSummary& summary);
/// A page that needs no other file.
std::string to_html(const ProfileSummary& summary);

}  // namespace junco::cli
