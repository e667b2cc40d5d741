#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "report/first_runs.hpp"

// What `junco bench` measures, and the forms in which it is printed.

namespace junco::cli {

/// The time of one call, in seconds.
struct Timing {
  double min = 0;
  double median = 0;
  double p99 = 0;
  std::int64_t runs = 0;
  /// Above 1, the times are those of the mean call in each sample.
  std::int64_t runs_per_sample = 1;
  // Parts of the mean call.
  double binding = 0;
  double compiling = 0;
};

struct BenchReport {
  std::string model;
  Timing timing;
  std::size_t turns = 1;
  double load_seconds = 0;
  FirstRuns first_runs;
  std::size_t arena_bytes = 0;
  std::vector<std::string> backends;
  std::string isa;
  std::string precision;
  int threads = 0;
};

std::string to_text(const BenchReport& report);
std::string to_json(const BenchReport& report);

}  // namespace junco::cli
