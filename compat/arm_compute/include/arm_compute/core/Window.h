#pragma once

#include <array>
#include <cstddef>

#include "arm_compute/core/TensorInfo.h"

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
