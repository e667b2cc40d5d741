#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "junco/type.hpp"

namespace junco::backends::cpu {

/// Byte offsets or strides into up to three tensors; the output is the first.
using Offsets = std::array<std::ptrdiff_t, 3>;

struct StridedLoop {
  std::int64_t extent;
  Offsets strides;
};

/// The byte stride of each axis of a dense tensor.
std::vector<std::ptrdiff_t> strides_of(const TensorType& type);

/// Nested loops over strided tensors. A kernel runs the innermost two: rows, and elements in a row.
class Nest {
 public:
  /// Takes the outermost loop first. Drops loops of one iteration, and merges those that run on.
  explicit Nest(const std::vector<StridedLoop>& loops);

  const std::vector<StridedLoop>& loops() const { return loops_; }
  const StridedLoop& row() const { return loops_.back(); }
  const StridedLoop& rows() const { return loops_[loops_.size() - 2]; }
  std::int64_t elements() const { return elements_; }

  /// Covers the elements `[begin, end)`, in the order of the loops, with calls of
  /// `body(offsets, rows, elements_in_a_row)`.
  template <class Body>
  void walk(std::int64_t begin, std::int64_t end, const Body& body) const {
    const std::int64_t length = row().extent;
    if (begin == 0 && end == length * rows().extent) return body(Offsets{}, rows().extent, length);
    while (begin < end) {
      const std::int64_t column = begin % length;
      const std::int64_t count = std::min(length - column, end - begin);
      const std::int64_t rows_left = rows().extent - begin / length % rows().extent;
      const std::int64_t whole_rows =
          count < length ? 1 : std::min(rows_left, (end - begin) / length);
      body(offsets_of(begin), whole_rows, count);
      begin += whole_rows * count;
    }
  }

  Offsets offsets_of(std::int64_t element) const;

 private:
  std::vector<StridedLoop> loops_;  // at least two
  std::int64_t elements_ = 1;
};

}  // namespace junco::backends::cpu
