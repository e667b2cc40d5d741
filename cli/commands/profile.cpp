#include <algorithm>

#include <fmt/core.h>

#include "commands/commands.hpp"
#include "commands/first_run.hpp"
#include "io/output_file.hpp"
#include "report/profile_summary.hpp"
#include "stopwatch.hpp"

namespace junco::cli {
namespace {

// Bounds the memory of a long measurement.
constexpr double most_calls = 4e6;

/// Warms up, and returns how many runs fit in `seconds`.
int count_runs(FirstRun& first, double seconds) {
  double shortest = first.seconds;
  double calls = 1;
  const Stopwatch warming;
  do {
    const Profile one = first.session.profile(first.inputs);
    shortest = std::min(shortest, one.runs[0].end - one.runs[0].start);
    calls = 1;
    for (const Profile::Step& step : one.steps) calls += static_cast<double>(step.calls.size());
  } while (warming.seconds() < std::min(seconds / 10, 0.5));
  return static_cast<int>(std::max(std::min(seconds / shortest, most_calls / calls), 1.0));
}

}  // namespace

void profile(const ProfileArguments& arguments) {
  const ModelFile file(arguments.model);
  const Destination destinations[] = {{"--trace", arguments.trace}, {"--html", arguments.html}};
  check_destinations(destinations, file.files_with(InputReader(file, arguments.inputs).requests()));
  FirstRun first = run_once(file.model(), inputs_for_timing(file, arguments.inputs));
  const Profile profile = first.session.profile(first.inputs, count_runs(first, arguments.seconds));
  ProfileSummary summary = summarize(profile, measure_peaks(file.model().options()));
  summary.options = file.model().options();
  summary.model = arguments.model.path;
  if (!arguments.trace.empty()) io::write_whole_file(arguments.trace, to_trace(summary));
  if (!arguments.html.empty()) io::write_whole_file(arguments.html, to_html(summary));
  fmt::print("{}", arguments.json ? to_json(summary) : to_text(summary));
}

}  // namespace junco::cli
