#pragma once

#include "arm_compute/core/Dimensions.h"

namespace arm_compute {

/// Extents, innermost first. Outermost ones are dropped from the rank, and read as 1.
class TensorShape : public Dimensions<size_t> {
 public:
  /// With no extents, the shape is empty: all zeros.
  template <class... Ts, class = detail::if_numbers<Ts...>>
  TensorShape(Ts... extents) : Dimensions(extents...) {
    if (count_ > 0) std::fill(begin() + count_, end(), 1);
    drop_ones();
  }

  /// An extent of 0 empties the whole shape.
  TensorShape& set(size_t dimension, size_t extent, bool apply_dim_correction = true,
                   bool increase_dim_unit = true) {
    if (extent == 0) return *this = TensorShape();
    std::fill(begin() + count_, end(), 1);
    Dimensions::set(dimension, extent, increase_dim_unit);
    if (apply_dim_correction) drop_ones();
    return *this;
  }

  void remove_dimension(size_t dimension, bool apply_dim_correction = true) {
    erase(dimension, 1);
    if (apply_dim_correction) drop_ones();
  }

  void collapse(size_t n, size_t first = 0) { merge(n, first, 1); }
  void collapse_from(size_t start) { collapse(MAX_DIMS, start); }
  TensorShape collapsed_from(size_t start) const {
    TensorShape shape = *this;
    shape.collapse_from(start);
    return shape;
  }

  /// Adds `step` innermost dimensions of 1.
  void shift_right(size_t step) {
    set_num_dimensions(count_ + step);
    std::rotate(begin(), end() - step, end());
    drop_ones();
  }

  size_t total_size() const { return product(0, MAX_DIMS); }
  size_t total_size_upper(size_t dimension) const { return product(checked(dimension), MAX_DIMS); }
  size_t total_size_lower(size_t dimension) const {
    return product(0, std::min(dimension, MAX_DIMS));
  }

  /// Has a size of 0 if the shapes do not broadcast.
  template <class... Shapes>
  static TensorShape broadcast_shape(const Shapes&... shapes) {
    TensorShape result;
    for (const TensorShape& shape : {static_cast<const TensorShape&>(shapes)...}) {
      if (result.count_ == 0) result = shape;
      for (size_t i = 0; i < shape.count_; ++i) {
        if (shape[i] == 1 || shape[i] == result[i]) continue;
        if (result[i] != 1 || shape[i] == 0) return TensorShape(0U);
        result.set(i, shape[i]);
      }
    }
    return result;
  }

 private:
  void drop_ones() {
    while (count_ > 1 && values_[count_ - 1] == 1) --count_;
  }
  size_t product(size_t first, size_t last) const {
    return std::accumulate(begin() + first, begin() + last, size_t{1}, std::multiplies<>());
  }
};

inline void permute(TensorShape& shape, const PermutationVector& order) {
  const TensorShape before = shape;
  for (size_t i = 0; i < order.num_dimensions(); ++i) shape.set(i, before[order[i]], false, false);
}

}  // namespace arm_compute
