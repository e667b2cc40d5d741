#include "core/arithmetic.hpp"
#include "core/check.hpp"
#include "core/dtype.hpp"
#include "formats/onnx/converters/product.hpp"
#include "formats/onnx/converters/quantized/quantization.hpp"
#include "ops/support/elements.hpp"

// Weights of a few bits each, packed in blocks. They become floats when the model is loaded.

namespace junco::formats::onnx {
namespace {

namespace packed_input {
enum Operand : std::size_t { activations, weights, scales, zero_points, block_indices, bias };
}  // namespace packed_input

struct Packing {
  std::int64_t columns;
  std::int64_t depth;
  std::int64_t bits;
  std::int64_t block_size;

  std::int64_t blocks() const { return ceil_div(depth, block_size); }
  std::int64_t bytes_for(std::int64_t count) const {
    return ceil_div(checked_multiply(count, bits), 8);
  }
  /// Number `index` of those that start at `bytes`, from the low bits up.
  int number(const std::uint8_t* bytes, std::int64_t index) const {
    return (bytes[index * bits / 8] >> (index * bits % 8)) & ((1 << bits) - 1);
  }
};

Packing packing_of(const Operation& op) {
  const Packing packing{op.integer("N").value_or(0), op.integer("K").value_or(0),
                        op.integer("bits").value_or(4), op.integer("block_size").value_or(0)};
  check(packing.columns > 0 && packing.depth > 0, "N and K must be positive, not {} and {}",
        packing.columns, packing.depth);
  check(packing.block_size > 0 && packing.block_size % 16 == 0,
        "block size {} is not a multiple of 16", packing.block_size);
  check<Unsupported>(packing.bits == 2 || packing.bits == 4 || packing.bits == 8,
                     "weights of {} bits are not supported", packing.bits);
  check<Unsupported>(op.integer("weight_prepacked").value_or(0) == 0,
                     "prepacked weights are not supported");
  return packing;
}

Tensor constant_at(const Operation& op, packed_input::Operand index, std::int64_t elements) {
  const Tensor* constant = op[index].constant();
  const auto number = static_cast<std::size_t>(index);
  check<Unsupported>(constant != nullptr, "operand {} must be a constant", number);
  check(constant->elements() == elements, "operand {} must have {} elements, not shape {}", number,
        elements, constant->shape());
  return *constant;
}

/// One for each block of each column.
std::vector<float> zero_points_of(const Operation& op, const Packing& packing) {
  const std::int64_t count = packing.columns * packing.blocks();
  if (op.has(packed_input::zero_points) && op.type(packed_input::zero_points).dtype != DType::u8) {
    return ops::load<float>(constant_at(op, packed_input::zero_points, count));
  }
  std::vector<float> values(count, static_cast<float>(1 << (packing.bits - 1)));
  if (!op.has(packed_input::zero_points)) return values;
  const std::int64_t stride = packing.bytes_for(packing.blocks());
  const Tensor packed = constant_at(op, packed_input::zero_points, packing.columns * stride);
  for (std::int64_t i = 0; i < count; ++i) {
    const std::uint8_t* column =
        packed.values<std::uint8_t>().data() + i / packing.blocks() * stride;
    values[i] = static_cast<float>(packing.number(column, i % packing.blocks()));
  }
  return values;
}

/// The block whose scale serves each index of the depth.
Ints blocks_by_depth(const Operation& op, const Packing& packing) {
  Ints blocks(packing.depth);
  for (std::int64_t k = 0; k < packing.depth; ++k) blocks[k] = k / packing.block_size;
  if (!op.has(packed_input::block_indices)) return blocks;
  const bool is_padded = op.type(packed_input::block_indices).shape != Shape{packing.depth};
  const std::int64_t count = is_padded ? packing.blocks() * packing.block_size : packing.depth;
  blocks = ops::load<std::int64_t>(constant_at(op, packed_input::block_indices, count));
  for (const std::int64_t block : blocks) {
    check(block >= 0 && block < packing.blocks(), "g_idx names block {} of {}", block,
          packing.blocks());
  }
  return blocks;
}

/// float32 [columns, depth]
Tensor unpacked_weights(const Operation& op) {
  const Packing packing = packing_of(op);
  check(op.type(packed_input::weights).dtype == DType::u8, "packed weights must be uint8, not {}",
        op.type(packed_input::weights).dtype);
  const std::int64_t stride =
      checked_multiply(packing.blocks(), packing.bytes_for(packing.block_size));
  const Tensor packed =
      constant_at(op, packed_input::weights, checked_multiply(packing.columns, stride));
  const std::vector<float> factors =
      ops::load<float>(constant_at(op, packed_input::scales, packing.columns * packing.blocks()));
  const std::vector<float> offsets = zero_points_of(op, packing);
  const Ints blocks = blocks_by_depth(op, packing);

  Tensor result({DType::f32, {packing.columns, packing.depth}});
  float* next = result.mutable_values<float>().data();
  for (std::int64_t n = 0; n < packing.columns; ++n) {
    const std::uint8_t* column = packed.values<std::uint8_t>().data() + n * stride;
    for (std::int64_t k = 0; k < packing.depth; ++k) {
      const std::int64_t block = n * packing.blocks() + blocks[k];
      *next++ = (static_cast<float>(packing.number(column, k)) - offsets[block]) * factors[block];
    }
  }
  return result;
}

/// Empty weights stand for a projection that is left out, whose product is zero.
Term omitted_product(const Operation& op) {
  const Term a = op[packed_input::activations];
  const Term columns = Term::list(op, {packing_of(op).columns});
  const Term row = op.has(packed_input::bias) ? op[packed_input::bias] : a.like(0);
  return row.then(Broadcast{}, {concat({a.extents(0, -1), columns})});
}

}  // namespace

Results matmul_n_bits(const Operation& op) {
  const Term a = op[packed_input::activations];
  check(is_float(a.dtype()), "operand 0 must be float, not {}", a.dtype());
  if (op.type(packed_input::weights).shape.elements() == 0) return {omitted_product(op)};
  const Term b = Term(op, unpacked_weights(op)).cast(a.dtype());
  return {matrix_product({.transpose_b = true}, a, b, {op.input(packed_input::bias)})};
}

}  // namespace junco::formats::onnx
