#pragma once

#include <limits>
#include <source_location>

#include "support/tensors.hpp"

namespace junco::test {

constexpr float infinity = std::numeric_limits<float>::infinity();
constexpr float not_a_number = std::numeric_limits<float>::quiet_NaN();
constexpr std::int64_t largest = std::numeric_limits<std::int64_t>::max();
constexpr std::int64_t unknown = Shape::unknown;

/// A tensor that stores `values`, each of which the dtype can hold.
Tensor tensor(const Encoding& encoding, const Shape& shape, List<double> values);
Tensor floats(const Shape& shape, List<double> values);
/// An int64 vector.
Tensor ints(List<std::int64_t> values);
/// Element `i` is `i * 7 % 11 - 5`.
Tensor ramp(const Shape& shape, const Encoding& encoding = {});

inline Encoding int8(float scale, int zero_point) { return {DType::i8, {scale, zero_point}}; }
inline Encoding uint8(float scale, int zero_point) { return {DType::u8, {scale, zero_point}}; }
inline Encoding int16(float scale, int zero_point) { return {DType::i16, {scale, zero_point}}; }

/// Checks the reference's result, and that inference agrees with it whichever of the operands'
/// values, extents and ranks are hidden.
void expect_result(const Op& op, List<Tensor> operands, const Tensor& expected,
                   double tolerance = 0, std::source_location at = std::source_location::current());

/// Every backend, less "opencl" on a machine with no device.
std::vector<std::string> usable_backends();

}  // namespace junco::test
