#pragma once

#include "formats/onnx/operation.hpp"

namespace junco::formats::onnx {

/// `node` on `a`, `b` and `others`. As in NumPy, `a` of rank 1 is a row and `b` of rank 1 is a
/// column, whose axis the result lacks. An operand of unknown rank must turn out to be a matrix.
Term matrix_product(MatMul node, Term a, const Term& b, List<ir::ValueId> others = {});

/// From the attributes `transA` and `transB`.
MatMul transposed_product(const Operation& op);

/// Likewise, after checking that these two operands are matrices.
MatMul general_product(const Operation& op, std::size_t a, std::size_t b);

/// `addend` as a MatMul's bias, if it is known to be one row of `columns`.
std::optional<Term> as_bias(const Term& addend, std::int64_t columns);

/// The extent of a product's last axis, or `Shape::unknown`.
std::int64_t columns_of(const MatMul& node, const Term& b);

/// `product + addend`, where only the addend may be broadcast.
Term add_to_product(const Term& product, const Term& addend);

}  // namespace junco::formats::onnx
