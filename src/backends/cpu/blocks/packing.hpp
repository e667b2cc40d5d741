#pragma once

#include <array>
#include <memory>

#include "backends/cpu/lowering.hpp"
#include "kernels/block_gemm.hpp"
#include "ops/block_matmul.hpp"

namespace junco::backends::cpu {

/// A BlockMatMul's operands in its order, from the input's place to that of the levels.
template <class T>
using BlockOperands = std::array<T, ops::block_operand::experts>;

/// All that a BlockMatMul's kernel reads, in one buffer that is about as large as the operands:
///
///     the levels | the first expert's panels | the second's | ... | rows' bytes beyond the depth
///
/// Nothing is lost, so the operands can be let go and written again.
struct BlockPacking {
  static constexpr std::ptrdiff_t levels_bytes = 16 * sizeof(float);

  /// For a kernel with panels of so many columns, and that run of depth.
  BlockPacking(const BlockMatMul& op, const Site& site, std::int64_t columns_in_panel,
               std::int64_t run);

  std::int64_t panels() const;  ///< of one expert
  std::ptrdiff_t panel_bytes() const;
  std::ptrdiff_t offset_of(std::int64_t expert, std::int64_t panel) const {
    return levels_bytes + (expert * panels() + panel) * panel_bytes();
  }
  std::size_t bytes() const;

  /// `operands` are null where they are left out.
  void pack(const BlockOperands<const void*>& operands, std::byte* packed) const;
  /// Writes `bytes` of the weights as they were, from an offset on.
  void unpack_weights(const std::byte* packed, std::int64_t offset, std::int64_t bytes,
                      std::byte* to) const;
  /// Writes the scales, the zero points or the offsets as they were.
  void unpack(ops::block_operand::Place operand, const std::byte* packed, void* elements) const;

  kernels::BlockLayout layout;
  std::int64_t panel_columns;
  std::int64_t bits;
  std::int64_t experts;
  std::int64_t columns;
  std::int64_t row_bytes;  ///< of the weights as they are given
  BlockOperands<DType> dtypes;
};

/// Packs the site's constant operands, once for the model. It stores the scales in 16 bits where
/// that loses nothing, and says so in `packing`.
std::shared_ptr<const PackedWeights> pack_block_constants(BlockPacking& packing,
                                                          Lowering& lowering);

}  // namespace junco::backends::cpu
