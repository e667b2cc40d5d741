#include "ops/arg_extreme.hpp"

#include <bit>
#include <limits>

#include "ops/rules.hpp"
#include "ops/support/arguments.hpp"
#include "ops/support/checks.hpp"
#include "ops/support/elements.hpp"
#include "ops/support/indexing.hpp"
#include "ops/support/shapes.hpp"

namespace junco::ops {

std::optional<std::int64_t> searched_axis(std::int64_t field, Operands in) {
  const std::int64_t count = list_length({field}, in, 1);
  check(may_match(count, 1), "the axis operand must have 1 element, not {}", count);
  const std::optional<Ints> axes = list_argument({field}, in, 1);
  return axes ? std::optional(axes->front()) : std::nullopt;
}

namespace rules {
namespace {

void check_length(const Shape& x, int axis, DType index_type) {
  check(x[axis] != 0, "axis {} of {} has no element to choose", axis, x);
  check(x[axis] - 1 <= range_of(index_type).max, "axis {} of {} is too long for {} indices", axis,
        x, index_type);
}

Shape shape_for_unknown_axis(Shape x, bool keep_axis) {
  check(x.rank() > 0, "the input is a scalar, which has no axis");
  if (!keep_axis) return unknown_shape(x.rank() - 1);
  for (int axis = 0; axis < x.rank(); ++axis) {
    if (x[axis] != 1) x[axis] = Shape::unknown;
  }
  return x;
}

template <class Arg>
Shape indices_shape(const Arg& op, Operands in) {
  const Shape& x = in[0].type->shape;
  const std::optional<std::int64_t> listed = searched_axis(op.axis, in);
  if (!x.has_rank()) return x;
  if (!listed) return shape_for_unknown_axis(x, op.keep_axis);
  const int searched = resolve_axis(*listed, x.rank());
  check_length(x, searched, op.index_type);
  Shape shape;
  for (int axis = 0; axis < x.rank(); ++axis) {
    if (axis != searched || op.keep_axis) shape.push_back(axis == searched ? 1 : x[axis]);
  }
  return shape;
}

template <class Arg>
Types infer_indices(const Arg& op, Operands in) {
  check_operands(in, {"input"}, {"axis"});
  check_computable("input", in[0].type->encoding(),
                   {Numbers::floats, Numbers::integers, Numbers::quantized, Numbers::booleans});
  check(op.index_type == DType::i32 || op.index_type == DType::u32 || op.index_type == DType::i64,
        "index_type must be int32, uint32 or int64, not {}", op.index_type);
  return {TensorType{op.index_type, indices_shape(op, in)}};
}

// An element's position is an integer that orders it among those of its type; NaN has none. Floats
// are placed by their bits, since a run's arithmetic takes subnormals for zero.

template <class Bits>
std::optional<std::int64_t> float_position(Bits bits, Bits infinity) {
  const Bits magnitude = bits & (std::numeric_limits<Bits>::max() >> 1);
  if (magnitude > infinity) return std::nullopt;
  return static_cast<std::int64_t>(magnitude) * (magnitude == bits ? 1 : -1);
}

auto position_of(Float16 x) { return float_position<std::uint16_t>(x.bits, 0x7c00); }
auto position_of(BFloat16 x) { return float_position<std::uint16_t>(x.bits, 0x7f80); }

template <class T>
auto position_of(T x) {
  if constexpr (std::is_integral_v<T>) {
    return std::optional(x);
  } else {
    using Bits = std::conditional_t<sizeof(T) == 4, std::uint32_t, std::uint64_t>;
    return float_position(std::bit_cast<Bits>(x),
                          std::bit_cast<Bits>(std::numeric_limits<T>::infinity()));
  }
}

template <class Position>
bool beats(const Position& a, const Position& b, bool least) {
  if (!a || !b) return b.has_value();
  return least ? *a < *b : *a > *b;
}

void find_extremes(const Tensor& x, const Lines& lines, bool least, bool last, const Tensor& y) {
  Ints indices(lines.starts.size());
  visit_dtype(x.dtype(), [&]<class T>(T) {
    const std::span<const T> values = x.values<T>();
    for (std::size_t line = 0; line < indices.size(); ++line) {
      const auto at = [&](std::int64_t k) {
        return position_of(values[lines.starts[line] + k * lines.stride]);
      };
      std::int64_t& best = indices[line];
      for (std::int64_t k = 1; k < lines.length; ++k) {
        if (last ? !beats(at(best), at(k), least) : beats(at(k), at(best), least)) best = k;
      }
    }
  });
  store(indices, y);
}

Lines searched_lines(std::int64_t field, Tensors in) {
  const Shape& x = in[0].shape();
  return lines_along(x, resolve_axis(searched_axis(field, operands_of(in)).value(), x.rank()));
}

}  // namespace

template <>
Types infer(const ArgMax& op, Operands in) {
  return infer_indices(op, in);
}

template <>
Types infer(const ArgMin& op, Operands in) {
  return infer_indices(op, in);
}

template <>
void reference(const ArgMax& op, Tensors in, Tensors out) {
  find_extremes(in[0], searched_lines(op.axis, in), /*least=*/false, op.last, out[0]);
}

template <>
void reference(const ArgMin& op, Tensors in, Tensors out) {
  find_extremes(in[0], searched_lines(op.axis, in), /*least=*/true, op.last, out[0]);
}

}  // namespace rules
}  // namespace junco::ops
