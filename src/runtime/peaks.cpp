#include <algorithm>
#include <chrono>
#include <cstring>

#include "core/buffer.hpp"
#include "junco/profile.hpp"
#include "kernels/peak.hpp"
#include "kernels/table.hpp"
#include "runtime/options.hpp"

namespace junco {
namespace {

constexpr std::size_t smallest_working_set = 16 << 10;
constexpr std::size_t largest_working_set = 64 << 20;

/// The shortest of the calls that fit in `seconds`, and of two at the least.
template <class Call>
double shortest_time(double seconds, const Call& call) {
  using Clock = std::chrono::steady_clock;
  double shortest = 0;
  double total = 0;
  for (int calls = 0; calls < 2 || total < seconds; ++calls) {
    const Clock::time_point start = Clock::now();
    call();
    const double time = std::chrono::duration<double>(Clock::now() - start).count();
    shortest = calls == 0 ? time : std::min(shortest, time);
    total += time;
  }
  return std::max(shortest, 1e-9);
}

double product_rate(kernels::Isa isa, DType dtype) {
  const auto multiply = kernels::find_kernel<kernels::PeakProductsArgs>(isa, "multiply", dtype);
  std::int64_t products = 0;
  const double seconds = shortest_time(0.002, [&] { multiply({5'000, &products}); });
  return static_cast<double>(products) / seconds;
}

/// The better of reading and copying.
double bandwidth(kernels::Isa isa, std::byte* memory, std::size_t bytes) {
  // Enough for the clock's own time not to count.
  const std::int64_t turns = std::max<std::int64_t>((4 << 20) / bytes, 1);
  const kernels::PeakMemoryArgs args{memory, static_cast<std::ptrdiff_t>(bytes), turns};
  double best = 0;
  for (const char* variant : {"read", "copy"}) {
    const auto kernel = kernels::find_kernel<kernels::PeakMemoryArgs>(isa, variant, DType::u8);
    const double seconds = shortest_time(0.002, [&] { kernel(args); });
    best = std::max(best, static_cast<double>(args.bytes * turns) / seconds);
  }
  return best;
}

}  // namespace

MachinePeaks measure_peaks(const Options& options) {
  const kernels::Isa isa = runtime::isa_of(runtime::resolve(options));
  MachinePeaks limits;
  const Buffer memory = allocate(largest_working_set);
  std::memset(memory.get(), 1, largest_working_set);  // untouched pages would all be one page
  for (std::size_t bytes = smallest_working_set; bytes <= largest_working_set; bytes *= 2) {
    limits.bandwidths.push_back({bytes, bandwidth(isa, memory.get(), bytes)});
    // Spread over the whole measurement, since a shared core's speed comes and goes.
    limits.float_products = std::max(limits.float_products, product_rate(isa, DType::f32));
    limits.integer_products = std::max(limits.integer_products, product_rate(isa, DType::u8));
  }
  return limits;
}

}  // namespace junco
