#include <algorithm>

#include "ops/rules.hpp"
#include "ops/support/activation.hpp"
#include "ops/support/arguments.hpp"
#include "ops/support/checks.hpp"
#include "ops/support/indexing.hpp"
#include "ops/support/products.hpp"
#include "ops/support/shapes.hpp"
#include "ops/support/window.hpp"

namespace junco::ops::rules {
namespace {

/// As `window_of` takes them.
Ints sizes_of(Operands in, int axes) {
  if (!has(in, 3)) return {};
  const std::int64_t count = list_length({}, in, 3);
  check(may_match(count, axes), "sizes has {} entries, input has {} spatial axes", count, axes);
  const std::optional<Ints> sizes = list_argument({}, in, 3);
  for (const std::int64_t size : sizes.value_or(Ints{})) {
    check(size >= 0, "sizes must be at least 0, not {}", size);
  }
  return sizes.value_or(Ints(axes, Shape::unknown));
}

template <class T>
std::vector<T> spread(const ConvTranspose& op, Tensors in, const Shape& result,
                      const std::vector<T>& x, const std::vector<T>& weights) {
  std::vector<T> sums(result.elements());
  if (x.empty()) return sums;

  const Window window =
      window_of(op, in[0].shape(), in[1].shape(), sizes_of(operands_of(in), result.rank() - 2));
  const std::int64_t area = area_of(window);
  const std::int64_t depth = in[1].shape()[result.rank() - 1];  // input channels of a group
  const std::int64_t columns = in[1].shape()[0] / op.groups;    // output channels of a group
  const std::vector<T> matrices = rearrange(weights, {area, op.groups, depth, columns},
                                            {depth, columns * area * depth, 1, area * depth});

  for (std::int64_t pixel = 0; pixel * op.groups * depth < std::ssize(x); ++pixel) {
    for (const Tap& tap : taps_of(window, pixel)) {
      for (std::int64_t group = 0; group < op.groups; ++group) {
        add_products(&x[(pixel * op.groups + group) * depth],
                     &matrices[(tap.kernel * op.groups + group) * depth * columns], depth, columns,
                     &sums[(tap.pixel * op.groups + group) * columns]);
      }
    }
  }
  return sums;
}

}  // namespace

template <>
Types infer(const ConvTranspose& op, Operands in) {
  check_operands(in, {"input", "weights"}, {"bias", "sizes"});
  check_computable("input", in[0].type->encoding(), {Numbers::floats, Numbers::quantized});
  const Operands factors = in.first(std::min<std::size_t>(in.size(), 3));
  check_factors(factors, 0);
  check(op.groups >= 1, "groups must be at least 1, not {}", op.groups);
  const Encoding result = result_encoding(in[0].type->encoding(), op.output);
  check_function(op.activation, result);

  const int rank = std::max(in[0].type->shape.rank(), in[1].type->shape.rank());
  if (rank < 0) return {with_shape(result, Shape::unranked())};
  const Shape x = assume_rank(in[0].type->shape, rank);
  const Shape weights = assume_rank(in[1].type->shape, rank);
  const Window window = window_of(op, x, weights, sizes_of(in, std::max(rank - 2, 0)));
  const std::int64_t channels = channels_with_bias(factors, weights[0]);
  check_groups(op.groups, x[rank - 1], weights[rank - 1], channels);
  Shape y = {x[0]};
  for (const WindowAxis& axis : window) y.push_back(axis.input);
  y.push_back(channels);
  return {with_shape(result, y)};
}

template <>
void reference(const ConvTranspose& op, Tensors in, Tensors out) {
  const Tensors factors = in.first(std::min<std::size_t>(in.size(), 3));
  compute_products(factors, out[0], [&](const auto& x, const auto& weights) {
    return spread(op, in, out[0].shape(), x, weights);
  });
  activate(op.activation, out[0]);
}

}  // namespace junco::ops::rules
