#include <limits>

#include "cases/choices.hpp"

namespace junco::test {
namespace {

/// [B, H, S, D], which may be a view of another layout or of a longer tensor.
ir::ValueId pick_heads(Case& test, Random& random, DType dtype, Shape shape) {
  const auto input = [&] { return test.input(pick_tensor(random, {dtype}, shape)); };
  const std::int64_t rows = shape[2];
  switch (pick(random, 0, 2)) {
    case 0: std::swap(shape[1], shape[2]); return test.add(Transpose{{0, 2, 1, 3}}, {input()});
    case 1: shape[2] += 3; return test.add(Slice{{1}, {1 + rows}, {1}, {2}}, {input()});
    default: return input();
  }
}

/// One number for each sequence, or one for all.
ir::ValueId pick_per_sequence(Case& test, Random& random, std::int64_t batch, std::int64_t low,
                              std::int64_t high) {
  Ints numbers(one_in(random, 3) ? 1 : batch);
  for (std::int64_t& number : numbers) number = pick(random, low, high);
  return test.input(Tensor::of<std::int64_t>({std::ssize(numbers)}, numbers));
}

ir::ValueId pick_bias(Case& test, Random& random, Shape shape) {
  for (int axis = 0; axis < 3; ++axis) shape[axis] = one_in(random, 2) ? 1 : shape[axis];
  const Tensor bias = pick_tensor(random, {}, shape);
  const std::int64_t first = pick(random, 0, shape[3] / 2);
  const std::int64_t end = pick(random, first, shape[3]);
  for (std::int64_t i = 0; i < bias.elements() / 2; ++i) {
    if (i % shape[3] < first || i % shape[3] >= end) {
      bias.mutable_values<float>()[i] = -std::numeric_limits<float>::infinity();
    }
  }
  return test.input(bias);
}

}  // namespace

Case attend_case(Random& random, Size size) {
  const bool is_small = size == Size::small;
  const std::int64_t batch = pick(random, 1, 2);
  const std::int64_t groups = pick(random, 1, 3);
  const std::int64_t heads = groups * pick(random, 1, 3);
  const std::int64_t rows = pick(random, {1, 1, 1, 2, 5, 13, 37});
  const std::int64_t keys =
      is_small ? pick_channels(random) + pick(random, {0, 0, 0, 230}) : pick(random, 500, 900);
  const DType dtype = pick(
      random, {DType::f32, DType::f32, DType::f32, DType::f16, DType::bf16, DType::i8, DType::u8});
  const std::int64_t depth = pick_channels(random);
  const std::int64_t width = pick_channels(random);
  const float range = dtype == DType::i8 ? 128 : dtype == DType::u8 ? 8 : 1;
  const Attend attend{.scale = range == 1 && one_in(random, 2) ? 0 : 0.2F / range,
                      .soft_cap = one_in(random, 5) ? 2.0F : 0,
                      .before = one_in(random, 3) ? pick(random, 0, keys) : -1,
                      .after = pick(random, {-1, 0, 0, 3})};

  Case test{.tolerance = 4 * range * sum_tolerance(depth + keys)};
  const auto maybe = [&](const auto& make) { return one_in(random, 2) ? make() : ir::no_value; };
  test.output(test.add(
      attend, {pick_heads(test, random, DType::f32,
                          {batch, heads, rows, dtype == DType::u8 ? 2 * depth : depth}),
               pick_heads(test, random, dtype, {batch, groups, keys, depth}),
               pick_heads(test, random, dtype, {batch, groups, keys, width}), maybe([&] {
                 return pick_per_sequence(test, random, batch, is_small ? 0 : keys / 2, keys);
               }),
               maybe([&] { return pick_per_sequence(test, random, batch, -2, keys); }), maybe([&] {
                 return pick_bias(test, random, {batch, heads, rows, keys + pick(random, 0, 1)});
               }),
               maybe([&] { return test.constant(pick_tensor(random, {}, {heads})); })}));
  return test;
}

Case extend_cache_case(Random& random, Size size) {
  const std::int64_t batch = pick(random, 1, 3);
  const std::int64_t heads = pick(random, 1, 3);
  const std::int64_t past = size == Size::small ? pick(random, 0, 9) : pick(random, 900, 2000);
  const std::int64_t width = size == Size::small ? pick_channels(random) : 64;
  const DType dtype = pick(random, {DType::f32, DType::f16, DType::i8});
  Case test;
  const Tensor capacity = Tensor::of<std::int64_t>({1}, {past + pick(random, 0, 6)});
  test.output(test.add(ExtendCache{},
                       {test.input(pick_tensor(random, {dtype}, {batch, heads, past, width})),
                        pick_heads(test, random, dtype, {batch, heads, pick(random, 1, 5), width}),
                        pick_per_sequence(test, random, batch, 0, past),
                        one_in(random, 4) ? ir::no_value : test.constant(capacity)}));
  return test;
}

Case rotate_case(Random& random, Size size) {
  const Rotate rotate{one_in(random, 2), one_in(random, 2)};
  const std::int64_t pairs = pick_channels(random);
  const std::int64_t rows = size == Size::small ? pick(random, 1, 5) : pick(random, 400, 900);
  const Shape shape = {pick(random, 1, 2), pick(random, 1, 4), rows,
                       2 * pairs + pick(random, {0, 0, 1, 20})};
  const std::int64_t count = rotate.has_angle_per_element ? 2 * pairs : pairs;
  const auto angles = pick<Shape>(
      random, {{count}, {rows, count}, {shape[0], 1, rows, count}, {shape[1], 1, count}});
  Case test;
  test.output(test.add(rotate, {pick_heads(test, random, DType::f32, shape),
                                test.input(pick_tensor(random, {}, angles)),
                                test.constant(pick_tensor(random, {}, angles))}));
  return test;
}

}  // namespace junco::test
