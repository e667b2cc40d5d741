#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <limits>
#include <numeric>
#include <type_traits>

#include "arm_compute/core/Error.h"

namespace arm_compute {

constexpr size_t MAX_DIMS = 6;

namespace detail {
/// Keeps a variadic constructor from taking anything but numbers.
template <class... Ts>
using if_numbers =
    decltype(std::initializer_list<double>{static_cast<double>(std::declval<Ts>())...});
}  // namespace detail

/// A number for each dimension, innermost first.
template <class T>
class Dimensions {
  using Values = std::array<T, MAX_DIMS>;

 public:
  static constexpr size_t num_max_dimensions = MAX_DIMS;

  template <class... Ts, class = detail::if_numbers<Ts...>>
  constexpr Dimensions(Ts... values)
      : values_{{static_cast<T>(values)...}}, count_(sizeof...(Ts)) {}

  void set(size_t dimension, T value, bool increase_dim_unit = true) {
    (*this)[dimension] = value;
    if (increase_dim_unit || value != 1) count_ = std::max(count_, dimension + 1);
  }
  void increment(size_t dimension, T step = 1) { (*this)[dimension] += step; }
  const T& operator[](size_t dimension) const { return values_[checked(dimension)]; }
  T& operator[](size_t dimension) { return values_[checked(dimension)]; }
  T x() const { return values_[0]; }
  T y() const { return values_[1]; }
  T z() const { return values_[2]; }

  unsigned int num_dimensions() const { return static_cast<unsigned int>(count_); }
  void set_num_dimensions(size_t count) { count_ = count == 0 ? 0 : checked(count - 1) + 1; }

  /// Replaces `n` dimensions, from `first`, with their product.
  void collapse(size_t n, size_t first = 0) { merge(n, first, 0); }
  void collapse_from(size_t start) { collapse(MAX_DIMS, start); }
  void remove(size_t dimension) { erase(dimension, 0); }

  // Over all six entries.
  typename Values::iterator begin() { return values_.begin(); }
  typename Values::iterator end() { return values_.end(); }
  typename Values::const_iterator begin() const { return values_.begin(); }
  typename Values::const_iterator end() const { return values_.end(); }
  typename Values::const_iterator cbegin() const { return begin(); }
  typename Values::const_iterator cend() const { return end(); }

  friend bool operator==(const Dimensions& a, const Dimensions& b) {
    return a.count_ == b.count_ && a.values_ == b.values_;
  }
  friend bool operator!=(const Dimensions& a, const Dimensions& b) { return !(a == b); }

 protected:
  static size_t checked(size_t dimension) {
    ARM_COMPUTE_ERROR_ON_MSG_VAR(dimension >= MAX_DIMS, "dimension %zu is beyond the last, 5",
                                 dimension);
    return dimension;
  }

  void erase(size_t dimension, T filler) {
    if (checked(dimension) >= count_) return;
    std::copy(begin() + dimension + 1, end(), begin() + dimension);
    values_.back() = filler;
    --count_;
  }

  void merge(size_t n, size_t first, T filler) {
    for (; n > 1 && first + 1 < count_; --n) {
      values_[first] *= values_[first + 1];
      erase(first + 1, filler);
    }
  }

  Values values_;
  size_t count_;
};

template <class T>
constexpr size_t Dimensions<T>::num_max_dimensions;

class Coordinates : public Dimensions<int> {
 public:
  using Dimensions::Dimensions;
};

class Strides : public Dimensions<uint32_t> {
 public:
  using Dimensions::Dimensions;
};

using BiStrides = Coordinates;
using PermutationVector = Strides;

/// Entry `i` becomes the former entry `order[i]`.
template <class T>
void permute(Dimensions<T>& dimensions, const PermutationVector& order) {
  const Dimensions<T> before = dimensions;
  for (size_t i = 0; i < order.num_dimensions(); ++i) dimensions.set(i, before[order[i]]);
}

}  // namespace arm_compute
