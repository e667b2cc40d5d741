#include <algorithm>
#include <limits>

#include <fmt/core.h>

#include "commands/commands.hpp"
#include "commands/timed_inputs.hpp"
#include "io/output_file.hpp"
#include "report/joined_profile.hpp"
#include "report/profile_summary.hpp"
#include "stopwatch.hpp"

namespace junco::cli {
namespace {

// Bounds the memory of a long measurement.
constexpr double most_calls = 4e6;

double warm_up_seconds(double seconds) { return std::min(seconds / 10, 0.5); }

/// Warms up, and returns how many runs fit in `seconds`.
int count_runs(Session& session, const std::vector<Tensor>& inputs, double seconds) {
  double shortest = std::numeric_limits<double>::infinity();
  double calls = 1;
  const Stopwatch warming;
  do {
    const Profile one = session.profile(inputs);
    shortest = std::min(shortest, one.runs[0].end - one.runs[0].start);
    calls = 1;
    for (const Profile::Step& step : one.steps) calls += static_cast<double>(step.calls.size());
  } while (warming.seconds() < warm_up_seconds(seconds));
  return static_cast<int>(std::max(std::min(seconds / shortest, most_calls / calls), 1.0));
}

/// At least one.
Profile profile_rounds(Session& session, const Turns& turns, double seconds) {
  JoinedProfile joined;
  const Stopwatch whole;
  do {
    for (const std::vector<Tensor>& inputs : turns) joined.add(session.profile(inputs));
  } while (whole.seconds() < seconds && static_cast<double>(joined.calls()) < most_calls);
  return std::move(joined).finish();
}

Profile profile_turns(Session& session, const Turns& turns, double seconds) {
  if (turns.size() == 1) return session.profile(turns[0], count_runs(session, turns[0], seconds));
  profile_rounds(session, turns, warm_up_seconds(seconds));
  return profile_rounds(session, turns, seconds);
}

}  // namespace

void profile(const ProfileArguments& arguments) {
  const ModelFile file(arguments.model);
  const Destination destinations[] = {{"--trace", arguments.trace}, {"--html", arguments.html}};
  const Turns turns = inputs_for_timing(file, arguments.inputs, destinations);
  Session session(file.model());
  const FirstRuns first_runs = time_first_runs(session, turns);
  const Profile profile = profile_turns(session, turns, arguments.seconds);
  ProfileSummary summary = summarize(profile, turns.size(), measure_peaks(file.model().options()));
  summary.first_runs = first_runs;
  summary.options = file.model().options();
  summary.model = arguments.model.path;
  if (!arguments.trace.empty()) io::write_whole_file(arguments.trace, to_trace(summary));
  if (!arguments.html.empty()) io::write_whole_file(arguments.html, to_html(summary));
  fmt::print("{}", arguments.json ? to_json(summary) : to_text(summary));
}

}  // namespace junco::cli
