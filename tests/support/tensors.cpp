#include "support/tensors.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>

#include "core/dtype.hpp"
#include "core/half.hpp"

namespace junco::test {
namespace {

template <class T>
T random_element(Random& random) {
  std::uniform_real_distribution<double> real(-1, 1);
  if constexpr (std::is_same_v<T, Float16>) {
    return to_float16(real(random));
  } else if constexpr (std::is_same_v<T, BFloat16>) {
    return to_bfloat16(real(random));
  } else if constexpr (std::is_floating_point_v<T>) {
    return static_cast<T>(real(random));
  } else if constexpr (std::is_same_v<T, bool>) {
    return random() % 2 == 1;
  } else {
    const std::uint64_t high = sizeof(T) > 4 ? random() : 0;
    return static_cast<T>(high << 32 | random());
  }
}

bool is_near(double actual, double expected, double tolerance) {
  if (std::isnan(actual) || std::isnan(expected)) return std::isnan(actual) && std::isnan(expected);
  if (std::isinf(expected)) return actual == expected;
  return std::abs(actual - expected) <= tolerance * std::max(1.0, std::abs(expected));
}

}  // namespace

std::int64_t pick(Random& random, std::int64_t low, std::int64_t high) {
  return std::uniform_int_distribution<std::int64_t>(low, high)(random);
}

Tensor random_tensor(Random& random, const TensorType& type) {
  Tensor tensor(type);
  visit_dtype(type.dtype, [&]<class T>(T) {
    for (T& value : tensor.mutable_values<T>()) value = random_element<T>(random);
  });
  return tensor;
}

Tensor random_floats_in(Random& random, DType fitted, const Shape& shape) {
  return apply(Cast{DType::f32}, {random_tensor(random, {fitted, shape})});
}

double element(const Tensor& tensor, std::int64_t index) {
  return visit_dtype(tensor.dtype(), [&]<class T>(T) -> double {
    const T value = static_cast<const T*>(tensor.data())[index];
    if constexpr (std::is_arithmetic_v<T>) {
      return static_cast<double>(value);
    } else {
      return to_float(value);
    }
  });
}

testing::AssertionResult same(const Tensor& actual, const Tensor& expected, double tolerance) {
  if (actual.type() != expected.type()) {
    return testing::AssertionFailure()
           << "is " << to_string(actual.type()) << ", expected " << to_string(expected.type());
  }
  const std::size_t size = size_of(actual.dtype());
  const auto* actual_bytes = static_cast<const char*>(actual.data());
  const auto* expected_bytes = static_cast<const char*>(expected.data());
  for (std::int64_t i = 0; i < actual.elements(); ++i) {
    if (std::memcmp(actual_bytes + i * size, expected_bytes + i * size, size) == 0) continue;
    if (is_float(actual.dtype()) && is_near(element(actual, i), element(expected, i), tolerance)) {
      continue;
    }
    return testing::AssertionFailure()
           << "element " << i << " of " << to_string(actual.type()) << " is " << element(actual, i)
           << ", expected " << element(expected, i);
  }
  return testing::AssertionSuccess();
}

}  // namespace junco::test
