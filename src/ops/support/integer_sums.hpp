#pragma once

#include "junco/op.hpp"
#include "ops/operand.hpp"

// The integer sums of a quantized Conv, ConvTranspose or MatMul. They count in units of the input's
// scale times the weights', and the first operands are (input, weights, [bias]).

namespace junco::ops {

/// Whether a bias's stored values count in those units: it has no scale, or theirs but for
/// rounding.
bool is_in_sum_units(const Quantization& bias, const Quantization& input,
                     const Quantization& weights);
/// The same for a product's operands. True if they are not quantized, or have no bias.
bool has_bias_in_sum_units(Operands in);

/// The bias in those units, rounded half to even. Throws Unsupported if int64 cannot hold it.
Ints load_bias(const Tensor& bias, const Quantization& input, const Quantization& weights);

/// The greatest magnitude of a sum without its bias, judging by the types. An unknown extent counts
/// as 1.
double largest_sum(const Op& product, const TensorType& input, const TensorType& weights);

/// Whether no input can take a sum of 8-bit factors out of int32. That needs any bias's values. The
/// weights' are read only where the types prove nothing.
bool sums_fit_int32(const Op& product, Operands in);

}  // namespace junco::ops
