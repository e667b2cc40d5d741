#include "report/json/profile.hpp"

#include <algorithm>
#include <cmath>

#include "report/json/first_runs.hpp"

namespace junco::cli {
namespace {

Json types_json(const std::vector<TensorType>& types) {
  Json list = Json::array();
  for (const TensorType& type : types) list.push_back(type_json(type));
  return list;
}

Json times_json(const Times& times, const ProfileSummary& summary) {
  const auto ratio = [](double part, double whole) {
    return whole > 0 ? std::round(part / whole * 1e4) / 1e4 : 0;
  };
  return {{"median_us", in_units(times.median, 1e6)},
          {"min_us", in_units(times.min, 1e6)},
          {"share", ratio(times.median, summary.all_steps.median)},
          {"of_limit", ratio(times.least, times.min)}};
}

Json limits_json(const MachinePeaks& limits) {
  Json bandwidths = Json::array();
  for (const auto& [working_set, bytes] : limits.bandwidths) {
    bandwidths.push_back({{"working_set", working_set}, {"gb_per_s", in_units(bytes, 1e-9)}});
  }
  return {{"float_gmac_per_s", in_units(limits.float_products, 1e-9)},
          {"integer_gmac_per_s", in_units(limits.integer_products, 1e-9)},
          {"bandwidths", bandwidths}};
}

}  // namespace

Json step_json(const StepSummary& row, const ProfileSummary& summary) {
  const Profile::Step& step = *row.step;
  Json json = {{"nodes", step.nodes},
               {"backend", step.backend},
               {"kernel", step.kernel},
               {"family", row.family},
               {"inputs", types_json(step.inputs)},
               {"outputs", types_json(step.outputs)},
               {"threads", step.threads},
               {"is_copy", step.is_copy},
               {"is_fallback", step.is_fallback},
               {"is_on_device", step.is_on_device},
               {"float_products", step.float_products},
               {"integer_products", step.integer_products},
               {"tensor_bytes", step.tensor_bytes},
               {"weight_bytes", step.weight_bytes},
               {"calls", row.calls},
               {"bound", row.is_compute_bound ? "compute" : "memory"}};
  json.update(times_json(row.times, summary));
  return json;
}

Json profile_json(const ProfileSummary& summary) {
  Json steps = Json::array();
  for (const StepSummary& row : summary.steps) steps.push_back(step_json(row, summary));
  Json families = Json::array();
  for (const auto& [name, times, count] : summary.families) {
    families.push_back({{"name", name}, {"steps", count}});
    families.back().update(times_json(times, summary));
  }
  Json json = {{"model", summary.model},
               {"median_us", in_units(summary.run.median, 1e6)},
               {"min_us", in_units(summary.run.min, 1e6)},
               {"runs", summary.profile->runs.size()},
               {"turns", summary.turns},
               {"bind_us", in_units(summary.binding.median, 1e6)},
               {"compile_us", in_units(summary.compiling.median, 1e6)}};
  json.update(first_runs_json(summary.first_runs));
  json.update({{"arena_bytes", summary.profile->arena_bytes},
               {"live_bytes", summary.profile->live_bytes},
               {"device_arena_bytes", summary.profile->device_arena_bytes},
               {"backends", summary.options.backends},
               {"isa", summary.options.isa},
               {"precision", summary.options.precision},
               {"threads", summary.options.threads},
               {"limits", limits_json(summary.limits)},
               {"families", families},
               {"steps", steps}});
  return json;
}

Profile::Interval median_round(const ProfileSummary& summary) {
  const double median = summary.run.median * static_cast<double>(summary.turns);
  return std::ranges::min(summary.rounds, {}, [&](const Profile::Interval& round) {
    return std::abs(round.end - round.start - median);
  });
}

bool is_within(const Profile::Interval& call, const Profile::Interval& round) {
  return call.start >= round.start && call.end <= round.end;
}

std::string to_json(const ProfileSummary& summary) { return dump(profile_json(summary)) + '\n'; }

}  // namespace junco::cli
