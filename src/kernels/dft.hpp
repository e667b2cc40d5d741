#pragma once

#include <cstdint>

namespace junco::kernels {

/// Transforms one signal in each lane, in float32. It uses no fused multiply-add, so a signal's
/// result is the same bits on every instruction set. Variant "lanes".
///
/// Signals are arrays of vectors, with the real and the imaginary part of a number side by side.
struct DftArgs {
  static constexpr const char* family = "dft";
  /// The length has no other prime factors.
  static constexpr std::int64_t primes[] = {2, 3, 5, 7};

  std::int64_t length;
  const float* roots;  ///< the two parts of exp(-2 pi i k / length), for each k below the length
  bool is_inverse;
  /// The input is the first half of a spectrum, and the result has only real parts.
  bool gives_reals;
  std::int64_t given;  ///< the input's numbers, after which come zeros
  std::int64_t given_parts;
  std::int64_t wanted;  ///< the result's numbers
  // Each has room for `length` complex numbers.
  float* work;  ///< holds the input, and then the result
  float* spare;
};

}  // namespace junco::kernels
