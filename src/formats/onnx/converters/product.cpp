#include "formats/onnx/converters/product.hpp"

#include <cmath>
#include <numeric>

#include "core/check.hpp"
#include "core/dtype.hpp"
#include "core/type.hpp"
#include "formats/ranks.hpp"

namespace junco::formats::onnx {
namespace {

Term times_factor(const Term& x, float factor) {
  if (factor == 1) return x;
  check<Unsupported>(is_float(x.dtype()) || factor == std::trunc(factor),
                     "scaling {} by {} is not supported", x.dtype(), factor);
  return x * factor;
}

void check_factor_types(const Operation& op) {
  op.check_same_dtype(0, 1);
  const DType dtype = op.type(0).dtype;
  check(is_float(dtype) || size_of(dtype) >= 4, "cannot multiply matrices of {}", dtype);
}

Results matmul(const Operation& op) {
  check_factor_types(op);
  return {matrix_product({}, op[0], op[1])};
}

void check_matrix(const Operation& op, std::size_t index) {
  check(op.rank(index) == 2, "operand {} must be a matrix, not of shape {}", index,
        op.type(index).shape);
}

Term general(const Operation& op) {
  check_factor_types(op);
  constexpr std::int64_t first_with_any_rank = 29;
  if (op.opset < first_with_any_rank) check_matrix(op, 0);
  check_matrix(op, 1);
  const MatMul node = transposed_product(op);
  const float alpha = op.real("alpha").value_or(1);
  const float beta = op.real("beta").value_or(1);
  if (!op.has(2) || beta == 0) return times_factor(matrix_product(node, op[0], op[1]), alpha);

  op.check_same_dtype(0, 2);
  const Term addend = times_factor(op[2], beta);
  if (alpha == 1) {
    if (const std::optional<Term> bias = as_bias(addend, columns_of(node, op[1]))) {
      return matrix_product(node, op[0], op[1], {*bias});
    }
  }
  return add_to_product(times_factor(matrix_product(node, op[0], op[1]), alpha), addend);
}

Results gemm(const Operation& op) { return {general(op)}; }

Term activated(const Operation& op, const Term& x) {
  using enum UnaryKind;
  const std::string_view name = op.text("activation").value_or("");
  const auto alpha = [&](float usual) { return op.real("activation_alpha").value_or(usual); };
  const auto beta = [&](float usual) { return op.real("activation_beta").value_or(usual); };
  if (name.empty()) return x;
  if (name == "Relu") return x.then(clamp, 0, Activation::relu().beta);
  if (name == "LeakyRelu") return x.then(leaky_relu, alpha(0.01F));
  if (name == "Sigmoid") return x.then(sigmoid);
  if (name == "Tanh") return x.then(tanh);
  if (name == "HardSigmoid") return x.then(hard_sigmoid, alpha(0.2F), beta(0.5F));
  if (name == "Elu") return x.then(elu, alpha(1));
  if (name == "Softplus") return x.then(softplus);
  if (name == "Softsign") return x / (x.then(abs) + 1);
  if (name == "ScaledTanh") return x.then(scaled_tanh, alpha(1), beta(1));
  if (name == "ParametricSoftplus") return (x * beta(1)).then(softplus) * alpha(1);
  if (name == "ThresholdedRelu") return (x > alpha(1)).select(x, x.like(0));
  check<Unsupported>(name == "Selu", "activation \"{}\" is not supported", name);
  return x.then(elu, alpha(1.67326319F)) * op.real("activation_gamma").value_or(1.05070102F);
}

Results fused_gemm(const Operation& op) { return {activated(op, general(op))}; }

/// An operand, with its first axis moved behind its batch axes if the attribute says so.
Term with_batch_first(const Operation& op, std::size_t index, std::string_view attribute) {
  if (op.integer(attribute).value_or(0) == 0) return op[index];
  const int rank = op.rank(index);
  check(rank >= 3, "{} needs an operand of rank 3 or more, not {}", attribute, rank);
  Ints order(rank);
  std::iota(order.begin(), order.end() - 2, 1);
  order.back() = rank - 1;
  return op[index].transpose(order);
}

Results fused_matmul(const Operation& op) {
  check_factor_types(op);
  const Term a = with_batch_first(op, 0, "transBatchA");
  const Term b = with_batch_first(op, 1, "transBatchB");
  return {times_factor(matrix_product(transposed_product(op), a, b), op.real("alpha").value_or(1))};
}

/// The flags say whether the product loses its axis of rows, and that of columns.
Term without_added_axes(const Term& product, const Term& is_row, const Term& is_column) {
  if (is_row.known() && is_column.known()) {
    Ints added;
    if (is_row.known() == Ints{1}) added.push_back(-2);
    if (is_column.known() == Ints{1}) added.push_back(-1);
    return added.empty() ? product : product.squeeze(added);
  }
  const Term shape = product.shape();
  const Term zero = Term::list(product.emitter(), {0});
  return product.reshape_to({shape.slice_between(0, zero, -1 - is_row),
                             shape.slice(0, -1).slice_between(0, zero, 1 - is_column)});
}

constexpr Converter product_table[] = {
    {"MatMul", 1, matmul, "", 2},
    {"Gemm", 11, gemm, "alpha beta transA transB", 2, 3},
    {"Gemm", 7, gemm, "alpha beta transA transB", 3},
    {"Gemm", 1, gemm, "alpha beta broadcast transA transB", 3},
    {"com.microsoft.FusedGemm", 1, fused_gemm,
     "activation activation_alpha activation_beta activation_gamma alpha beta transA transB", 2, 3},
    {"com.microsoft.FusedMatMul", 1, fused_matmul, "alpha transA transB transBatchA transBatchB",
     2},
    {"com.microsoft.TransposeMatMul", 1, fused_matmul, "alpha transA transB", 2},
};

}  // namespace

Term matrix_product(MatMul node, Term a, const Term& b, List<ir::ValueId> others) {
  // A vector becomes a matrix of one row or one column, and the product then loses that axis.
  const Term is_row = has_rank(a, 1);
  const Term is_column = has_rank(b, 1);
  if (is_row.known() == Ints{1}) node.transpose_a = false;
  if (is_column.known() == Ints{1}) node.transpose_b = true;
  a = unsqueeze_if(is_row, a, node.transpose_a ? 1 : 0);
  std::vector<ir::ValueId> operands = {unsqueeze_if(is_column, b, node.transpose_b ? 0 : 1)};
  operands.insert(operands.end(), others.begin(), others.end());
  return without_added_axes(a.then(node, operands), is_row, is_column);
}

MatMul transposed_product(const Operation& op) {
  return {op.integer("transA").value_or(0) != 0, op.integer("transB").value_or(0) != 0};
}

MatMul general_product(const Operation& op, std::size_t a, std::size_t b) {
  check_matrix(op, a);
  check_matrix(op, b);
  return transposed_product(op);
}

std::optional<Term> as_bias(const Term& addend, std::int64_t columns) {
  if (columns == Shape::unknown) return {};
  const Shape shape = addend.type().shape;
  if (shape == Shape{columns}) return addend;
  if (shape == Shape{1, columns}) return addend.squeeze({0});
  return {};
}

std::int64_t columns_of(const MatMul& node, const Term& b) {
  const Shape shape = b.type().shape;
  if (shape.rank() < 2) return Shape::unknown;
  return shape[shape.rank() - (node.transpose_b ? 2 : 1)];
}

Term add_to_product(const Term& product, const Term& addend) {
  const Term sum = product + addend;
  check(are_compatible(sum.type().shape, product.type().shape),
        "the addend's shape {} does not broadcast to the product's {}", addend.type().shape,
        product.type().shape);
  return sum;
}

std::span<const Converter> product_converters() { return product_table; }

}  // namespace junco::formats::onnx
