#pragma once

#include "junco/op.hpp"

// The functions of BinaryKind on floats. ops/support/exact.hpp has those on plain integers.

namespace junco::ops {

/// `T` is float or double.
template <class T>
T combine_reals(BinaryKind kind, T a, T b);

/// The same, but without libm, whose results differ between machines.
float combine_dequantized(BinaryKind kind, float a, float b);

}  // namespace junco::ops
