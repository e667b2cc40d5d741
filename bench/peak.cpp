#include "peak.hpp"

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <map>

#define JUNCO_DECLARE(isa)                          \
  namespace junco::kernels::isa {                   \
  std::int64_t multiply_floats(std::int64_t turns); \
  std::int64_t multiply_bytes(std::int64_t turns);  \
  }
JUNCO_FOR_EACH_ISA(JUNCO_DECLARE)

namespace junco::bench {
namespace {

double best_rate(std::int64_t (*multiply)(std::int64_t turns)) {
  using Clock = std::chrono::steady_clock;
  double best = 0;
  for (int attempt = 0; attempt < 200; ++attempt) {
    const Clock::time_point start = Clock::now();
    const auto products = static_cast<double>(multiply(200'000));
    best = std::max(best, products / std::chrono::duration<double>(Clock::now() - start).count());
  }
  return best;
}

Peak measure(const std::string& name) {
#define JUNCO_MEASURE(isa)                                                                      \
  if (name == #isa) {                                                                           \
    return {best_rate(kernels::isa::multiply_floats), best_rate(kernels::isa::multiply_bytes)}; \
  }
  JUNCO_FOR_EACH_ISA(JUNCO_MEASURE)
  return {};
}

}  // namespace

Peak peak_of(const std::string& isa) {
  static std::map<std::string, Peak> peaks;
  if (!peaks.contains(isa)) peaks[isa] = measure(isa);
  return peaks[isa];
}

}  // namespace junco::bench
