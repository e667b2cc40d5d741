#include <fmt/format.h>

#include "messages.hpp"
#include "report/bench_report.hpp"

namespace junco::cli {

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
  if (report.turns > 1) row("turns", report.turns);
  const auto part_of_a_run = [](double seconds) {
    return seconds > 0 ? format_duration(seconds) + " of the mean run" : "none in these runs";
  };
  row("binding", part_of_a_run(timing.binding));
  if (timing.compiling > 0) row("compiling", part_of_a_run(timing.compiling));
  row("load", format_duration(report.load_seconds));
  for (const Row& line : first_run_rows(report.first_runs)) row(line[0], line[1]);
  row("arena", fmt::format("{} bytes", report.arena_bytes));
  row("backends", fmt::format("{}", fmt::join(report.backends, ",")));
  row("isa", report.isa);
  row("precision", report.precision);
  row("threads", report.threads);
  return text;
}

}  // namespace junco::cli
