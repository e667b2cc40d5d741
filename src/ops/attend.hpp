#pragma once

#include <cstdint>

#include "ops/operand.hpp"

// What Attend and ExtendCache mean, for their references and for the backends alike.

namespace junco::ops {

namespace attend_operand {
enum Place : std::size_t { query, keys, values, lengths, starts, bias, sinks };
}  // namespace attend_operand

/// A list with an entry for each sequence of a batch, or one for them all.
struct PerSequence {
  const std::int64_t* entries = nullptr;  ///< null for an operand that is left out
  bool is_shared = true;

  static PerSequence of(Tensors in, std::size_t operand);
  std::int64_t at(std::int64_t sequence, std::int64_t otherwise = 0) const {
    return entries == nullptr ? otherwise : entries[is_shared ? 0 : sequence];
  }
};

/// The keys `[first, end)`.
struct KeyRange {
  std::int64_t first;
  std::int64_t end;
};

/// What query `row` sees of `length` keys, if the first query is at the position `start`.
KeyRange visible_keys(const Attend& op, std::int64_t length, std::int64_t start, std::int64_t row);

float scale_of(const Attend& op, std::int64_t depth);

/// The numbers in a row of keys or values that has so many elements.
inline std::int64_t numbers_in_row(DType dtype, std::int64_t elements) {
  return dtype == DType::u8 && elements > 0 ? 2 * elements : elements;
}

/// Throws BadInput unless an Attend has the keys, and its bias the columns, that the lengths ask
/// for.
void check_lengths(PerSequence lengths, std::int64_t batch, std::int64_t columns,
                   std::int64_t keys);

/// Throws BadInput unless an ExtendCache has the rows that it is to keep, among its `past` ones.
void check_kept_rows(PerSequence lengths, std::int64_t batch, std::int64_t past);

}  // namespace junco::ops
