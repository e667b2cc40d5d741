#include "ops/dft.hpp"

#include <algorithm>

#include "core/arithmetic.hpp"
#include "ops/rules.hpp"
#include "ops/support/arguments.hpp"
#include "ops/support/checks.hpp"
#include "ops/support/elements.hpp"
#include "ops/support/shapes.hpp"

namespace junco::ops {
namespace {

/// Keeps the square of an index within int64.
constexpr std::int64_t longest = std::int64_t{1} << 30;

bool gives_reals(const Dft& op) { return op.inverse && op.one_sided; }

int axis_of(const Dft& op, const Shape& shape) {
  check(shape.rank() >= 2, "the input must have rank 2 or more, not shape {}", shape);
  const int axis = resolve_axis(op.axis, shape.rank());
  check(axis < shape.rank() - 1, "axis {} holds the real and imaginary parts", op.axis);
  return axis;
}

/// May be unknown. The input's rank is known.
std::int64_t length_of(const Dft& op, Operands in) {
  const Shape& shape = in[0].type->shape;
  std::int64_t length = shape[axis_of(op, shape)];
  if (has(in, 1)) {
    const std::optional<Ints> given = list_argument({}, in, 1);
    if (!given) return Shape::unknown;
    check(given->size() == 1, "the length must be one number, not {}", list_text(*given));
    length = given->front();
  } else if (!is_known(length)) {
    return length;
  } else if (gives_reals(op)) {
    length = checked_multiply(2, length - 1);
  }
  check(length >= 1, "the length must be positive, not {}", length);
  check<Unsupported>(length <= longest, "length {} is above the limit of {}", length, longest);
  return length;
}

std::int64_t output_extent(const Dft& op, std::int64_t length) {
  return is_known(length) && op.one_sided && !op.inverse ? length / 2 + 1 : length;
}

}  // namespace

DftLines::DftLines(const Dft& op, Operands in)
    : op_(op), length_(length_of(op, in)), fft_(length_) {
  const Shape& shape = in[0].type->shape;
  const int axis = axis_of(op, shape);
  stride_ = extents_between(shape, axis + 1, shape.rank() - 1).elements();
  count_ = extents_between(shape, 0, axis).elements() * stride_;
  input_extent_ = shape[axis];
  input_parts_ = shape[shape.rank() - 1];
}

template <class T>
void DftLines::transform(std::int64_t line, const T* x, T* y, Complex* work) const {
  const auto place = [&](std::int64_t extent, std::int64_t k) {
    return (line / stride_ * extent + k) * stride_ + line % stride_;
  };
  // An inverse transform is a forward one between two conjugations.
  const double sign = op_.inverse ? -1 : 1;
  const bool is_real = gives_reals(op_);
  const std::int64_t given = std::min(input_extent_, is_real ? length_ / 2 + 1 : length_);
  const std::int64_t input_start = place(input_extent_, 0);
  for (std::int64_t k = 0; k < given; ++k) {
    const T* parts = x + (input_start + k * stride_) * input_parts_;
    work[k] = Complex(parts[0], input_parts_ == 2 ? sign * parts[1] : 0);
  }
  std::fill(work + given, work + length_, Complex());
  if (is_real) {
    for (std::int64_t k = length_ / 2 + 1; k < length_; ++k) work[k] = std::conj(work[length_ - k]);
  }
  fft_.transform(work);

  const double factor = op_.inverse ? 1 / static_cast<double>(length_) : 1;
  const std::int64_t extent = output_extent(op_, length_);
  const std::int64_t output_start = place(extent, 0);
  for (std::int64_t k = 0; k < extent; ++k) {
    T* parts = y + (output_start + k * stride_) * (is_real ? 1 : 2);
    parts[0] = static_cast<T>(work[k].real() * factor);
    if (!is_real) parts[1] = static_cast<T>(sign * work[k].imag() * factor);
  }
}

template void DftLines::transform(std::int64_t, const float*, float*, Complex*) const;
template void DftLines::transform(std::int64_t, const double*, double*, Complex*) const;

namespace rules {

template <>
Types infer(const Dft& op, Operands in) {
  check_operands(in, {"input"}, {"length"});
  TensorType type = *in[0].type;
  check_numbers("input", type.encoding(), {Numbers::floats});
  list_argument({}, in, 1);
  if (!type.shape.has_rank()) return {type};
  type.shape[axis_of(op, type.shape)] = output_extent(op, length_of(op, in));
  std::int64_t& parts = type.shape[type.shape.rank() - 1];
  check(may_match(parts, 1) || parts == 2, "the last axis must have extent 1 or 2, not {}", parts);
  parts = gives_reals(op) ? 1 : 2;
  return {type};
}

template <>
void reference(const Dft& op, Tensors in, Tensors out) {
  const DftLines lines(op, operands_of(in));
  const std::vector<double> x = load<double>(in[0]);
  std::vector<double> y(out[0].elements());
  std::vector<Complex> work(lines.work_size());
  for (std::int64_t line = 0; line < lines.count(); ++line) {
    lines.transform(line, x.data(), y.data(), work.data());
  }
  store(y, out[0]);
}

}  // namespace rules
}  // namespace junco::ops
