#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <tuple>

#include "arm_compute/core/ITensor.h"
#include "arm_compute/core/Validate.h"
#include "arm_compute/core/Window.h"

namespace arm_compute {

/// Follows `execute_window_loop` through a tensor's memory.
class Iterator {
 public:
  Iterator() = default;
  Iterator(const ITensor* tensor, const Window& window) {
    ARM_COMPUTE_ERROR_ON_NULLPTR(tensor);
    const ITensorInfo& info = *tensor->info();
    first_ = tensor->ptr_to_element(Coordinates());
    std::ptrdiff_t start = 0;
    for (size_t i = 0; i < info.num_dimensions(); ++i) {
      const std::ptrdiff_t stride = info.strides_in_bytes()[i];
      steps_[i] = stride * window[i].step();
      start += stride * window[i].start();
    }
    offsets_.fill(start);
  }

  /// Takes a step in `dimension`, and starts the inner ones again.
  void increment(size_t dimension) {
    std::fill_n(offsets_.begin(), dimension + 1, offsets_.at(dimension) + steps_[dimension]);
  }
  void reset(size_t dimension) {
    std::fill_n(offsets_.begin(), dimension + 1, offsets_.at(dimension + 1));
  }
  size_t offset() const { return static_cast<size_t>(offsets_[0]); }
  uint8_t* ptr() const { return first_ + offsets_[0]; }

 private:
  uint8_t* first_ = nullptr;
  std::array<std::ptrdiff_t, MAX_DIMS> steps_ = {};
  std::array<std::ptrdiff_t, MAX_DIMS> offsets_ = {};  // where each dimension's current step starts
};

namespace detail {

template <class Body, class... Iterators>
void loop_over(const Window& window, size_t dimension, Coordinates& position, Body& body,
               Iterators&... iterators) {
  int index = window[dimension].start();
  for (size_t left = window.num_iterations(dimension); left > 0; --left) {
    position.set(dimension, index);
    if (dimension == 0) {
      body(position);
    } else {
      loop_over(window, dimension - 1, position, body, iterators...);
    }
    ignore_unused((iterators.increment(dimension), 0)...);
    index += window[dimension].step();
  }
}

}  // namespace detail

/// Calls `body(coordinates)` at each place of the window, dimension 0 changing fastest.
template <class Body, class... Iterators>
void execute_window_loop(const Window& window, Body&& body, Iterators&&... iterators) {
  Coordinates position;
  detail::loop_over(window, MAX_DIMS - 1, position, body, iterators...);
}

inline Coordinates index2coords(const TensorShape& shape, int index) {
  ARM_COMPUTE_ERROR_ON(index < 0 || static_cast<size_t>(index) >= shape.total_size());
  Coordinates position;
  for (size_t i = 0; i < shape.num_dimensions(); ++i) {
    position.set(
        i, static_cast<int>(static_cast<size_t>(index) / shape.total_size_lower(i) % shape[i]));
  }
  return position;
}

inline int coords2index(const TensorShape& shape, const Coordinates& position) {
  int index = 0;
  for (size_t i = MAX_DIMS; i-- > 0;) index = index * static_cast<int>(shape[i]) + position[i];
  return index;
}

template <class T>
T wrap_around(T value, T period) {
  return (value % period + period) % period;
}

inline Coordinates& convert_negative_axis(Coordinates& axes, int rank) {
  for (size_t i = 0; i < axes.num_dimensions(); ++i) axes[i] = wrap_around(axes[i], rank);
  return axes;
}

}  // namespace arm_compute
