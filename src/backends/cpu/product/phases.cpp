#include "backends/cpu/product/phases.hpp"

#include <algorithm>
#include <map>
#include <numeric>

#include "core/arithmetic.hpp"

namespace junco::backends::cpu {

std::vector<Phases> phases_of(const ops::WindowAxis& axis) {
  const std::int64_t common = std::gcd(axis.stride, axis.dilation);
  const std::int64_t tap_step = axis.stride / common;
  std::map<std::int64_t, std::int64_t> first_taps;  // by phase
  for (std::int64_t tap = 0; tap < std::min(axis.size, tap_step); ++tap) {
    first_taps[tap * axis.dilation % axis.stride] = tap;
  }
  std::vector<Phases> all;
  std::int64_t end = 0;
  for (const auto& [phase, tap] : first_taps) {
    if (phase > end) all.push_back({end, phase - end});
    const std::int64_t taps = ceil_div(axis.size - tap, tap_step);
    const std::int64_t delay = tap * axis.dilation / axis.stride;
    if (all.empty() || all.back().taps != taps || all.back().delay != delay) {
      all.push_back({phase, 0, taps, delay, axis.dilation / common, tap_step});
    }
    all.back().first_taps.push_back(tap);
    ++all.back().count;
    end = phase + 1;
  }
  if (axis.stride > end) all.push_back({end, axis.stride - end});
  return all;
}

}  // namespace junco::backends::cpu
