#include <algorithm>
#include <cmath>

#include "core/arithmetic.hpp"
#include "core/check.hpp"
#include "core/dtype.hpp"
#include "formats/onnx/converters/quantized/quantization.hpp"
#include "ops/support/elements.hpp"

// Weights of a few bits each, packed in blocks. They stay so, in a BlockMatMul.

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

/// BlockMatMul's operands, of which the last two may be empty.
struct BlockParameters {
  Tensor scales;
  Tensor zero_points = {};
  Tensor offsets = {};
};

Tensor unpacked_zero_points(const Operation& op, const Packing& packing) {
  const std::int64_t blocks = packing.blocks();
  const std::int64_t stride = packing.bytes_for(blocks);
  const Tensor packed = constant_at(op, packed_input::zero_points, packing.columns * stride);
  Tensor result({DType::u8, {packing.columns, blocks}});
  std::uint8_t* next = result.mutable_values<std::uint8_t>().data();
  for (std::int64_t n = 0; n < packing.columns; ++n) {
    const std::uint8_t* column = packed.values<std::uint8_t>().data() + n * stride;
    for (std::int64_t block = 0; block < blocks; ++block) *next++ = packing.number(column, block);
  }
  return result;
}

/// A float zero point is a whole one, and an offset for the rest.
void split_zero_points(const std::vector<float>& given, BlockParameters& parameters) {
  const std::vector<float> scales = ops::load<float>(parameters.scales);
  std::vector<std::uint8_t> whole(given.size());
  std::vector<float> offsets(given.size());
  for (std::size_t i = 0; i < given.size(); ++i) {
    whole[i] = given[i] > 0 ? static_cast<std::uint8_t>(std::min(std::round(given[i]), 255.0F)) : 0;
    offsets[i] = (static_cast<float>(whole[i]) - given[i]) * scales[i];
  }
  const Shape& shape = parameters.scales.shape();
  parameters.zero_points = Tensor::of<std::uint8_t>(shape, whole);
  if (std::ranges::count(offsets, 0.0F) < std::ssize(offsets)) {
    parameters.offsets = Tensor::of<float>(shape, offsets);
  }
}

BlockParameters parameters_of(const Operation& op, const Packing& packing) {
  const std::int64_t count = checked_multiply(packing.columns, packing.blocks());
  const Tensor scales = constant_at(op, packed_input::scales, count);
  BlockParameters parameters{
      scales.reinterpret({scales.dtype(), {packing.columns, packing.blocks()}})};
  if (!op.has(packed_input::zero_points)) return parameters;
  if (op.type(packed_input::zero_points).dtype == DType::u8) {
    parameters.zero_points = unpacked_zero_points(op, packing);
  } else {
    split_zero_points(ops::load<float>(constant_at(op, packed_input::zero_points, count)),
                      parameters);
  }
  return parameters;
}

/// The block whose scale serves each index of the depth.
Ints blocks_by_depth(const Operation& op, const Packing& packing) {
  const bool is_padded = op.type(packed_input::block_indices).shape != Shape{packing.depth};
  const std::int64_t count = is_padded ? packing.blocks() * packing.block_size : packing.depth;
  Ints blocks = ops::load<std::int64_t>(constant_at(op, packed_input::block_indices, count));
  for (const std::int64_t block : blocks) {
    check(block >= 0 && block < packing.blocks(), "g_idx names block {} of {}", block,
          packing.blocks());
  }
  blocks.resize(packing.depth);
  return blocks;
}

/// uint8 [columns, bytes]
Tensor packed_rows(const Operation& op, const Packing& packing) {
  check(op.type(packed_input::weights).dtype == DType::u8, "packed weights must be uint8, not {}",
        op.type(packed_input::weights).dtype);
  const std::int64_t stride =
      checked_multiply(packing.blocks(), packing.bytes_for(packing.block_size));
  return constant_at(op, packed_input::weights, checked_multiply(packing.columns, stride))
      .reinterpret({DType::u8, {packing.columns, stride}});
}

/// `g_idx` scatters each block over the depth. This sorts the weights into blocks of one length,
/// and gives for each new place the old one, or the old depth where it only fills a block up.
Ints sort_into_blocks(const Ints& blocks, Packing& packing, Tensor& weights) {
  Ints counts(packing.blocks());
  for (const std::int64_t block : blocks) ++counts[block];
  Packing sorted = packing;
  sorted.block_size = round_up(std::ranges::max(counts), 16);
  sorted.depth = checked_multiply(sorted.block_size, packing.blocks());
  const Tensor rows({DType::u8, {packing.columns, sorted.bytes_for(sorted.depth)}});
  Ints order(sorted.depth, packing.depth);
  std::ranges::fill(counts, 0);
  for (std::int64_t k = 0; k < packing.depth; ++k) {
    order[blocks[k] * sorted.block_size + counts[blocks[k]]++] = k;
  }
  for (std::int64_t n = 0; n < packing.columns; ++n) {
    const std::uint8_t* from = weights.values<std::uint8_t>().data() + n * weights.shape()[1];
    std::uint8_t* to = rows.mutable_values<std::uint8_t>().data() + n * rows.shape()[1];
    for (std::int64_t k = 0; k < sorted.depth; ++k) {
      if (order[k] == packing.depth) continue;
      to[k * packing.bits / 8] |= packing.number(from, order[k]) << (k * packing.bits % 8);
    }
  }
  packing = sorted;
  weights = rows;
  return order;
}

Term in_order(const Term& x, const Ints& order, std::int64_t depth) {
  const Term rows = x.reshape_to({x.extents(0, -1), Term::list(x.emitter(), {depth})});
  const Term zero = x.slice(-1, 0, 1).shape();
  return concat({rows, x.like(0).then(Broadcast{}, {zero})}, -1)
      .then(Gather{-1}, {Term::list(x.emitter(), order)});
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
  Packing packing = packing_of(op);
  Tensor weights = packed_rows(op, packing);
  const auto [scales, zero_points, offsets] = parameters_of(op, packing);
  Term x = a.cast(DType::f32);
  if (op.has(packed_input::block_indices)) {
    const std::int64_t depth = packing.depth;
    x = in_order(x, sort_into_blocks(blocks_by_depth(op, packing), packing, weights), depth);
  }
  constexpr std::int64_t int8_level = 4;
  const BlockMatMul product{packing.depth, packing.bits, packing.block_size,
                            op.integer("accuracy_level") == int8_level};
  const auto if_any = [&](const Tensor& tensor) { return tensor ? Term(op, tensor) : Term(); };
  const Term bias = op.has(packed_input::bias) ? op[packed_input::bias].cast(DType::f32) : Term();
  return {x.then(product,
                 {Term(op, weights), Term(op, scales), bias, if_any(zero_points), if_any(offsets)})
              .cast(a.dtype())};
}

}  // namespace junco::formats::onnx
