#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "backends/cpu/nest.hpp"

namespace junco::backends::cpu {

/// A loop for each axis of `shape`, over dense tensors that broadcast to it. A null type stays put.
std::vector<Loop> broadcast_loops(const Shape& shape,
                                  const std::array<const TensorType*, 3>& types);

/// Cuts the result of a broadcast into blocks of consecutive elements. Each is some turns of one
/// loop, with all of the loops inside it, so an operand lies the same way in every block.
class Blocks {
 public:
  /// The types are the result's and its two operands', which Offsets and `tensor` follow.
  Blocks(const std::array<const TensorType*, 3>& types, std::int64_t most_elements);

  std::int64_t count() const { return outer_.elements() * per_line_; }
  /// The elements of a block that is not cut short.
  std::int64_t size() const { return turns_ * turn_elements_; }
  /// A block is made of rows, along which an operand is either dense or one element.
  std::int64_t row_length() const { return inner_.back().extent; }

  bool is_dense(std::size_t tensor) const;
  bool repeats_along_rows(std::size_t tensor) const { return inner_.back().strides[tensor] == 0; }
  /// Whether consecutive blocks read the same elements.
  bool is_reused(std::size_t tensor) const { return per_line_ > 1 && cut_.strides[tensor] == 0; }
  /// Where each row of a block begins, in bytes from the first.
  std::vector<std::int32_t> row_offsets(std::size_t tensor) const;

  /// Calls `body(offsets, elements)` for the blocks `[begin, end)`.
  template <class Body>
  void walk(std::int64_t begin, std::int64_t end, const Body& body) const {
    for (std::int64_t line = begin / per_line_; begin < end; ++line) {
      const Offsets start = outer_.offsets_of(line);
      for (std::int64_t turn = (begin - line * per_line_) * turns_;
           turn < cut_.extent && begin < end; turn += turns_, ++begin) {
        Offsets at = start;
        for (std::size_t i = 0; i < at.size(); ++i) at[i] += turn * cut_.strides[i];
        body(at, std::min(turns_, cut_.extent - turn) * turn_elements_);
      }
    }
  }

 private:
  Nest outer_{{}};  // a line of blocks for each of its elements
  Loop cut_;
  std::vector<Loop> inner_;  // of one block, from its turns of `cut_` inwards
  std::int64_t turns_;
  std::int64_t turn_elements_ = 1;
  std::int64_t per_line_;
};

}  // namespace junco::backends::cpu
