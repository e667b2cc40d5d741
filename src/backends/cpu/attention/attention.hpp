#pragma once

#include <vector>

#include "backends/cpu/copy/nest.hpp"
#include "backends/cpu/lowering.hpp"
#include "kernels/attention.hpp"

namespace junco::backends::cpu::attention {

/// One matrix for each head, within an operand. Offsets and strides count elements.
struct Matrices {
  Nest heads;
  std::int64_t row_stride;
  std::int64_t column_stride;

  std::int64_t offset_of(std::int64_t head) const { return heads.offsets_of(head)[0]; }
};

/// An ir::Attention, for one shape.
struct Attention {
  std::int64_t heads;
  /// With the extents, the scales and the kinds of the masks.
  kernels::AttentionArgs args;
  Matrices query;
  Matrices key;
  Matrices value;
  Matrices output;
  std::vector<Matrices> masks;
};

void lower(const Attention& attention, Lowering& lowering);

}  // namespace junco::backends::cpu::attention
