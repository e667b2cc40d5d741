#pragma once

#include <algorithm>
#include <vector>

#include "junco/profile.hpp"

namespace junco::cli {

/// The lower one, if there are two. There is at least one sample.
inline double median_of(std::vector<double> samples) {
  std::ranges::sort(samples);
  return samples[(samples.size() - 1) / 2];
}

inline double total_seconds(const std::vector<Profile::Interval>& intervals) {
  double seconds = 0;
  for (const auto& [start, end] : intervals) seconds += end - start;
  return seconds;
}

}  // namespace junco::cli
