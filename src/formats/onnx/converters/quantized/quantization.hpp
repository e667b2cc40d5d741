#pragma once

#include "formats/onnx/operation.hpp"

// ONNX keeps scales apart from its integer tensors, and Junco keeps them in the type. So constant
// scales are put on before a node, and taken off after it. Any others become the node's operands.

namespace junco::formats::onnx {

/// The operands that give integers their real values.
struct Scaling {
  Term scale;
  ir::ValueId zero_point = ir::no_value;
  std::int64_t axis = 1;  ///< unless there is one scale
  std::int64_t block_size = 0;
};

/// Operand `scale`, and the zero point that follows it.
Scaling scaling_at(const Operation& op, std::size_t scale, std::int64_t axis = 1);

/// Empty unless the scaling is a constant that the type of a tensor like `stored` can hold.
std::optional<Quantization> constant_quantization(const Scaling& scaling, const TensorType& stored);

/// A scalar, if `x` is known to have one element; else `x`.
Term as_scalar(const Term& x);

Term quantized(const Term& x, const Scaling& scaling, DType storage);
Term dequantized(const Term& stored, const Scaling& scaling, DType to = DType::f32);

/// The type of the zero point at operand `index`, if that is given.
DType storage_at(const Operation& op, std::size_t index, DType fallback);

struct Scaled {
  Term stored;
  Scaling scaling;
};

/// `x` as uint8, with the scale that spans its values and zero.
Scaled quantized_to_fit(const Term& x);

/// The unsigned numbers in the bytes of the last axis, from the low bits up.
Term unpacked_bytes(const Term& bytes, std::int64_t bits);

/// The level that each number names.
Term at_levels(const Term& numbers, List<float> levels);

// In quantized_products.cpp.
Results linear_conv(const Operation& op);
Results linear_matmul(const Operation& op);
Results linear_gemm(const Operation& op);
Results integer_conv(const Operation& op);
Results integer_matmul(const Operation& op);
Results integer_matmul_to_float(const Operation& op);
Results dynamic_matmul(const Operation& op);

// In packed_weights.cpp.
Results matmul_n_bits(const Operation& op);

// In bnb4.cpp.
Results matmul_bnb4(const Operation& op);

// In gguf_blocks.cpp.
Results dequantize_packed(const Operation& op);

}  // namespace junco::formats::onnx
