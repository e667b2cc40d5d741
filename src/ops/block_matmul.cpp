#include "ops/block_matmul.hpp"

#include "core/arithmetic.hpp"
#include "core/budget.hpp"
#include "core/tensor.hpp"
#include "ops/rules.hpp"
#include "ops/support/checks.hpp"
#include "ops/support/elements.hpp"
#include "ops/support/shapes.hpp"

namespace junco::ops {
namespace {

std::vector<float> floats_or_none(Tensors in, std::size_t operand) {
  return has(in, operand) ? load<float>(in[operand]) : std::vector<float>();
}

Shape with_last(Shape shape, std::int64_t extent) {
  if (shape.has_rank()) shape.push_back(extent);
  return shape;
}

Shape without_last(const Shape& shape) {
  return shape.has_rank() ? extents_between(shape, 0, shape.rank() - 1) : shape;
}

void check_block_fields(const BlockMatMul& op) {
  check(op.depth > 0, "depth must be positive, not {}", op.depth);
  check(op.bits == 2 || op.bits == 4 || op.bits == 8, "bits must be 2, 4 or 8, not {}", op.bits);
  check(op.block_size >= 0 && op.block_size % 16 == 0, "block size {} is not a multiple of 16",
        op.block_size);
}

/// The weights' shape without its axis of bytes.
Shape check_block_weights(const BlockMatMul& op, Operands in) {
  const TensorType& weights = *in[block_operand::weights].type;
  check(is_8_bit(weights.dtype) && !weights.quantization,
        "weights must be plain uint8 or int8, not {}", weights.encoding());
  const int rank = has(in, block_operand::experts) ? 3 : 2;
  const Shape shape = assume_rank(weights.shape, rank);
  check(shape.rank() == rank, "weights must have rank {}, not shape {}", rank, shape);
  const std::int64_t bytes = ceil_div(op.depth, 8 / op.bits);
  check(!is_known(shape[rank - 1]) || shape[rank - 1] >= bytes,
        "a row of {} numbers of {} bits needs {} bytes, but the weights have shape {}", op.depth,
        op.bits, bytes, shape);
  return without_last(shape);
}

}  // namespace

BlockWeights::BlockWeights(const BlockMatMul& op, Tensors in)
    : op_(op),
      numbers_(in[block_operand::weights]),
      scales_(load<float>(in[block_operand::scales])),
      zero_points_(floats_or_none(in, block_operand::zero_points)),
      offsets_(floats_or_none(in, block_operand::offsets)),
      levels_(floats_or_none(in, block_operand::levels)) {}

void BlockWeights::read_row(std::int64_t row, std::span<float> weights) const {
  const Shape& shape = numbers_.shape();
  const auto* bytes =
      static_cast<const std::uint8_t*>(numbers_.data()) + row * shape[shape.rank() - 1];
  const bool is_signed = numbers_.dtype() == DType::i8;
  const int middle = 1 << (op_.bits - 1);
  const std::int64_t length = block_length(op_);
  const std::int64_t first_block = row * ceil_div(op_.depth, length);
  spend(op_.depth);
  for (std::int64_t k = 0; k < op_.depth; ++k) {
    const std::int64_t block = first_block + k / length;
    const int stored = bytes[k * op_.bits / 8] >> (k * op_.bits % 8) & (2 * middle - 1);
    const auto number = static_cast<float>(is_signed ? (stored ^ middle) - middle : stored);
    const float zero_point =
        zero_points_.empty() ? static_cast<float>(is_signed ? 0 : middle) : zero_points_[block];
    weights[k] = (levels_.empty() ? number - zero_point : levels_[stored]) * scales_[block];
    if (!offsets_.empty()) weights[k] += offsets_[block];
  }
}

Tensor BlockWeights::expand() const {
  const Shape rows = without_last(numbers_.shape());
  Tensor all = uninitialized_tensor({DType::f32, with_last(rows, op_.depth)});
  for (std::int64_t row = 0; row < rows.elements(); ++row) {
    read_row(row, all.mutable_values<float>().subspan(row * op_.depth, op_.depth));
  }
  return all;
}

void check_experts(std::span<const std::int64_t> indices, std::int64_t count) {
  for (const std::int64_t index : indices) {
    check(index >= 0 && index < count, "there is no expert {} among {}", index, count);
  }
}

namespace rules {

template <>
Types infer(const BlockMatMul& op, Operands in) {
  using namespace block_operand;
  check_operands(in, {"input", "weights", "scales"},
                 {"bias", "zero points", "offsets", "levels", "experts"});
  check_block_fields(op);
  const TensorType& x = *in[input].type;
  check(x.encoding() == Encoding{DType::f32}, "input must be float32, not {}", x.encoding());
  check(!x.shape.has_rank() ||
            (x.shape.rank() > 0 && may_match(x.shape[x.shape.rank() - 1], op.depth)),
        "the input's last extent must be the depth of {}, but its shape is {}", op.depth, x.shape);
  const Shape rows = check_block_weights(op, in);
  const Shape blocks = with_last(rows, ceil_div(op.depth, block_length(op)));

  // With no dtype, any float serves.
  const auto check_given = [&](Place operand, std::string_view role, const Shape& shape,
                               std::optional<DType> dtype = {}) {
    if (!has(in, operand)) return;
    const TensorType& type = *in[operand].type;
    if (!dtype) check_numbers(role, type.encoding(), {Numbers::floats});
    check(!dtype || type.encoding() == Encoding{*dtype}, "{} must be {}, not {}", role,
          dtype.value_or(type.dtype), type.encoding());
    check(are_compatible(type.shape, shape), "{} must have shape {}, not {}", role, shape,
          type.shape);
  };
  check_given(scales, "scales", blocks);
  check_given(bias, "bias", rows, DType::f32);
  check_given(zero_points, "zero points", blocks, in[weights].type->dtype);
  check_given(offsets, "offsets", blocks);
  check_given(levels, "levels", {1 << op.bits}, DType::f32);
  check_given(experts, "experts", without_last(x.shape), DType::i64);
  check(!has(in, levels) ||
            (op.bits <= 4 && in[weights].type->dtype == DType::u8 && !has(in, zero_points)),
        "levels are for unsigned numbers of up to 4 bits, without zero points");
  return {{DType::f32, with_last(without_last(x.shape), rows[rows.rank() - 1])}};
}

template <>
void reference(const BlockMatMul& op, Tensors in, Tensors out) {
  const std::int64_t columns = out[0].shape()[out[0].shape().rank() - 1];
  const std::int64_t rows = out[0].elements() / columns;
  const bool has_experts = has(in, block_operand::experts);
  const Ints experts = has_experts ? load<std::int64_t>(in[block_operand::experts]) : Ints(rows);
  if (has_experts) check_experts(experts, in[block_operand::weights].shape()[0]);

  const BlockWeights matrix(op, in);
  const std::span<const float> x = in[block_operand::input].values<float>();
  const std::vector<float> bias = floats_or_none(in, block_operand::bias);
  std::vector<float> weights(op.depth);
  std::vector<double> sums(out[0].elements());
  for (std::int64_t column = 0; column < columns; ++column) {
    for (std::int64_t row = 0; row < rows; ++row) {
      const std::int64_t own = experts[row] * columns + column;
      if (row == 0 || experts[row] != experts[row - 1]) matrix.read_row(own, weights);
      spend(op.depth);
      double sum = 0;
      for (std::int64_t k = 0; k < op.depth; ++k) sum += double{x[row * op.depth + k]} * weights[k];
      sums[row * columns + column] = bias.empty() ? sum : sum + bias[own];
    }
  }
  store(sums, out[0]);
}

}  // namespace rules
}  // namespace junco::ops
