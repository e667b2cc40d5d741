#include "inspect/mismatch.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <limits>

#include "core/check.hpp"
#include "core/dtype.hpp"
#include "io/convert.hpp"

namespace junco::inspect {
namespace {

std::vector<double> stored_values(const Tensor& tensor) {
  return io::real_values(tensor.reinterpret({tensor.dtype(), tensor.shape()}));
}

double gap_between(double a, double b, DType dtype) {
  // Integers whose bytes differ may still be equal as doubles.
  if (!is_float(dtype)) return std::max(std::abs(a - b), 1.0);
  if (a == b || (std::isnan(a) && std::isnan(b))) return 0;
  return std::isnan(a - b) ? std::numeric_limits<double>::infinity() : std::abs(a - b);
}

}  // namespace

double allowed_gap(const Tensor& expected, const Tolerance& tolerance) {
  const DType dtype = expected.dtype();
  if (!is_float(dtype) || expected.elements() == 0) return tolerance.steps;
  const double two_steps = dtype == DType::f16 ? 0x1p-9 : dtype == DType::bf16 ? 0x1p-6 : 0;
  return std::ranges::max(magnitudes_of(expected)) * std::max(tolerance.relative, two_steps);
}

std::optional<std::string> find_mismatch(const Tensor& actual, const Tensor& expected,
                                         const Tolerance& tolerance) {
  return find_mismatch_beyond(actual, expected,
                              Bounds(expected.elements(), allowed_gap(expected, tolerance)));
}

std::optional<std::string> find_mismatch_beyond(const Tensor& actual, const Tensor& expected,
                                                const Bounds& bounds) {
  const DType dtype = expected.dtype();
  if (actual.dtype() != dtype || actual.shape() != expected.shape()) {
    return fmt::format("it is {}{}, expected {}{}", actual.dtype(), actual.shape(), dtype,
                       expected.shape());
  }
  const auto has_same_bytes = [&](std::size_t offset, std::size_t size) {
    return std::memcmp(static_cast<const std::byte*>(actual.data()) + offset,
                       static_cast<const std::byte*>(expected.data()) + offset, size) == 0;
  };
  if (has_same_bytes(0, expected.bytes())) return {};

  const std::vector<double> got = stored_values(actual);
  const std::vector<double> wanted = stored_values(expected);
  const auto allowed = [&](std::size_t i) { return bounds.empty() ? 0 : bounds[i]; };
  std::size_t count = 0;
  std::size_t worst = 0;
  double widest = 0;
  for (std::size_t i = 0; i < got.size(); ++i) {
    if (has_same_bytes(i * size_of(dtype), size_of(dtype))) continue;
    const double gap = gap_between(got[i], wanted[i], dtype);
    if (gap <= allowed(i)) continue;
    ++count;
    if (gap > widest) std::tie(widest, worst) = std::pair(gap, i);
  }
  if (count == 0) return {};
  return fmt::format("{} of {} elements differ, most at {}: {}, expected {}{}", count, got.size(),
                     io::position_of(static_cast<std::int64_t>(worst), expected.shape()),
                     io::format_number(got[worst], dtype), io::format_number(wanted[worst], dtype),
                     allowed(worst) > 0 ? fmt::format(" within {:.3g}", allowed(worst)) : "");
}

}  // namespace junco::inspect
