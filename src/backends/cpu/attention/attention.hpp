#pragma once

#include <optional>
#include <vector>

#include "backends/cpu/copy/nest.hpp"
#include "backends/cpu/lowering.hpp"
#include "kernels/attention.hpp"

namespace junco::backends::cpu::attention {

/// One matrix for each head, within an operand. Offsets and strides count bytes.
struct Matrices {
  Nest heads;
  std::int64_t row_stride;

  std::int64_t offset_of(std::int64_t head) const { return heads.offsets_of(head)[0]; }
};

/// What an Attend has beyond an ir::Attention.
struct Positions {
  Attend op;
  std::int64_t batch;
  std::int64_t bias_columns;
  // Whether one serves the whole batch.
  bool shares_length;
  bool shares_start;
};

/// An ir::Attention or an Attend, for one shape.
struct Attention {
  /// The query, the keys, the values and the masks. With `positions`, the lengths, the starts and
  /// the sinks follow, any of which may be left out.
  std::vector<ir::ValueId> inputs;
  std::int64_t heads;  ///< of all the sequences
  std::int64_t group;  ///< how many neighbouring heads share their keys and values
  std::int64_t rows;   ///< of each head
  std::int64_t keys;
  /// With the depth and the width, the layouts of keys and values, the scales and the masks.
  kernels::AttentionArgs args;
  Matrices query;
  Matrices key;
  Matrices value;
  Matrices output;
  std::vector<Matrices> masks = {};
  std::optional<Positions> positions = {};

  std::int64_t groups() const { return heads / group; }
  /// A group's rows are counted through its heads first, so that neighbours see the same keys.
  std::int64_t rows_per_group() const { return rows * group; }

  /// Throws BadInput for a length that the keys do not have.
  void check_lengths(const Task& task) const;
  /// Describes `count` rows of a group, from its row `first` on.
  void describe_rows(const Task& task, std::int64_t group_index, std::int64_t first,
                     std::int64_t count, kernels::QueryRow* to) const;
};

void lower(Attention attention, Lowering& lowering);

}  // namespace junco::backends::cpu::attention
