#include <cmath>

#include "ops/rules.hpp"
#include "ops/support/arguments.hpp"
#include "ops/support/checks.hpp"
#include "ops/support/elements.hpp"
#include "ops/support/indexing.hpp"
#include "ops/support/shapes.hpp"

namespace junco::ops::rules {
namespace {

void check_broadcasts_to(std::string_view role, const TensorType& operand, const TensorType& x) {
  check(operand.encoding() == x.encoding(), "{} must be {} like the input, not {}", role,
        x.encoding(), operand.encoding());
  if (!operand.shape.has_rank() || !x.shape.has_rank()) return;
  const int lead = x.shape.rank() - operand.shape.rank();
  bool fits = lead >= 0;
  for (int axis = 0; fits && axis < operand.shape.rank(); ++axis) {
    fits = operand.shape[axis] == 1 || may_match(operand.shape[axis], x.shape[lead + axis]);
  }
  check(fits, "{} {} does not broadcast to {}", role, operand.shape, x.shape);
}

void normalize_row(const Normalize& op, std::span<double> row) {
  const auto count = static_cast<double>(row.size());
  double sum = 0;
  for (const double value : row) sum += value;
  const double mean = op.centred ? sum / count : 0;
  double squares = 0;
  for (const double value : row) squares += (value - mean) * (value - mean);
  const double deviation = std::sqrt(squares / count + op.epsilon);
  for (double& value : row) value = (value - mean) / deviation;
}

}  // namespace

template <>
Types infer(const Normalize& op, Operands in) {
  check_operands(in, {"input"}, {"scale", "bias"});
  const TensorType& x = *in[0].type;
  check_numbers("input", x.encoding(), {Numbers::floats});
  check(std::isfinite(op.epsilon), "epsilon must be finite, not {}", op.epsilon);
  if (x.shape.has_rank()) resolve_axis(op.axis, x.shape.rank());
  if (has(in, 1)) check_broadcasts_to("scale", *in[1].type, x);
  if (has(in, 2)) check_broadcasts_to("bias", *in[2].type, x);
  return {x};
}

template <>
void reference(const Normalize& op, Tensors in, Tensors out) {
  const Shape& shape = in[0].shape();
  const std::size_t length =
      extents_between(shape, resolve_axis(op.axis, shape.rank()), shape.rank()).elements();
  std::vector<double> values = load<double>(in[0]);
  for (std::size_t start = 0; start < values.size(); start += length) {
    normalize_row(op, std::span(values).subspan(start, length));
  }
  for (const std::size_t operand : {1, 2}) {
    if (!has(in, operand)) continue;
    const std::vector<double> terms = load<double>(in[operand]);
    const Ints offsets = broadcast_offsets(in[operand].shape(), shape);
    for (std::size_t i = 0; i < values.size(); ++i) {
      values[i] = operand == 1 ? values[i] * terms[offsets[i]] : values[i] + terms[offsets[i]];
    }
  }
  store(values, out[0]);
}

}  // namespace junco::ops::rules
