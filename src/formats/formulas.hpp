#pragma once

#include "formats/term.hpp"

// Arithmetic that the readers of all formats compose in the same way.

namespace junco::formats {

/// In a type that a formula of several steps can work in: float32 for the 16-bit floats, and
/// float64 for integers.
Term as_real(const Term& x);

/// Combines all the operands, from the first to the last.
Term fold_operands(const Emitter& op, BinaryKind kind);

/// In the type of `x`, whatever that of `exponent`. The usual constant exponents cost little.
Term power(const Term& x, const Term& exponent);

/// `x / (bias + alpha * sum)^beta`, where `sum` is that of the squares in a window along `axis`.
struct LocalResponse {
  std::int64_t axis;
  std::int64_t before;  ///< the neighbours on each side of an element
  std::int64_t after;
  float bias;
  double alpha;
  float beta;
};

Term normalize_locally(const Term& x, const LocalResponse& response);

/// With `count` more axes of extent 1 at the end, so that it broadcasts along earlier ones.
Term with_trailing_axes(const Term& x, int count);

}  // namespace junco::formats
