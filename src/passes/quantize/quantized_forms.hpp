#pragma once

#include <optional>

#include "graph/ir.hpp"

// How float operators relate to their forms on quantized tensors. An operator's "data" are its
// float operands, but for Resize's scales and region.

namespace junco::passes::qdq {

/// Whether it, or a subgraph within it, has a Dequantize or a Reinterpret. No other has work for
/// these rewrites.
bool drops_scales(const ir::Graph& graph);

bool is_data(const Op& op, std::size_t operand, DType dtype);

/// Whether each element of the result is an element of the first operand.
bool rearranges(const Op& op);

/// Whether each element of the result is an element of the data, or zero.
bool selects(const Op& op);

/// Whether quantizing the result is the same as quantizing the data.
bool commutes_with_quantize(const Op& op, DType storage);

/// Whether the result depends only on the data's shape and order.
bool ranks(const Op& op);

/// Whether the operands are an input, weights and a bias.
bool has_weights(const Op& op);

/// The operator as it is for this quantized input and result, if it has such a form.
std::optional<Op> with_quantized_result(const Op& op, const Encoding& input,
                                        const Encoding& result);

/// A constant bias, float or quantized, as int32 in units of the input's scale times the weights'.
/// Converts to false unless that is exact to a small part of the result's step.
Tensor integer_bias(const Tensor& bias, const Encoding& input, const Encoding& weights,
                    const Encoding& result);

/// Whether no sum of a product can wrap, as far as the shapes are known. `bias` may be absent.
bool sums_fit(const Op& product, const Encoding& input, const TensorType& weights,
              const Tensor& bias);

}  // namespace junco::passes::qdq
