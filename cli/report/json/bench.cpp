#include "report/bench_report.hpp"
#include "report/json/json.hpp"

namespace junco::cli {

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

}  // namespace junco::cli
