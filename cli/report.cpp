#include "report.hpp"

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

}  // namespace junco::cli
