#pragma once

#include "common/src/formula.hpp"

// Arm's libraries take any scale and zero point. Junco wants a positive scale, and a zero point
// that the dtype holds. This makes up the difference.
//
// A *stray* encoding has a zero point that its dtype does not hold, such as uint8 with -10. A term
// may have one, and formulas need not know: the graph holds the plain integers, and the emitter
// writes each operator on them as one on floats. Only ports and tensors need `storable`.
//
// A negative scale is turned around by inverting each stored bit. For uint8 that makes `q` into
// `255 - q`, so 7 with scale -2 and zero point 5 is held as 248 with scale 2 and zero point 250.
// Both mean -4. Use `encoding_with` for the encoding, and `inverted` on the way in and out. A
// product's plain bias, whose unit is the product of two scales, changes its sign with each.

namespace junco::compat {

bool is_stray(const Encoding& encoding);
/// The type that the graph has for a term of this one: the same, less a stray quantization.
TensorType storable(TensorType type);

/// Does what `op` would, where an operand or the result is stray. Empty if none is.
std::optional<compose::Results> add_with_strays(const Emitter& emitter, const Op& op,
                                                List<ValueId> operands);

/// For a negative scale, this is the encoding of the inverted elements.
Encoding encoding_with(DType dtype, float scale, std::int32_t zero_point);
/// Inverts each stored bit, and keeps the encoding.
Term inverted(const Term& x);

}  // namespace junco::compat
