#include "core/type.hpp"
#include "ops/rules.hpp"
#include "ops/support/checks.hpp"
#include "ops/support/elements.hpp"
#include "ops/support/indexing.hpp"
#include "ops/support/shapes.hpp"

namespace junco::ops::rules {

template <>
Types infer(const Rotate& op, Operands in) {
  check_operands(in, {"input", "cosines", "sines"});
  for (const Operand& operand : in) {
    check(operand.type->encoding() == Encoding{DType::f32}, "operands must be float32, not {}",
          operand.type->encoding());
  }
  const Shape& x = in[0].type->shape;
  const Shape& angles = in[1].type->shape;
  check(are_compatible(angles, in[2].type->shape), "cosines of {} do not match sines of {}", angles,
        in[2].type->shape);
  if (!x.has_rank() || !angles.has_rank()) return {*in[0].type};

  bool fits = angles.rank() > 0 && angles.rank() <= x.rank();
  for (int axis = 0; fits && axis + 1 < angles.rank(); ++axis) {
    fits = angles[axis] == 1 || may_match(angles[axis], x[x.rank() - angles.rank() + axis]);
  }
  if (const std::int64_t count = fits ? angles[angles.rank() - 1] : 0; is_known(count)) {
    const std::int64_t width = fits ? x[x.rank() - 1] : 0;
    fits = count > 0 && (!op.has_angle_per_element || count % 2 == 0) &&
           (!is_known(width) || count <= (op.has_angle_per_element ? width : width / 2));
  }
  check(fits, "angles of {} do not fit an input of {}", angles, x);
  return {*in[0].type};
}

template <>
void reference(const Rotate& op, Tensors in, Tensors out) {
  const Shape& shape = in[0].shape();
  const Shape& angles = in[1].shape();
  const std::int64_t width = shape[shape.rank() - 1];
  const std::int64_t count = angles[angles.rank() - 1];
  const std::int64_t pairs = op.has_angle_per_element ? count / 2 : count;
  const auto rows = broadcast_offsets(extents_between(angles, 0, angles.rank() - 1),
                                      extents_between(shape, 0, shape.rank() - 1));
  const std::span<const float> x = in[0].values<float>();
  generate(out[0], [&](std::int64_t i) {
    const std::int64_t column = i % width;
    if (column >= 2 * pairs) return x[i];
    const bool is_second = op.interleaved ? column % 2 == 1 : column >= pairs;
    const std::int64_t apart = op.interleaved ? 1 : pairs;
    const std::int64_t pair = op.interleaved ? column / 2 : column % pairs;
    const std::int64_t angle = rows[i / width] * count + (op.has_angle_per_element ? column : pair);
    const float other = is_second ? x[i - apart] : -x[i + apart];
    return x[i] * in[1].values<float>()[angle] + other * in[2].values<float>()[angle];
  });
}

}  // namespace junco::ops::rules
