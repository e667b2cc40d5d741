#include "report/json/profile.hpp"

namespace junco::cli {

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

}  // namespace junco::cli
