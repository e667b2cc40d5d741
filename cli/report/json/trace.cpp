#include "report/json/first_runs.hpp"
#include "report/json/profile.hpp"

namespace junco::cli {

std::string to_trace(const ProfileSummary& summary) {
  const Profile::Interval round = median_round(summary);
  Json events = Json::array();
  const auto add_events = [&](const std::string& name, const std::string& category,
                              const std::vector<Profile::Interval>& calls, const Json& details) {
    for (const Profile::Interval& call : calls) {
      if (!is_within(call, round)) continue;
      // Both ends are rounded, so that neighbours cannot overlap.
      const double start = in_units(call.start - round.start, 1e6);
      events.push_back({{"name", name},
                        {"cat", category},
                        {"ph", "X"},
                        {"ts", start},
                        {"dur", in_units(in_units(call.end - round.start, 1e6) - start, 1)},
                        {"pid", 1},
                        {"tid", 1},
                        {"args", details}});
    }
  };
  Json of_runs = {{"isa", summary.options.isa}};
  of_runs.update(first_runs_json(summary.first_runs));
  add_events(summary.model, "run", summary.profile->runs, of_runs);
  add_events("binding", "plan", summary.profile->binds, Json::object());
  add_events("compiling", "plan", summary.profile->compiles, Json::object());
  for (const StepSummary& row : summary.steps) {
    add_events(row.step->nodes, row.step->backend, row.step->calls, step_json(row, summary));
  }
  return dump({{"traceEvents", events}, {"displayTimeUnit", "ns"}}) + '\n';
}

}  // namespace junco::cli
