#include <algorithm>

#include "ops/rules.hpp"
#include "ops/support/activation.hpp"
#include "ops/support/checks.hpp"
#include "ops/support/elements.hpp"
#include "ops/support/groups.hpp"
#include "ops/support/shapes.hpp"
#include "ops/support/window.hpp"

namespace junco::ops::rules {
namespace {

std::int64_t padded_area_of(const Window& window, std::int64_t pixel) {
  std::int64_t area = 1;
  for (std::size_t i = window.size(); i-- > 0; pixel /= window[i].output) {
    area *= padded_taps_of(window[i], pixel % window[i].output);
  }
  return area;
}

/// The first maximum wins, or the first NaN. A window that holds only padding gives -1.
void find_winners(const Window& window, const Tensor& x, const Tensor& indices) {
  const std::vector<double> values = load<double>(x);
  const std::int64_t channels = x.shape()[x.shape().rank() - 1];
  const std::int64_t pixels = x.elements() / (x.shape()[0] * channels);
  Ints winners(indices.elements(), -1);
  for (std::int64_t pixel = 0; pixel * channels < indices.elements(); ++pixel) {
    const std::vector<Tap> taps = taps_of(window, pixel);
    for (std::int64_t channel = 0; channel < channels && !taps.empty(); ++channel) {
      const auto best = std::ranges::max_element(taps, [&](const Tap& a, const Tap& b) {
        const double held = values[a.pixel * channels + channel];
        return !std::isnan(held) && !(values[b.pixel * channels + channel] <= held);
      });
      winners[pixel * channels + channel] = best->pixel % pixels;
    }
  }
  store(winners, indices);
}

}  // namespace

template <>
Types infer(const Pool& op, Operands in) {
  check_operands(in, {"input"});
  check_computable("input", in[0].type->encoding(), {Numbers::floats, Numbers::quantized});
  const Encoding result = result_encoding(in[0].type->encoding(), op.output);
  check_function(op.activation, result);
  const Shape x = assume_rank(in[0].type->shape, std::ssize(op.window) + 2);
  const Window window = window_of(op, x);
  const Shape y = windowed_shape(x[0], window, x[x.rank() - 1]);
  if (!op.with_indices) return {with_shape(result, y)};
  check(op.kind == PoolKind::max, "only a maximum has indices");
  return {with_shape(result, y), {DType::i64, y}};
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
    return Group{std::move(pixels), op.count_padding ? padded_area_of(window, pixel) : inside};
  });
  activate(op.activation, out[0]);
  if (op.with_indices) find_winners(window, in[0], out[1]);
}

}  // namespace junco::ops::rules
