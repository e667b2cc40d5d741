#include "ops/rules.hpp"
#include "ops/support/arguments.hpp"
#include "ops/support/checks.hpp"
#include "ops/support/folds.hpp"
#include "ops/support/indexing.hpp"

namespace junco::ops::rules {
namespace {

/// The rank and the axis are known.
int accumulated_axis(const Accumulate& op, Operands in) {
  return resolve_axis(list_argument({op.axis}, in, 1).value()[0], in[0].type->shape.rank());
}

/// Stores `finish(running total)` in each element's place.
template <class T, class Finish>
void accumulate(const Accumulate& op, const Lines& lines, std::vector<T> values, T start,
                const Tensor& y, const Finish& finish) {
  for (const std::int64_t first : lines.starts) {
    T total = start;
    for (std::int64_t k = 0; k < lines.length; ++k) {
      T& value = values[first + (op.reverse ? lines.length - 1 - k : k) * lines.stride];
      const T before = total;
      total = fold(op.kind, total, value);
      value = finish(op.exclusive ? before : total);
    }
  }
  store(values, y);
}

}  // namespace

template <>
Types infer(const Accumulate& op, Operands in) {
  check_operands(in, {"input"}, {"axis"});
  const TensorType& x = *in[0].type;
  check_computable("input", x.encoding(), {Numbers::floats, Numbers::integers, Numbers::quantized});
  check<Unsupported>(op.kind != ReduceKind::mean, "there is no running mean");
  const std::int64_t axes = list_length({op.axis}, in, 1);
  check(axes == 1 || axes == Shape::unknown, "takes one axis, and was given {}", axes);
  if (list_argument({op.axis}, in, 1) && x.shape.has_rank()) accumulated_axis(op, in);
  return {with_shape(result_encoding(x.encoding(), op.output), x.shape)};
}

template <>
void reference(const Accumulate& op, Tensors in, Tensors out) {
  const Tensor& x = in[0];
  const Lines lines = lines_along(x.shape(), accumulated_axis(op, operands_of(in)));
  if (!x.quantization()) {
    return visit_wide(x.dtype(), [&]<class T>(T) {
      accumulate(op, lines, load<T>(x), start_of<T>(op.kind, x.dtype()), out[0],
                 [](T total) { return total; });
    });
  }
  const Quantizer to(out[0].type().encoding());
  if (op.kind == ReduceKind::product) {
    return accumulate(op, lines, load_dequantized(x), 1.0, out[0], [&](double total) {
      return static_cast<double>(to.quantize(static_cast<float>(total)));
    });
  }
  const float multiplier = rescale_multiplier(x.quantization().scale(), to.scale);
  accumulate(op, lines, load_steps(x), start_of_steps(op.kind, x.type().encoding()), out[0],
             [&](std::int64_t total) { return to.requantize(total, multiplier); });
}

}  // namespace junco::ops::rules
