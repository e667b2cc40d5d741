#pragma once

#include <vector>

#include "formats/tflite/converters/encodings.hpp"

// The arithmetic of TFLite's integer recurrent layers, on plain int32 terms. A state feeds every
// rounding back into itself, so these layers round exactly where and how TFLite does.

namespace junco::formats::tflite {

/// Throws Unsupported unless the term has this dtype and one scale.
Quantization quantization_of(std::string_view role, const Term& x, DType dtype);

Term clamped(const Term& x, std::int32_t low, std::int32_t high);
inline Term saturated_to_int16(const Term& x) { return clamped(x, INT16_MIN, INT16_MAX); }

/// `x / 2^bits`, with halves rounded away from zero.
Term shifted_right(const Term& x, int bits);

/// `a * b / 2^bits`, with halves rounded up.
Term high_product(const Term& a, const Term& b, int bits);

/// The exact int32 sums `x [..., K] * weights [N, K]` of 8-bit terms, less their zero points.
Term integer_product(const Term& x, std::int32_t zero_point, const Term& weights,
                     std::int32_t weights_zero_point = 0);

/// Multiplies by real factors, each held as a 31-bit fraction and a power of two.
class Rescaler {
 public:
  /// Each factor serves `run` neighbours along the last axis. Throws Unsupported for a huge one.
  explicit Rescaler(const std::vector<double>& factors, std::int64_t run = 1);

  Term operator()(const Term& x) const;

 private:
  Tensor gains_;  ///< none if all are 1
  Tensor fractions_;
  Tensor shifts_;
  Tensor halves_;
  Tensor negative_halves_;
};

/// A function from int16 values to ones with 15 fractional bits.
class Curve {
 public:
  /// Of values with 3 integer bits.
  static Curve sigmoid();
  /// `integer_bits` is from 0 to 6.
  static Curve tanh(int integer_bits);

  Term operator()(const Term& x) const;

 private:
  Tensor table_;  ///< by the low 16 bits of the argument
};

}  // namespace junco::formats::tflite
