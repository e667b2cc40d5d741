#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "core/budget.hpp"
#include "ops/operand.hpp"
#include "ops/support/elements.hpp"
#include "ops/support/temporaries.hpp"

// What Conv and MatMul share. Their operands are (input, weights, [bias]), followed for plain bytes
// by their [zero points]. The last axis of the result has the output channels.

namespace junco::ops {

/// Whether these are 8-bit integers without scales, whose products are summed as int32.
inline bool is_plain_bytes(const Encoding& encoding) {
  return is_8_bit(encoding.dtype) && !encoding.quantization;
}

/// The result's encoding, for an operator with the field `output`.
Encoding product_encoding(const Encoding& input, const std::optional<Encoding>& output);

/// Checks the zero point of factor 0 or 1, if it is given. It is one element, or a list along
/// `axis` of the factor, or it broadcasts to the factor along all axes but `depth_axis`. The axes
/// count from the end, and an empty one rules its form out.
void check_zero_point(Operands in, std::size_t factor, std::optional<int> axis = {},
                      std::optional<int> depth_axis = {});

/// Checks the encodings of the weights and the bias against the input's. `channel_axis` is the
/// weights' axis of output channels, if that is known.
void check_factors(Operands in, std::optional<int> channel_axis);

/// Checks the bias's shape, and gives what is then known of the number of output channels.
std::int64_t channels_with_bias(Operands in, std::int64_t channels);

/// `sums[n] += x[k] * weights[k * columns + n]`, for each `k` in order.
template <class T>
void add_products(const T* x, const T* weights, std::int64_t depth, std::int64_t columns, T* sums) {
  spend(depth * columns);
  for (std::int64_t k = 0; k < depth; ++k) {
    const T factor = x[k];
    const T* row = weights + k * columns;
    for (std::int64_t n = 0; n < columns; ++n) sums[n] = plus(sums[n], times(factor, row[n]));
  }
}

/// Adds the bias, and stores the sums rounded, wrapped or requantized.
void store_sums(std::vector<double> sums, Tensors in, const Tensor& y);
void store_sums(Ints sums, Tensors in, const Tensor& y);

/// The integers of factor 0 or 1, each less its zero point. `axis` is as for `check_zero_point`.
Ints load_factor(Tensors in, std::size_t factor, int axis);

/// Stores `sums_of(input, weights)`, which takes and gives vectors of doubles or of integers. The
/// integers come with their zero points taken off, which may be lists along these axes.
template <class Sums>
void compute_products(Tensors in, const Tensor& y, const Sums& sums_of, int input_axis = -1,
                      int weights_axis = -1) {
  Temporaries::count((y.elements() + in[1].elements()) * 8);  // the sums, and reordered weights
  if (is_float(y.dtype())) {
    store_sums(sums_of(load<double>(in[0]), load<double>(in[1])), in, y);
  } else {
    store_sums(sums_of(load_factor(in, 0, input_axis), load_factor(in, 1, weights_axis)), in, y);
  }
}

}  // namespace junco::ops
