#include <algorithm>
#include <bit>
#include <numeric>

#include "core/arithmetic.hpp"
#include "core/dtype.hpp"
#include "core/packed_numbers.hpp"
#include "core/tensor.hpp"
#include "core/weights.hpp"
#include "formats/onnx/converters/product.hpp"
#include "formats/onnx/converters/quantized/quantization.hpp"
#include "ops/support/elements.hpp"

// MatMulBnb4: bitsandbytes' weights, in which 4 bits name one of 16 levels between -1 and 1. The
// blocks run on through the rows, and the first number of a byte is in its high bits.

namespace junco::formats::onnx {
namespace {

constexpr float fp4_levels[] = {0.F,  1.F / 192,  2.F / 3,  1,  1.F / 3,  0.5F,  1.F / 6,  0.25F,
                                -0.F, -1.F / 192, -2.F / 3, -1, -1.F / 3, -0.5F, -1.F / 6, -0.25F};
/// Quantiles of the normal distribution.
constexpr float nf4_levels[] = {-1,
                                -0.696192801F,
                                -0.525073051F,
                                -0.394917488F,
                                -0.284441382F,
                                -0.184773430F,
                                -0.0910500363F,
                                0,
                                0.0795802996F,
                                0.160930201F,
                                0.246112302F,
                                0.337915242F,
                                0.440709829F,
                                0.562617004F,
                                0.722956836F,
                                1};

Tensor with_nibbles_swapped(const Tensor& bytes) {
  const auto write = [bytes](void* to) {
    std::ranges::transform(bytes.values<std::uint8_t>(), static_cast<std::uint8_t*>(to),
                           [](std::uint8_t byte) { return std::rotl(byte, 4); });
  };
  return Weights::made_by(bytes.type(), {bytes, "swap nibbles", write});
}

/// [pieces, 1]
Tensor scales_of_pieces(const Tensor& absmax, std::int64_t pieces, std::int64_t in_block) {
  if (in_block == 1) return absmax.reinterpret({absmax.dtype(), {pieces, 1}});
  const std::vector<float> given = ops::load<float>(absmax);
  Tensor scales = uninitialized_tensor({DType::f32, {pieces, 1}});
  float* next = scales.mutable_values<float>().data();
  for (std::int64_t piece = 0; piece < pieces; ++piece) *next++ = given[piece / in_block];
  return scales;
}

}  // namespace

Results matmul_bnb4(const Operation& op) {
  const std::int64_t columns = op.integer("N").value_or(0);
  const std::int64_t depth = op.integer("K").value_or(0);
  const std::int64_t block = op.integer("block_size").value_or(0);
  const std::int64_t kind = op.integer("quant_type").value_or(-1);
  check(columns > 0 && depth > 0, "N and K must be positive, not {} and {}", columns, depth);
  check(block >= 16 && std::has_single_bit(static_cast<std::uint64_t>(block)),
        "block size {} is not a power of two of at least 16", block);
  check(kind == 0 || kind == 1, "quant_type must be 0 for FP4 or 1 for NF4, not {}", kind);
  check(is_float(op[0].dtype()), "operand 0 must be float, not {}", op[0].dtype());
  op.check_same_dtype(0, 2);
  const Tensor* bytes = op[1].constant();
  const Tensor* absmax = op[2].constant();
  check<Unsupported>(bytes && absmax, "the weights and absmax must be constants");
  const Tensor by_block = *absmax;
  check(bytes->dtype() == DType::u8, "packed weights must be uint8, not {}", bytes->dtype());
  const std::int64_t count = checked_multiply(columns, depth);
  check(op.type(2).shape.elements() == ceil_div(count, block),
        "absmax must have {} elements, not shape {}", ceil_div(count, block), op.type(2).shape);

  // Pieces of blocks that no row's end cuts.
  const std::int64_t piece = std::gcd(depth, block);
  const Term numbers(
      op, widened({DType::u8, {count / piece, piece}}, {with_nibbles_swapped(*bytes), 4}));
  const Term scales =
      Term(op, scales_of_pieces(by_block, count / piece, block / piece)).cast(DType::f32);
  const Term weights = (at_levels(numbers, kind == 0 ? fp4_levels : nf4_levels) * scales)
                           .reshape({columns, depth})
                           .cast(op[0].dtype());
  return {matrix_product({.transpose_b = op.integer("transB").value_or(1) != 0}, op[0], weights)};
}

}  // namespace junco::formats::onnx
