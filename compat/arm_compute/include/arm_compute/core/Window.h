#pragma once

#include <array>
#include <cstddef>

#include "arm_compute/core/ITensorInfo.h"
#include "arm_compute/core/utils/math/Math.h"

namespace arm_compute {

/// A range of indices for each dimension.
class Window {
 public:
  enum : size_t { DimX, DimY, DimZ, DimW, DimV };

  class Dimension {
   public:
    constexpr Dimension(int start = 0, int end = 1, int step = 1)
        : start_(start), end_(end), step_(step) {}
    constexpr int start() const { return start_; }
    constexpr int end() const { return end_; }
    constexpr int step() const { return step_; }
    void set_end(int end) { end_ = end; }
    void set_step(int step) { step_ = step; }
    bool operator==(const Dimension& other) const {
      return start_ == other.start_ && end_ == other.end_ && step_ == other.step_;
    }

   private:
    int start_, end_, step_;
  };

  const Dimension& operator[](size_t dimension) const { return ranges_[checked(dimension)]; }
  const Dimension& x() const { return ranges_[DimX]; }
  const Dimension& y() const { return ranges_[DimY]; }
  const Dimension& z() const { return ranges_[DimZ]; }

  void set(size_t dimension, const Dimension& range) { ranges_[checked(dimension)] = range; }
  void set_dimension_step(size_t dimension, int step) {
    ranges_[checked(dimension)].set_step(step);
  }
  void shift(size_t dimension, int distance) {
    const Dimension range = (*this)[dimension];
    set(dimension, {range.start() + distance, range.end() + distance, range.step()});
  }
  /// Moves the start or the end.
  void adjust(size_t dimension, int distance, bool is_at_start) {
    const Dimension range = (*this)[dimension];
    set(dimension, {range.start() + (is_at_start ? distance : 0),
                    range.end() + (is_at_start ? 0 : distance), range.step()});
  }
  void use_tensor_dimensions(const TensorShape& shape, size_t first_dimension = DimX) {
    for (size_t i = first_dimension; i < shape.num_dimensions(); ++i) {
      set(i, {0, std::max(static_cast<int>(shape[i]), 1)});
    }
  }

  size_t num_iterations(size_t dimension) const {
    const Dimension& range = (*this)[dimension];
    if (range.end() <= range.start()) return 0;
    ARM_COMPUTE_ERROR_ON_MSG(range.step() <= 0, "a window's step must be positive");
    return static_cast<size_t>((range.end() - range.start() - 1) / range.step()) + 1;
  }
  size_t num_iterations_total() const {
    size_t total = 1;
    for (size_t i = 0; i < MAX_DIMS; ++i) total *= num_iterations(i);
    return total;
  }

  bool operator==(const Window& other) const { return ranges_ == other.ranges_; }
  TensorShape shape() const {
    TensorShape counts;
    if (num_iterations_total() == 0) return counts;
    for (size_t i = 0; i < MAX_DIMS; ++i) counts.set(i, num_iterations(i));
    return counts;
  }
  /// Throws unless each range is a whole number of steps.
  void validate() const {
    for (const Dimension& range : ranges_) {
      const int length = range.end() - range.start();
      ARM_COMPUTE_ERROR_ON(length < 0 || (range.step() != 0 && length % range.step() != 0));
    }
  }

  /// One of `parts` nearly equal pieces, of which the larger come first.
  Window split_window(size_t dimension, size_t part, size_t parts) const {
    ARM_COMPUTE_ERROR_ON(part >= parts);
    const Dimension& range = (*this)[dimension];
    const size_t count = num_iterations(dimension);
    const auto start_of = [&](size_t piece) {
      const auto steps = static_cast<int>(count / parts * piece + std::min(piece, count % parts));
      return std::min(range.start() + steps * range.step(), range.end());
    };
    Window piece = *this;
    piece.set(dimension, {start_of(part), start_of(part + 1), range.step()});
    return piece;
  }

  /// Folds the dimensions after `first` and before `last` into `first`, if they span all of
  /// `whole`.
  Window collapse_if_possible(const Window& whole, size_t first, size_t last,
                              bool* has_collapsed = nullptr) const {
    Window folded = *this;
    bool can_fold = true;
    for (size_t i = first + 1; i < last; ++i) {
      const Dimension& range = (*this)[i];
      can_fold &= range.start() == 0 && whole[i].start() == 0 && range.step() <= 1 &&
                  range.end() == whole[i].end();
      folded.ranges_[first].set_end(folded[first].end() * range.end());
      folded.set(i, {});
    }
    if (has_collapsed != nullptr) *has_collapsed = can_fold;
    return can_fold ? folded : *this;
  }
  Window collapse_if_possible(const Window& whole, size_t first,
                              bool* has_collapsed = nullptr) const {
    return collapse_if_possible(whole, first, MAX_DIMS, has_collapsed);
  }
  Window collapse(const Window& whole, size_t first, size_t last = MAX_DIMS) const {
    bool has_collapsed = false;
    const Window folded = collapse_if_possible(whole, first, last, &has_collapsed);
    ARM_COMPUTE_ERROR_ON_MSG(!has_collapsed, "only dimensions that are whole can collapse");
    return folded;
  }

  /// An Iterator stands still along a broadcast dimension.
  void set_broadcasted(size_t dimension) { set(dimension, {0, 0, 0}); }
  bool is_broadcasted(size_t dimension) const { return (*this)[dimension] == Dimension(0, 0, 0); }
  Window broadcast_if_dimension_le_one(const TensorShape& extents) const {
    Window window = *this;
    for (size_t i = 0; i < MAX_DIMS; ++i) {
      if (extents[i] <= 1) window.set_broadcasted(i);
    }
    return window;
  }
  Window broadcast_if_dimension_le_one(const ITensorInfo& info) const {
    return broadcast_if_dimension_le_one(info.tensor_shape());
  }

  // A slice spans the innermost dimensions, and has one index of each other. Sliding moves it to
  // the next, and returns false after the last.
  Window first_slice_window_1D() const { return first_slice(1); }
  Window first_slice_window_2D() const { return first_slice(2); }
  Window first_slice_window_3D() const { return first_slice(3); }
  Window first_slice_window_4D() const { return first_slice(4); }
  bool slide_window_slice_1D(Window& slice) const { return slide(slice, 1); }
  bool slide_window_slice_2D(Window& slice) const { return slide(slice, 2); }
  bool slide_window_slice_3D(Window& slice) const { return slide(slice, 3); }
  bool slide_window_slice_4D(Window& slice) const { return slide(slice, 4); }

 private:
  static size_t checked(size_t dimension) {
    ARM_COMPUTE_ERROR_ON(dimension >= MAX_DIMS);
    return dimension;
  }

  Window first_slice(size_t rank) const {
    Window slice = *this;
    for (size_t i = rank; i < MAX_DIMS; ++i)
      slice.set(i, {ranges_[i].start(), ranges_[i].start() + 1});
    return slice;
  }

  bool slide(Window& slice, size_t rank) const {
    for (size_t i = rank; i < MAX_DIMS; ++i) {
      const bool has_next = slice[i].end() < ranges_[i].end();
      const int index = has_next ? slice[i].end() : ranges_[i].start();
      slice.set(i, {index, index + 1});
      if (has_next) return true;
    }
    return false;
  }

  std::array<Dimension, MAX_DIMS> ranges_;
};

}  // namespace arm_compute
