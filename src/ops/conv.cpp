#include <algorithm>

#include "core/arithmetic.hpp"
#include "ops/rules.hpp"
#include "ops/support/activation.hpp"
#include "ops/support/checks.hpp"
#include "ops/support/indexing.hpp"
#include "ops/support/products.hpp"
#include "ops/support/shapes.hpp"
#include "ops/support/window.hpp"

namespace junco::ops::rules {
namespace {

/// The rank that the operands or the lists imply; negative if none does.
std::int64_t implied_rank(const Conv& op, Operands in) {
  const int rank = std::max(in[0].type->shape.rank(), in[1].type->shape.rank());
  if (rank >= 0) return rank;
  for (const Ints* list : {&op.strides, &op.dilations, &op.pads_before, &op.pads_after}) {
    if (!list->empty()) return std::ssize(*list) + 2;
  }
  return -1;
}

template <class T>
std::vector<T> convolve(const Conv& op, Tensors in, const Shape& result, const std::vector<T>& x,
                        const std::vector<T>& weights) {
  std::vector<T> sums(result.elements());
  if (x.empty()) return sums;

  const Window window = window_of(op, in[0].shape(), in[1].shape());
  const std::int64_t area = area_of(window);
  const std::int64_t depth = in[1].shape()[result.rank() - 1];  // input channels of a group
  const std::int64_t columns = in[1].shape()[0] / op.groups;    // output channels of a group
  const std::vector<T> matrices = rearrange(weights, {area, op.groups, depth, columns},
                                            {depth, columns * area * depth, 1, area * depth});

  const std::int64_t pixels = result.elements() / (op.groups * columns);
  for (std::int64_t pixel = 0; pixel < pixels; ++pixel) {
    for (const Tap& tap : taps_of(window, pixel)) {
      for (std::int64_t group = 0; group < op.groups; ++group) {
        add_products(&x[(tap.pixel * op.groups + group) * depth],
                     &matrices[(tap.kernel * op.groups + group) * depth * columns], depth, columns,
                     &sums[(pixel * op.groups + group) * columns]);
      }
    }
  }
  return sums;
}

}  // namespace

template <>
Types infer(const Conv& op, Operands in) {
  check_operands(in, {"input", "weights"}, {"bias", "input zero point", "weights' zero point"});
  const Encoding input = in[0].type->encoding();
  if (!is_plain_bytes(input)) {
    check_computable("input", input, {Numbers::floats, Numbers::quantized});
  }
  check_factors(in, 0);
  check(op.groups >= 1, "groups must be at least 1, not {}", op.groups);
  const Encoding result = product_encoding(input, op.output);
  check_function(op.activation, result);

  const std::int64_t rank = implied_rank(op, in);
  if (rank < 0) return {with_shape(result, Shape::unranked())};
  const Shape x = assume_rank(in[0].type->shape, rank);
  const Shape weights = assume_rank(in[1].type->shape, rank);
  const Window window = window_of(op, x, weights);
  check_zero_point(in, 0);
  check_zero_point(in, 1, -weights.rank());
  const std::int64_t channels = channels_with_bias(in, weights[0]);
  const int last = x.rank() - 1;
  check_groups(op.groups, x[last], weights[last], channels);
  return {with_shape(result, windowed_shape(x[0], window, channels))};
}

template <>
void reference(const Conv& op, Tensors in, Tensors out) {
  const auto sums_of = [&](const auto& x, const auto& weights) {
    return convolve(op, in, out[0].shape(), x, weights);
  };
  compute_products(in, out[0], sums_of, -1, -in[1].shape().rank());
  activate(op.activation, out[0]);
}

}  // namespace junco::ops::rules
