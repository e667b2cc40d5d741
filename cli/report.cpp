#include "report.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "messages.hpp"

namespace junco::cli {
namespace {

using Json = nlohmann::ordered_json;

// To three decimals.
double in_units(double seconds, double units_per_second) {
  return std::round(seconds * units_per_second * 1000) / 1000;
}

// One line of ASCII. Bytes that are not UTF-8, as a path may have, become U+FFFD.
std::string dump(const Json& json) {
  return json.dump(-1, ' ', true, Json::error_handler_t::replace) + "\n";
}

Json types_json(const std::vector<TensorType>& types) {
  Json list = Json::array();
  for (const TensorType& type : types) {
    list.push_back({{"dtype", to_string(type.dtype)},
                    {"shape", std::vector<std::int64_t>(type.shape.begin(), type.shape.end())}});
  }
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

Json step_json(const StepSummary& row, const ProfileSummary& summary) {
  const Profile::Step& step = *row.step;
  Json json = {{"nodes", step.nodes},
               {"backend", step.backend},
               {"kernel", step.kernel},
               {"inputs", types_json(step.inputs)},
               {"outputs", types_json(step.outputs)},
               {"threads", step.threads},
               {"is_copy", step.is_copy},
               {"is_fallback", step.is_fallback},
               {"float_products", step.float_products},
               {"integer_products", step.integer_products},
               {"tensor_bytes", step.tensor_bytes},
               {"weight_bytes", step.weight_bytes},
               {"calls", row.calls},
               {"bound", row.is_compute_bound ? "compute" : "memory"}};
  json.update(times_json(row.times, summary));
  return json;
}

Json limits_json(const MachineLimits& limits) {
  Json bandwidths = Json::array();
  for (const auto& [working_set, bytes] : limits.bandwidths) {
    bandwidths.push_back({{"working_set", working_set}, {"gb_per_s", in_units(bytes, 1e-9)}});
  }
  return {{"float_gmac_per_s", in_units(limits.float_products, 1e-9)},
          {"integer_gmac_per_s", in_units(limits.integer_products, 1e-9)},
          {"bandwidths", bandwidths}};
}

}  // namespace

std::string to_text(const BenchReport& report) {
  const Timing& timing = report.timing;
  std::string text;
  const auto row = [&](std::string_view name, const auto& value) {
    text += fmt::format("{:11}{}\n", name, value);
  };
  row("median", format_duration(timing.median));
  row("p99", format_duration(timing.p99));
  row("min", format_duration(timing.min));
  row("runs", timing.runs_per_sample == 1
                  ? fmt::to_string(timing.runs)
                  : fmt::format("{}, timed {} at a time", timing.runs, timing.runs_per_sample));
  row("load", format_duration(report.load_seconds));
  row("first run", format_duration(report.first_run_seconds));
  row("arena", fmt::format("{} bytes", report.arena_bytes));
  row("backends", fmt::format("{}", fmt::join(report.backends, ",")));
  row("isa", report.isa);
  row("threads", report.threads);
  return text;
}

std::string to_json(const BenchReport& report) {
  const Timing& timing = report.timing;
  return dump({{"model", report.model},
               {"median_us", in_units(timing.median, 1e6)},
               {"p99_us", in_units(timing.p99, 1e6)},
               {"min_us", in_units(timing.min, 1e6)},
               {"runs", timing.runs},
               {"runs_per_sample", timing.runs_per_sample},
               {"load_ms", in_units(report.load_seconds, 1e3)},
               {"first_run_ms", in_units(report.first_run_seconds, 1e3)},
               {"arena_bytes", report.arena_bytes},
               {"backends", report.backends},
               {"isa", report.isa},
               {"threads", report.threads}});
}

std::string to_json(const ProfileSummary& summary) {
  Json steps = Json::array();
  for (const StepSummary& row : summary.steps) steps.push_back(step_json(row, summary));
  Json families = Json::array();
  for (const auto& [name, times, count] : summary.families) {
    families.push_back({{"name", name}, {"steps", count}});
    families.back().update(times_json(times, summary));
  }
  return dump({{"model", summary.model},
               {"median_us", in_units(summary.run.median, 1e6)},
               {"min_us", in_units(summary.run.min, 1e6)},
               {"runs", summary.profile->runs.size()},
               {"arena_bytes", summary.profile->arena_bytes},
               {"live_bytes", summary.profile->live_bytes},
               {"backends", summary.options.backends},
               {"isa", summary.options.isa},
               {"threads", summary.options.threads},
               {"limits", limits_json(summary.limits)},
               {"families", families},
               {"steps", steps}});
}

std::string to_trace(const ProfileSummary& summary) {
  const Profile::Interval run =
      std::ranges::min(summary.profile->runs, {}, [&](const Profile::Interval& other) {
        return std::abs(other.end - other.start - summary.run.median);
      });
  Json events = Json::array();
  const auto add_event = [&](const std::string& name, const std::string& category,
                             const Profile::Interval& call, const Json& details) {
    // Both ends are rounded, so that neighbours cannot overlap.
    const double start = in_units(call.start - run.start, 1e6);
    events.push_back({{"name", name},
                      {"cat", category},
                      {"ph", "X"},
                      {"ts", start},
                      {"dur", in_units(in_units(call.end - run.start, 1e6) - start, 1)},
                      {"pid", 1},
                      {"tid", 1},
                      {"args", details}});
  };
  add_event(summary.model, "run", run, {{"isa", summary.options.isa}});
  for (const StepSummary& row : summary.steps) {
    const Json details = step_json(row, summary);
    for (const Profile::Interval& call : row.step->calls) {
      if (call.start < run.start || call.end > run.end) continue;
      add_event(row.step->nodes, row.step->backend, call, details);
    }
  }
  return dump({{"traceEvents", events}, {"displayTimeUnit", "ns"}});
}

}  // namespace junco::cli
