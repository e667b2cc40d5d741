#include <utility>

#include "ops/rules.hpp"
#include "ops/support/activation.hpp"
#include "ops/support/checks.hpp"
#include "ops/support/indexing.hpp"
#include "ops/support/products.hpp"
#include "ops/support/shapes.hpp"

namespace junco::ops::rules {
namespace {

/// An operand as a stack of matrices, after any transposition.
struct Stack {
  Shape batch = Shape::unranked();
  std::int64_t rows = Shape::unknown;
  std::int64_t columns = Shape::unknown;
};

Stack stack_of(std::string_view role, const Shape& shape, bool is_transposed) {
  if (!shape.has_rank()) return {};
  const int rank = shape.rank();
  check(rank >= 2, "{} must have rank 2 or more, not shape {}", role, shape);
  Stack stack{extents_between(shape, 0, rank - 2), shape[rank - 2], shape[rank - 1]};
  if (is_transposed) std::swap(stack.rows, stack.columns);
  return stack;
}

// In an operand as it is given, counting from the end.
int row_axis(bool is_transposed) { return is_transposed ? -1 : -2; }
int column_axis(bool is_transposed) { return is_transposed ? -2 : -1; }

/// The matrices of a transposed operand, each made row-major.
template <class T>
std::vector<T> untranspose(const std::vector<T>& values, const Stack& stack) {
  return rearrange(values, {stack.batch.elements(), stack.rows, stack.columns},
                   {stack.rows * stack.columns, 1, stack.rows});
}

template <class T>
std::vector<T> multiply(const MatMul& op, Tensors in, std::vector<T> left, std::vector<T> right) {
  const Stack a = stack_of("a", in[0].shape(), op.transpose_a);
  const Stack b = stack_of("b", in[1].shape(), op.transpose_b);
  if (op.transpose_a) left = untranspose(left, a);
  if (op.transpose_b) right = untranspose(right, b);

  const Shape batch = broadcast(a.batch, b.batch);
  const Ints a_matrices = broadcast_offsets(a.batch, batch);
  const Ints b_matrices = broadcast_offsets(b.batch, batch);
  std::vector<T> sums(batch.elements() * a.rows * b.columns);
  for (std::int64_t matrix = 0; matrix < std::ssize(a_matrices); ++matrix) {
    for (std::int64_t row = 0; row < a.rows; ++row) {
      add_products(left.data() + (a_matrices[matrix] * a.rows + row) * a.columns,
                   right.data() + b_matrices[matrix] * b.rows * b.columns, b.rows, b.columns,
                   sums.data() + (matrix * a.rows + row) * b.columns);
    }
  }
  return sums;
}

}  // namespace

template <>
Types infer(const MatMul& op, Operands in) {
  check_operands(in, {"a", "b"}, {"bias", "a's zero point", "b's zero point"});
  const Encoding input = in[0].type->encoding();
  check_computable("a", input, {Numbers::floats, Numbers::integers, Numbers::quantized});
  const Stack a = stack_of("a", in[0].type->shape, op.transpose_a);
  const Stack b = stack_of("b", in[1].type->shape, op.transpose_b);
  std::optional<int> channel_axis;
  if (b.batch.has_rank()) channel_axis = b.batch.rank() + (op.transpose_b ? 0 : 1);
  check_factors(in, channel_axis);
  check_zero_point(in, 0, row_axis(op.transpose_a), column_axis(op.transpose_a));
  check_zero_point(in, 1, column_axis(op.transpose_b), row_axis(op.transpose_b));
  const Encoding result = product_encoding(input, op.output);
  check_function(op.activation, result);

  check(may_match(a.columns, b.rows), "a has {} columns, b has {} rows", a.columns, b.rows);
  const std::int64_t columns = channels_with_bias(in, b.columns);
  Shape shape = broadcast(a.batch, b.batch);
  if (shape.has_rank()) {
    shape.push_back(a.rows);
    shape.push_back(columns);
  }
  return {with_shape(result, shape)};
}

template <>
void reference(const MatMul& op, Tensors in, Tensors out) {
  const auto sums_of = [&](auto a, auto b) { return multiply(op, in, std::move(a), std::move(b)); };
  compute_products(in, out[0], sums_of, row_axis(op.transpose_a), column_axis(op.transpose_b));
  activate(op.activation, out[0]);
}

}  // namespace junco::ops::rules
