#include <cmath>
#include <cstdlib>

#include "core/math.hpp"
#include "ops/rules.hpp"
#include "ops/support/arguments.hpp"
#include "ops/support/checks.hpp"
#include "ops/support/elements.hpp"
#include "ops/support/indexing.hpp"
#include "ops/support/quantized.hpp"

namespace junco::ops::rules {
namespace {

/// Along each line, stores `share(x - peak, total of the weights)`. An element's weight is
/// `weigh(x - peak)`, where the peak is the element that gets the most.
template <class T, class Weigh, class Share>
void normalize(const Softmax& op, const Tensor& x, const Tensor& y, const Weigh& weigh,
               const Share& share) {
  std::vector<T> values = load<T>(x);
  const Lines lines = lines_along(x.shape(), resolve_axis(op.axis, x.shape().rank()));
  for (const std::int64_t start : lines.starts) {
    const auto at = [&](std::int64_t k) -> T& { return values[start + k * lines.stride]; };
    T peak = at(0);
    for (std::int64_t k = 1; k < lines.length; ++k) {
      peak = op.beta < 0 ? lesser(peak, at(k)) : greater(peak, at(k));
    }
    T total = 0;
    for (std::int64_t k = 0; k < lines.length; ++k) total += weigh(at(k) - peak);
    for (std::int64_t k = 0; k < lines.length; ++k) at(k) = share(at(k) - peak, total);
  }
  store(values, y);
}

}  // namespace

template <>
Types infer(const Softmax& op, Operands in) {
  check_operands(in, {"input"});
  const TensorType& x = *in[0].type;
  check_computable("input", x.encoding(), {Numbers::floats, Numbers::quantized});
  check(std::isfinite(op.beta), "beta must be finite, not {}", op.beta);
  if (x.shape.has_rank()) resolve_axis(op.axis, x.shape.rank());
  return {with_shape(result_encoding(x.encoding(), op.output), x.shape)};
}

template <>
void reference(const Softmax& op, Tensors in, Tensors out) {
  if (!in[0].quantization()) {
    const auto weigh = [&](double offset) { return math::exp(op.beta * offset); };
    return normalize<double>(op, in[0], out[0], weigh, [&](double offset, double total) {
      return op.log ? op.beta * offset - math::log(total) : weigh(offset) / total;
    });
  }
  const float scale = in[0].quantization().scale();
  const Quantizer to(out[0].type().encoding());
  const auto weigh = [&](std::int64_t offset) {
    return softmax_weight(std::abs(offset), scale, op.beta);
  };
  normalize<std::int64_t>(op, in[0], out[0], weigh, [&](std::int64_t offset, std::int64_t total) {
    if (!op.log) return to.requantize(weigh(offset), softmax_multiplier(total, to.scale));
    const double exponent = double{op.beta} * scale * static_cast<double>(offset);
    return to.quantize(
        static_cast<float>(exponent - math::log(static_cast<double>(total) * 0x1p-23)));
  });
}

}  // namespace junco::ops::rules
