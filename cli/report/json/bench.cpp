#include "report/bench_report.hpp"
#include "report/json/first_runs.hpp"

namespace junco::cli {

std::string to_json(const BenchReport& report) {
  const Timing& timing = report.timing;
  Json json = {{"model", report.model},
               {"median_us", in_units(timing.median, 1e6)},
               {"p99_us", in_units(timing.p99, 1e6)},
               {"min_us", in_units(timing.min, 1e6)},
               {"runs", timing.runs},
               {"runs_per_sample", timing.runs_per_sample},
               {"turns", report.turns},
               {"bind_us", in_units(timing.binding, 1e6)},
               {"compile_us", in_units(timing.compiling, 1e6)},
               {"load_ms", in_units(report.load_seconds, 1e3)}};
  json.update(first_runs_json(report.first_runs));
  json.update({{"arena_bytes", report.arena_bytes},
               {"backends", report.backends},
               {"isa", report.isa},
               {"precision", report.precision},
               {"threads", report.threads}});
  return dump(json) + '\n';
}

}  // namespace junco::cli
