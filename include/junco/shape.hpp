#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <span>
#include <string>

#include "junco/export.hpp"

namespace junco {

/// A tensor's extents, outermost first. In a graph, extents or the rank itself may be unknown.
class JUNCO_API Shape {
 public:
  static constexpr int max_rank = 8;
  static constexpr std::int64_t unknown = -1;

  /// A scalar.
  Shape() = default;
  /// Throws BadInput for a negative extent other than `unknown`, and Unsupported above `max_rank`.
  Shape(std::initializer_list<std::int64_t> extents);
  explicit Shape(std::span<const std::int64_t> extents);
  static Shape unranked();

  bool has_rank() const { return rank_ >= 0; }
  /// The number of axes, or -1 when that is unknown.
  int rank() const { return rank_; }
  /// Whether the rank and every extent are known.
  bool is_static() const;
  /// The product of the extents, or `unknown`. Throws BadInput if it overflows.
  std::int64_t elements() const;

  std::int64_t operator[](int axis) const { return extents_[static_cast<std::size_t>(axis)]; }
  std::int64_t& operator[](int axis) { return extents_[static_cast<std::size_t>(axis)]; }
  const std::int64_t* begin() const { return extents_.data(); }
  const std::int64_t* end() const { return begin() + (has_rank() ? rank_ : 0); }
  void push_back(std::int64_t extent);

  bool operator==(const Shape&) const = default;

 private:
  std::array<std::int64_t, max_rank> extents_{};  // zero past the rank
  int rank_ = 0;
};

/// Such as "[1,?,3]"; "[...]" when the rank is unknown.
JUNCO_API std::string to_string(const Shape& shape);

}  // namespace junco
