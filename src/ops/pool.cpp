#include <algorithm>

#include "ops/activation.hpp"
#include "ops/checks.hpp"
#include "ops/groups.hpp"
#include "ops/rules.hpp"
#include "ops/shapes.hpp"
#include "ops/window.hpp"

namespace junco::ops::rules {

template <>
Types infer(const Pool& op, Operands in) {
  check_operands(in, {"input"});
  check_computable("input", in[0].type->encoding(), {Numbers::floats, Numbers::quantized});
  const Encoding result = result_encoding(in[0].type->encoding(), op.output);
  check_function(op.activation, result);
  const Shape x = assume_rank(in[0].type->shape, std::ssize(op.window) + 2);
  const Window window = window_of(op, x);
  return {with_shape(result, windowed_shape(x[0], window, x[x.rank() - 1]))};
}

template <>
void reference(const Pool& op, Tensors in, Tensors out) {
  const Shape& x = in[0].shape();
  const Window window = window_of(op, x);
  const ReduceKind kind = op.kind == PoolKind::max ? ReduceKind::max : ReduceKind::mean;
  reduce_groups(kind, in[0], out[0], x[x.rank() - 1], [&](std::int64_t pixel) {
    Ints pixels;
    for (const Tap& tap : taps_of(window, pixel)) pixels.push_back(tap.pixel);
    // A window that holds only padding averages to zero.
    const std::int64_t inside = std::max<std::int64_t>(std::ssize(pixels), 1);
    return Group{std::move(pixels), op.count_padding ? area_of(window) : inside};
  });
  activate(op.activation, out[0]);
}

}  // namespace junco::ops::rules
