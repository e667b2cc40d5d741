#include "report/profile_summary.hpp"

#include <algorithm>
#include <cmath>

#include "report/statistics.hpp"

namespace junco::cli {
namespace {

/// The time of `calls` in a run.
Times times_of(const std::vector<Profile::Interval>& calls, const ProfileSummary& summary) {
  const std::vector<Profile::Interval>& rounds = summary.rounds;
  std::vector<double> means(rounds.size());
  std::size_t round = 0;
  for (const auto& [start, end] : calls) {
    while (round + 1 < rounds.size() && start >= rounds[round + 1].start) ++round;
    means[round] += (end - start) / static_cast<double>(summary.turns);
  }
  return {.median = median_of(means), .min = std::ranges::min(means)};
}

/// Between two measured working sets, by the logarithm of the size.
double bandwidth_at(const MachinePeaks& limits, std::size_t working_set) {
  const auto& measured = limits.bandwidths;
  const auto above =
      std::ranges::lower_bound(measured, working_set, {}, &MachinePeaks::Bandwidth::working_set);
  if (above == measured.begin()) return above->bytes;
  const auto below = above - 1;
  if (above == measured.end()) return below->bytes;
  const auto log_from_below = [&](std::size_t bytes) {
    return std::log(static_cast<double>(bytes) / static_cast<double>(below->working_set));
  };
  return std::lerp(below->bytes, above->bytes,
                   log_from_below(working_set) / log_from_below(above->working_set));
}

/// Tensors may be in the cache from the step before. Weights were last read a whole run ago, and
/// `run_bytes` have been used since.
StepSummary summarize_step(const Profile::Step& step, const ProfileSummary& summary,
                           std::size_t run_bytes) {
  const MachinePeaks& limits = summary.limits;
  const double calls =
      static_cast<double>(step.calls.size()) / static_cast<double>(summary.profile->runs.size());
  const double computing = static_cast<double>(step.float_products) / limits.float_products +
                           static_cast<double>(step.integer_products) / limits.integer_products;
  const std::size_t weights_set = calls > 1 ? step.weight_bytes : run_bytes;
  const double moving =
      static_cast<double>(step.tensor_bytes) /
          bandwidth_at(limits, step.tensor_bytes / step.threads) +
      static_cast<double>(step.weight_bytes) / bandwidth_at(limits, weights_set / step.threads);
  Times times = times_of(step.calls, summary);
  // The limits are the processor's, and say nothing of a device.
  times.least = step.is_on_device ? 0 : std::max(computing, moving) * calls / step.threads;
  return {&step, times, calls, computing > moving};
}

/// Such as "pack_input+gemm", from "pack_input.bytes.uint8.avx2 + gemm.6x16c1.uint8.avx2".
std::string family_of(const Profile::Step& step) {
  if (step.is_fallback) return "fallbacks";
  if (step.is_copy) return "copies";
  std::string name;
  for (std::string_view rest = step.kernel; !rest.empty();) {
    const std::size_t end = std::min({rest.find(" + "), rest.find(" > "), rest.size()});
    const std::string_view family = rest.substr(0, std::min(rest.find('.'), end));
    if (name.find(family) == std::string::npos) name.append(name.empty() ? "" : "+").append(family);
    rest.remove_prefix(std::min(end + 3, rest.size()));
  }
  return name;
}

void add(Times& sum, const Times& times) {
  sum.median += times.median;
  sum.min += times.min;
  sum.least += times.least;
}

}  // namespace

ProfileSummary summarize(const Profile& profile, std::size_t turns, const MachinePeaks& limits) {
  ProfileSummary summary{};
  summary.profile = &profile;
  summary.limits = limits;
  summary.turns = turns;
  for (std::size_t run = 0; run < profile.runs.size(); run += turns) {
    summary.rounds.push_back({profile.runs[run].start, profile.runs[run + turns - 1].end});
  }
  std::size_t run_bytes = profile.arena_bytes;
  for (const Profile::Step& step : profile.steps) {
    // A step that only some turns take reads its weights in only those runs.
    run_bytes +=
        step.weight_bytes * std::min(step.calls.size(), profile.runs.size()) / profile.runs.size();
  }

  for (const Profile::Step& step : profile.steps) {
    StepSummary& row = summary.steps.emplace_back(summarize_step(step, summary, run_bytes));
    const Times times = row.times;
    const std::string& name = row.family = family_of(step);
    auto family = std::ranges::find(summary.families, name, &FamilySummary::name);
    if (family == summary.families.end()) family = summary.families.insert(family, {name, {}});
    ++family->steps;
    add(family->times, times);
    add(summary.all_steps, times);
  }
  std::ranges::stable_sort(summary.families, std::greater(),
                           [](const FamilySummary& family) { return family.times.median; });
  summary.binding = times_of(profile.binds, summary);
  summary.compiling = times_of(profile.compiles, summary);
  summary.run = times_of(profile.runs, summary);
  summary.run.least = summary.all_steps.least;
  return summary;
}

}  // namespace junco::cli
