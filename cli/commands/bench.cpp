#include <algorithm>
#include <cmath>

#include <fmt/core.h>

#include "commands/commands.hpp"
#include "commands/first_run.hpp"
#include "report/bench_report.hpp"
#include "stopwatch.hpp"

namespace junco::cli {
namespace {

// Reading the clock takes tens of nanoseconds, which is under 1% of a sample this long.
constexpr double shortest_sample_seconds = 5e-6;
// Bounds the memory of a long measurement.
constexpr double most_samples = 1e6;

// Calls in groups of `group` for `seconds`, at least once. Returns each group's mean, sorted.
template <class Call>
std::vector<double> sample(const Call& call, std::int64_t group, double seconds) {
  std::vector<double> samples;
  const Stopwatch whole;
  do {
    const Stopwatch one;
    for (std::int64_t i = 0; i < group; ++i) call();
    samples.push_back(one.seconds() / static_cast<double>(group));
  } while (whole.seconds() < seconds);
  std::ranges::sort(samples);
  return samples;
}

// By nearest rank.
double percentile(const std::vector<double>& sorted, std::size_t percent) {
  return sorted[(sorted.size() * percent + 99) / 100 - 1];
}

template <class Call>
Timing measure(const Call& call, double seconds) {
  const double warm_up_seconds = std::min(seconds / 10, 0.5);
  // The floor is for a clock that is too coarse to see one call.
  const double estimate = std::max(percentile(sample(call, 1, warm_up_seconds), 50), 1e-8);
  const double sample_seconds = std::clamp(seconds / most_samples, shortest_sample_seconds, 1.0);
  const auto group = static_cast<std::int64_t>(std::ceil(sample_seconds / estimate));

  const std::vector<double> samples = sample(call, group, seconds);
  return {.min = samples.front(),
          .median = percentile(samples, 50),
          .p99 = percentile(samples, 99),
          .runs = std::ssize(samples) * group,
          .runs_per_sample = group};
}

}  // namespace

void bench(const BenchArguments& arguments) {
  const ModelFile file(arguments.model);
  FirstRun first = run_once(file.model(), inputs_for_timing(file, arguments.inputs));
  const Options& options = file.model().options();
  const BenchReport report{
      .model = arguments.model.path,
      .timing = measure([&] { first.session.run(first.inputs, first.outputs); }, arguments.seconds),
      .load_seconds = file.load_seconds(),
      .first_run_seconds = first.seconds,
      .arena_bytes = first.session.arena_bytes(),
      .backends = options.backends,
      .isa = options.isa,
      .precision = options.precision,
      .threads = options.threads};
  fmt::print("{}", arguments.json ? to_json(report) : to_text(report));
}

}  // namespace junco::cli
