#pragma once

#include <optional>

#include "passes/quantize/dequantized.hpp"

namespace junco::passes {

/// A matrix as the operands of BlockMatMul hold it. A tensor that is not needed converts to false.
struct BlockMatrix {
  std::int64_t depth;
  int bits;
  std::int64_t block;  ///< any number up to the depth
  Tensor weights;      ///< [rows, bytes]
  // These are [rows, blocks], or [blocks] if asked for and all rows have the same.
  Tensor scales = {};
  Tensor zero_points = {};  ///< left out if they are the middle of the range
  Tensor offsets = {};
  Tensor levels = {};
};

enum class EqualRows { repeat, keep_one };

/// How many numbers along axis 1 of a matrix share their parameters.
std::int64_t block_length_of(const Dequantized& matrix);

/// For a shape of [rows, depth]. Each tensor is the file's own if that is in order, and
/// else is made when a backend packs it. Empty if a zero point does not fit the numbers' type.
std::optional<BlockMatrix> to_block_matrix(const Dequantized& matrix, EqualRows equal_rows);

}  // namespace junco::passes
