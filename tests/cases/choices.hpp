#pragma once

#include "cases/cases.hpp"

// The random choices that cases are made of.

namespace junco::test {

inline bool one_in(Random& random, int n) { return pick(random, 1, n) == 1; }

float pick_real(Random& random, float low, float high);

/// Within one of a multiple of some vector's lanes, and at most about 64.
std::int64_t pick_channels(Random& random);

/// Of rank `least_rank` to 4. A small one is now and then empty, if `may_be_empty`.
Shape pick_shape(Random& random, Size size, int least_rank = 0, bool may_be_empty = true);

/// int8 or uint8. Some scales are powers of two, which make ties in rounding common.
Encoding pick_bytes(Random& random, float scale_near = 0.03F);
Encoding pick_floats_or_bytes(Random& random);
/// Floats for floats, and any bytes for bytes.
Encoding pick_like(Random& random, const Encoding& encoding, float scale_near = 0.03F);

Activation pick_function(Random& random);
/// Mostly none, or a clamp.
Activation pick_activation(Random& random);

Tensor pick_tensor(Random& random, const Encoding& encoding, const Shape& shape);
/// Floats are scaled by `range`, and a few may be replaced by infinities, NaN, zeros and the like.
Tensor pick_wild_tensor(Random& random, const Encoding& encoding, const Shape& shape, float range);

struct Fitted {
  ir::ValueId bytes;
  ir::ValueId scale;
  ir::ValueId zero_point;
};
/// Spells out ONNX's DynamicQuantizeLinear, with the range cut into so many steps.
Fitted add_fitting(Case& test, ir::ValueId x, float steps = 255);

/// How far a float32 sum of `terms` numbers in [-1, 1] may stray: each addition rounds a partial
/// sum of about sqrt(terms), and sqrt(terms) of those errors remain.
inline double sum_tolerance(std::int64_t terms) { return 1e-6 + 1e-7 * static_cast<double>(terms); }

}  // namespace junco::test
