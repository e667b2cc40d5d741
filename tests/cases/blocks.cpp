#include <cmath>

#include "cases/choices.hpp"
#include "core/arithmetic.hpp"
#include "ops/support/elements.hpp"

namespace junco::test {
namespace {

template <class Element>
Tensor generated(DType dtype, const Shape& shape, const Element& element) {
  Tensor tensor({dtype, shape});
  ops::generate(tensor, [&](std::int64_t i) { return static_cast<double>(element(i)); });
  return tensor;
}

/// Each run of 32 is whole multiples of a step of its own, up to 127, so rounding keeps it.
Tensor pick_rounded_rows(Random& random, const Shape& shape, std::int64_t depth) {
  double step = 0;
  return generated(f32, shape, [&](std::int64_t i) {
    if (i % depth % 32 != 0) return step * static_cast<double>(pick(random, -127, 127));
    step = one_in(random, 10) ? 0 : pick_real(random, -1, 1) / 127;
    return step * 127;
  });
}

/// What the products of one case have in common.
struct BlockForm {
  BlockMatMul op;
  std::int64_t columns;
  std::int64_t experts;  ///< 0 for none
  bool has_levels;
  bool has_zero_points;
};

ir::ValueId add_block_product(Case& test, Random& random, const BlockForm& form, ir::ValueId x,
                              ir::ValueId experts) {
  const BlockMatMul& op = form.op;
  const bool arrives_late = one_in(random, 6);
  const auto operand = [&](const Tensor& tensor) {
    return arrives_late && one_in(random, 2) ? test.input(tensor) : test.constant(tensor);
  };
  const auto by_column = [&](std::optional<std::int64_t> last) {
    Shape shape = form.experts > 0 ? Shape{form.experts, form.columns} : Shape{form.columns};
    if (last) shape.push_back(*last);
    return shape;
  };
  const std::int64_t range = 1 << op.bits;
  const DType bytes = form.has_levels ? u8 : pick(random, {u8, i8});
  const std::int64_t row_bytes = ceil_div(op.depth * op.bits, 8) + pick(random, {0, 0, 1, 37});
  const Shape blocks = by_column(op.block_size > 0 ? ceil_div(op.depth, op.block_size) : 1);
  // Some float32 scales are exactly 16-bit ones.
  const Tensor exact = generated(pick(random, {f32, f16, bf16}), blocks, [&](std::int64_t) {
    return pick_real(random, -1, 1) / static_cast<float>(range);
  });
  Tensor scales({one_in(random, 2) ? f32 : exact.dtype(), blocks});
  ops::store(ops::load<float>(exact), scales);

  std::vector<ir::ValueId> operands = {
      x, operand(pick_tensor(random, {bytes}, by_column(row_bytes))), operand(scales)};
  const auto add_if = [&](bool is_given, const Tensor& tensor) {
    operands.push_back(is_given ? operand(tensor) : ir::no_value);
  };
  add_if(one_in(random, 2), pick_tensor(random, {f32}, by_column({})));
  add_if(form.has_zero_points, generated(bytes, blocks, [&](std::int64_t) {
           return pick(random, 0, range - 1) - (bytes == i8 ? range / 2 : 0);
         }));
  add_if(one_in(random, 4), pick_tensor(random, {pick(random, {f32, f16})}, blocks));
  add_if(form.has_levels, pick_tensor(random, {f32}, {range}));
  operands.push_back(experts);
  return test.add(op, operands);
}

BlockForm pick_block_form(Random& random, Size size) {
  const bool is_large = size == Size::large;
  BlockForm form{};
  form.op = {.depth = is_large ? pick(random, 200, 700) : pick(random, 1, 130),
             .bits = pick(random, {2, 4, 4, 8}),
             .block_size = pick(random, {0, 16, 32, 32, 48, 64, 128}),
             .may_round_input = one_in(random, 2)};
  form.columns = is_large ? pick(random, 200, 400) : pick_channels(random) + pick(random, {0, 64});
  form.experts = one_in(random, 5) ? pick(random, 1, 4) : 0;
  form.has_levels = form.op.bits < 8 && one_in(random, 4);
  form.has_zero_points = !form.has_levels && one_in(random, 2);
  return form;
}

}  // namespace

Case block_matmul_case(Random& random, Size size) {
  BlockForm form = pick_block_form(random, size);
  const std::int64_t depth = form.op.depth;
  Shape rows = {size == Size::large ? pick(random, {1, 3, 50}) : pick(random, 1, 14)};
  if (one_in(random, 8)) rows = one_in(random, 2) ? Shape{} : Shape{2, rows[0]};
  Shape shape = rows;
  shape.push_back(depth);

  Case test{.tolerance = 4 * sum_tolerance(depth)};
  ir::ValueId x = test.input(pick_rounded_rows(random, shape, depth));
  if (!form.op.may_round_input && one_in(random, 2)) {
    const auto row_or_none = [&] {
      return one_in(random, 3) ? ir::no_value : test.constant(pick_tensor(random, {f32}, {depth}));
    };
    x = test.add(Normalize{-1, 0.5F, one_in(random, 2)}, {x, row_or_none(), row_or_none()});
  }
  const auto choose = [&](std::int64_t) { return pick(random, 0, form.experts - 1); };
  const ir::ValueId experts =
      form.experts > 0 ? test.input(generated(i64, rows, choose)) : ir::no_value;
  ir::ValueId y = add_block_product(test, random, form, x, experts);
  if (one_in(random, 3)) {
    const ir::ValueId up = add_block_product(test, random, form, x, experts);
    y = test.add(Multiply{}, {test.add(Unary{UnaryKind::sigmoid}, {y}), up});
    test.tolerance *= 4;  // for the size of `up`, which scales the gate's error
  } else if (one_in(random, 2)) {
    const Tensor residual = pick_tensor(random, {f32}, test.graph.type(y).shape);
    y = test.add(Binary{BinaryKind::add}, {y, test.input(residual)});
  }
  test.output(y);
  if (one_in(random, 4)) {
    form.columns = pick_channels(random);
    test.output(add_block_product(test, random, form, x, experts));
  }
  return test;
}

}  // namespace junco::test
