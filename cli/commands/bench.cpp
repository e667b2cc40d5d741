#include <algorithm>
#include <cmath>

#include <fmt/core.h>

#include "commands/commands.hpp"
#include "commands/timed_inputs.hpp"
#include "report/bench_report.hpp"
#include "report/statistics.hpp"
#include "stopwatch.hpp"

namespace junco::cli {
namespace {

// Reading the clock takes tens of nanoseconds, which is under 1% of a sample this long.
constexpr double shortest_sample_seconds = 5e-6;
// Bounds the memory of a long measurement.
constexpr double most_samples = 1e6;

// Calls in groups of `group` for `seconds`, and on to the end of a round. Returns each group's
// mean, sorted.
template <class Call>
std::vector<double> sample(const Call& call, std::int64_t group, std::size_t turns,
                           double seconds) {
  std::vector<double> samples;
  const Stopwatch whole;
  do {
    const Stopwatch one;
    for (std::int64_t i = 0; i < group; ++i) call();
    samples.push_back(one.seconds() / static_cast<double>(group));
  } while (whole.seconds() < seconds || samples.size() * group % turns != 0);
  std::ranges::sort(samples);
  return samples;
}

// By nearest rank.
double percentile(const std::vector<double>& sorted, std::size_t percent) {
  return sorted[(sorted.size() * percent + 99) / 100 - 1];
}

template <class Call>
Timing measure(const Call& call, std::size_t turns, double seconds) {
  const double warm_up_seconds = std::min(seconds / 10, 0.5);
  // The floor is for a clock that is too coarse to see one call.
  const double estimate = std::max(percentile(sample(call, 1, turns, warm_up_seconds), 50), 1e-8);
  const double sample_seconds = std::clamp(seconds / most_samples, shortest_sample_seconds, 1.0);
  const auto group = static_cast<std::int64_t>(std::ceil(sample_seconds / estimate));

  const std::vector<double> samples = sample(call, group, turns, seconds);
  return {.min = samples.front(),
          .median = percentile(samples, 50),
          .p99 = percentile(samples, 99),
          .runs = std::ssize(samples) * group,
          .runs_per_sample = group};
}

Timing measure_turns(Session& session, const Turns& turns, double seconds) {
  if (turns.size() == 1) {
    const std::vector<Tensor> outputs = session.run(turns[0]);
    return measure([&] { session.run(turns[0], outputs); }, 1, seconds);
  }
  // A job whose shapes vary cannot have its outputs ready.
  std::size_t calls = 0;
  return measure([&] { session.run(turns[calls++ % turns.size()]); }, turns.size(), seconds);
}

/// Only a profile shows it, so this runs one more round.
void add_planning(Session& session, const Turns& turns, Timing& timing) {
  for (const std::vector<Tensor>& inputs : turns) {
    const Profile profile = session.profile(inputs);
    timing.binding += total_seconds(profile.binds) / static_cast<double>(turns.size());
    timing.compiling += total_seconds(profile.compiles) / static_cast<double>(turns.size());
  }
}

}  // namespace

void bench(const BenchArguments& arguments) {
  const ModelFile file(arguments.model);
  const Turns turns = inputs_for_timing(file, arguments.inputs);
  Session session(file.model());
  const FirstRuns first_runs = time_first_runs(session, turns);
  Timing timing = measure_turns(session, turns, arguments.seconds);
  add_planning(session, turns, timing);
  const Options& options = file.model().options();
  const BenchReport report{.model = arguments.model.path,
                           .timing = timing,
                           .turns = turns.size(),
                           .load_seconds = file.load_seconds(),
                           .first_runs = first_runs,
                           .arena_bytes = session.arena_bytes(),
                           .backends = options.backends,
                           .isa = options.isa,
                           .precision = options.precision,
                           .threads = options.threads};
  fmt::print("{}", arguments.json ? to_json(report) : to_text(report));
}

}  // namespace junco::cli
