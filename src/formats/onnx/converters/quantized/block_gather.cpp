#include <bit>

#include "core/arithmetic.hpp"
#include "core/dtype.hpp"
#include "core/type.hpp"
#include "formats/onnx/converters/quantized/quantization.hpp"
#include "formats/onnx/scope.hpp"
#include "ops/support/arguments.hpp"

// A look-up in a table that is quantized in blocks. Only what is looked up becomes floats.

namespace junco::formats::onnx {
namespace {

namespace gather_input {
enum Operand : std::size_t { table, indices, scales, zero_points };
}  // namespace gather_input

struct TableBlocks {
  int gather_axis;
  int axis;
  std::int64_t size;
  /// Those of one number, in the table as it was read: 4-bit types have been widened by then.
  std::int64_t bits;
};

TableBlocks table_blocks_of(const Operation& op, bool is_widened) {
  const std::int64_t bits = op.integer("bits").value_or(4);
  check(bits == 4 || (!is_widened && (bits == 2 || bits == 8)),
        "the table cannot hold numbers of {} bits", bits);
  check(is_widened || op.type(gather_input::table).dtype == DType::u8,
        "the table must be int4, uint4 or uint8, not {}", op.type(gather_input::table).dtype);
  const TableBlocks blocks{
      ops::resolve_axis(op.integer("gather_axis").value_or(0), op.rank(gather_input::table)),
      ops::resolve_axis(op.integer("quantize_axis").value_or(1), op.rank(gather_input::table)),
      op.integer("block_size").value_or(128), is_widened ? 8 : bits};
  check(blocks.size >= 16 && std::has_single_bit(static_cast<std::uint64_t>(blocks.size)),
        "block size {} is not a power of two of at least 16", blocks.size);
  check<Unsupported>(
      blocks.bits == 8 ||
          (blocks.axis == op.rank(gather_input::table) - 1 && blocks.gather_axis != blocks.axis),
      "packed bytes must be quantized along the last axis, and gathered along another");
  return blocks;
}

void check_parameters(const Operation& op, const TableBlocks& blocks) {
  Shape shape = op.type(gather_input::table).shape;
  check<Unsupported>(shape.is_static(), "the table's shape {} must be known when loading", shape);
  const auto check_shape = [&](std::string_view role, gather_input::Operand operand) {
    check(are_compatible(op.type(operand).shape, shape), "the {} must have shape {}, not {}", role,
          shape, op.type(operand).shape);
  };
  const std::int64_t per_byte = 8 / blocks.bits;
  shape[blocks.axis] = ceil_div(shape[blocks.axis], blocks.size / per_byte);
  check_shape("scales", gather_input::scales);
  check(is_float(op.type(gather_input::scales).dtype), "the scales must be floats, not {}",
        op.type(gather_input::scales).dtype);
  if (!op.has(gather_input::zero_points)) return;
  op.check_same_dtype(gather_input::table, gather_input::zero_points);
  shape[blocks.axis] = ceil_div(shape[blocks.axis], per_byte);
  check_shape("zero points", gather_input::zero_points);
}

Items gather_blocks(const Operation& op, const Items& operands, Scope&) {
  for (const gather_input::Operand required :
       {gather_input::table, gather_input::indices, gather_input::scales})
    operands[required].tensor();
  const bool is_widened = operands[gather_input::table].is_packed;
  const TableBlocks blocks = table_blocks_of(op, is_widened);
  check_parameters(op, blocks);
  const Gather gather{blocks.gather_axis};

  // The operator's definition gives zeros for an index that is out of range.
  const Term extent = op[gather_input::table].extent(gather.axis);
  const Term given = op[gather_input::indices].cast(DType::i64).reshape({-1});
  const Term is_valid = (given >= -extent) & (given < extent);
  const Term rows = is_valid.select((given < 0).select(given + extent, given), given.like(0));

  const Term numbers =
      unpacked_bytes(op[gather_input::table].then(gather, {rows}), blocks.bits).cast(DType::f32);
  const auto for_each_number = [&](const Term& parameter, std::int64_t bits) {
    if (blocks.axis == gather.axis)
      return parameter.then(gather, {rows / blocks.size}).cast(DType::f32);
    return unpacked_bytes(parameter.then(gather, {rows}), bits)
        .cast(DType::f32)
        .then(Gather{blocks.axis}, {count_to(numbers.extent(blocks.axis)) / blocks.size});
  };
  const Term zero = op.has(gather_input::zero_points)
                        ? for_each_number(op[gather_input::zero_points], blocks.bits)
                        : numbers.like(is_widened ? 0 : 1 << (blocks.bits - 1));
  const Term real = (numbers - zero) * for_each_number(op[gather_input::scales], 8);

  Ints along(op.rank(gather_input::table) - gather.axis, 1);
  along[0] = -1;
  const Term kept =
      is_valid.reshape(along).select(real, real.like(0)).cast(op.type(gather_input::scales).dtype);
  return {{kept.reshape_to({kept.extents(0, gather.axis), op[gather_input::indices].shape(),
                            kept.extents(gather.axis + 1)})}};
}

constexpr ScopedConverter block_gather_table[] = {
    {{"com.microsoft.GatherBlockQuantized", 1, nullptr, "bits block_size gather_axis quantize_axis",
      3, 4},
     gather_blocks},
};

}  // namespace

std::span<const ScopedConverter> block_gather_converters() { return block_gather_table; }

}  // namespace junco::formats::onnx
