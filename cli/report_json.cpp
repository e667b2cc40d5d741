#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "json.hpp"
#include "messages.hpp"
#include "report.hpp"
#include "results.hpp"

namespace junco::cli {
namespace {

// To three decimals.
double in_units(double seconds, double units_per_second) {
  return std::round(seconds * units_per_second * 1000) / 1000;
}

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

Json limits_json(const MachinePeaks& limits) {
  Json bandwidths = Json::array();
  for (const auto& [working_set, bytes] : limits.bandwidths) {
    bandwidths.push_back({{"working_set", working_set}, {"gb_per_s", in_units(bytes, 1e-9)}});
  }
  return {{"float_gmac_per_s", in_units(limits.float_products, 1e-9)},
          {"integer_gmac_per_s", in_units(limits.integer_products, 1e-9)},
          {"bandwidths", bandwidths}};
}

Json profile_json(const ProfileSummary& summary) {
  Json steps = Json::array();
  for (const StepSummary& row : summary.steps) steps.push_back(step_json(row, summary));
  Json families = Json::array();
  for (const auto& [name, times, count] : summary.families) {
    families.push_back({{"name", name}, {"steps", count}});
    families.back().update(times_json(times, summary));
  }
  return {{"model", summary.model},
          {"median_us", in_units(summary.run.median, 1e6)},
          {"min_us", in_units(summary.run.min, 1e6)},
          {"runs", summary.profile->runs.size()},
          {"arena_bytes", summary.profile->arena_bytes},
          {"live_bytes", summary.profile->live_bytes},
          {"device_arena_bytes", summary.profile->device_arena_bytes},
          {"backends", summary.options.backends},
          {"isa", summary.options.isa},
          {"precision", summary.options.precision},
          {"threads", summary.options.threads},
          {"limits", limits_json(summary.limits)},
          {"families", families},
          {"steps", steps}};
}

Profile::Interval median_run(const ProfileSummary& summary) {
  return std::ranges::min(summary.profile->runs, {}, [&](const Profile::Interval& run) {
    return std::abs(run.end - run.start - summary.run.median);
  });
}

bool is_within(const Profile::Interval& call, const Profile::Interval& run) {
  return call.start >= run.start && call.end <= run.end;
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
  row("precision", report.precision);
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
               {"precision", report.precision},
               {"threads", report.threads}}) +
         '\n';
}

std::string to_json(const ProfileSummary& summary) { return dump(profile_json(summary)) + '\n'; }

std::string to_trace(const ProfileSummary& summary) {
  const Profile::Interval run = median_run(summary);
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
      if (is_within(call, run)) add_event(row.step->nodes, row.step->backend, call, details);
    }
  }
  return dump({{"traceEvents", events}, {"displayTimeUnit", "ns"}}) + '\n';
}

std::string to_html(const ProfileSummary& summary) {
  const Profile::Interval run = median_run(summary);
  Json calls = Json::array();
  for (std::size_t i = 0; i < summary.steps.size(); ++i) {
    for (const Profile::Interval& call : summary.steps[i].step->calls) {
      if (!is_within(call, run)) continue;
      calls.push_back(
          {i, in_units(call.start - run.start, 1e6), in_units(call.end - call.start, 1e6)});
    }
  }
  std::string data;
  for (const char c : dump({{"profile", profile_json(summary)},
                            {"run_us", in_units(run.end - run.start, 1e6)},
                            {"calls", calls}})) {
    c == '<' ? data += "\\u003c" : data += c;  // so that no name can end the script
  }
  std::string page =
#include "profile_page.inc"
      ;
  constexpr std::string_view place = "PROFILE_DATA";
  return page.replace(page.find(place), place.size(), data);
}

std::string quote_for_json(const std::string& text) { return dump(text); }

}  // namespace junco::cli
