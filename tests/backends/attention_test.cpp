#include "cases/attention.hpp"

#include <algorithm>

#include "cases/choices.hpp"

namespace junco::test {
namespace {

std::ptrdiff_t steps_named(const Case& test, const std::string& family) {
  return std::ranges::count_if(outline_of(test, {}).steps, [&](const Outline::Step& step) {
    return step.kernel.starts_with(family);
  });
}

TEST(Attention, IsOneStepInEverySpelling) {
  for (unsigned seed = 0; seed < 400; ++seed) {
    Random random(seed);
    const Case test = attention_case(random, Size::small);
    ASSERT_EQ(steps_named(test, "attention"), 1) << "seed " << seed << "\n" << describe(test);
  }
}

TEST(Attention, SpelledOutKeepsTheNanOfAValueWithoutWeight) {
  constexpr float hidden = -__builtin_inff();
  // The second mask makes every weight NaN, which the graph turns into zero.
  for (const float first : {0.0F, hidden}) {
    Case test{.tolerance = 1e-6};
    const auto matrix = [&](List<float> values) {
      return test.input(Tensor::of<float>({1, std::ssize(values) / 2, 2}, values));
    };
    const ir::ValueId scores = test.add(MatMul{}, {matrix({1, 2}), matrix({3, 4, 5, 6})});
    const ir::ValueId masked = test.add(Binary{BinaryKind::add}, {scores, matrix({first, hidden})});
    const ir::ValueId weights = test.add(Softmax{}, {masked});
    const ir::ValueId is_nan = test.add(Compare{Comparison::not_equal}, {weights, weights});
    const ir::ValueId zero = test.constant(Tensor::of<float>({}, {0}));
    const ir::ValueId safe = test.add(Select{}, {is_nan, zero, weights});
    test.output(test.add(MatMul{}, {safe, matrix({1, 2, 3, __builtin_nanf("")})}));
    EXPECT_EQ(steps_named(test, "attention"), 1);
    EXPECT_TRUE(matches_reference(test));
  }
}

TEST(Attention, LeavesNearMissesAlone) {
  using enum Flaw;
  for (const Flaw flaw : {scores_are_output, weights_are_output, softmax_over_queries, log_softmax,
                          negative_scale_after_mask, mask_repeats_along_keys, constant_values}) {
    for (unsigned seed = 0; seed < 6; ++seed) {
      Random random(seed);
      const Case test = attention_with(flaw, random, Size::small);
      ASSERT_EQ(steps_named(test, "attention"), 0) << describe(test);
      ASSERT_TRUE(matches_reference(test));
    }
  }
}

/// Two groups of `heads`, whose queries attend to a cache of `keys`.
Case decoding(std::int64_t heads, std::int64_t rows, std::int64_t keys, std::int64_t depth) {
  Random random(0);
  Case test{.tolerance = 4 * sum_tolerance(depth + keys)};
  const auto input = [&](const Shape& shape) { return test.input(pick_tensor(random, {}, shape)); };
  const ir::ValueId products = test.add(
      MatMul{.transpose_b = true}, {input({2, heads, rows, depth}), input({2, 1, keys, depth})});
  const ir::ValueId scores = test.add(Binary{}, {products, input({rows, keys})});
  test.output(test.add(MatMul{}, {test.add(Softmax{}, {scores}), input({2, 1, keys, depth})}));
  return test;
}

TEST(Attention, ReadsTheCacheInPlaceForFewRows) {
  for (const auto& [heads, rows] : {std::pair{1, 1}, {3, 1}, {8, 1}, {1, 7}, {2, 2}, {2, 4}}) {
    for (const auto& [keys, depth] : {std::pair{1, 3}, {32, 64}, {67, 85}, {700, 64}}) {
      const Case test = decoding(heads, rows, keys, depth);
      ASSERT_EQ(steps_named(test, "attention.in_place"), 1) << describe(test);
      ASSERT_TRUE(matches_reference(test));
    }
  }
  EXPECT_EQ(steps_named(decoding(11, 1, 700, 64), "attention.in_place"), 1);
  EXPECT_EQ(steps_named(decoding(3, 4, 32, 64), "attention.head"), 1);
}

/// Self-attention of [1, 9, 3, 8], whose result has that shape too.
ir::ValueId attend(Case& test, ir::ValueId x) {
  const ir::ValueId heads = test.add(Transpose{{0, 2, 1, 3}}, {x});
  const ir::ValueId keys = test.add(Transpose{{0, 2, 3, 1}}, {x});
  const ir::ValueId weights = test.add(Softmax{}, {test.add(MatMul{}, {heads, keys})});
  return test.add(Transpose{{0, 2, 1, 3}}, {test.add(MatMul{}, {weights, heads})});
}

TEST(Attention, AddressesHeadsByStrideEvenInASeries) {
  Random random(1);
  Case test{.tolerance = 1e-5};
  test.output(attend(test, attend(test, test.input(pick_tensor(random, {}, {1, 9, 3, 8})))));
  EXPECT_EQ(steps_named(test, "attention"), 2);
  EXPECT_EQ(steps_named(test, ""), 2);
  EXPECT_TRUE(matches_reference(test));
}

TEST(Attention, KeepsAnOperandThatAnotherNodeWouldAbsorb) {
  Random random(1);
  Case test{.tolerance = 1e-5};
  const auto input = [&] { return test.input(pick_tensor(random, {}, {2, 5, 4})); };
  const ir::ValueId query = test.add(Unary{UnaryKind::tanh}, {input()});
  const ir::ValueId scaled = test.add(Unary{UnaryKind::linear, 0.5F}, {query});
  const ir::ValueId scores = test.add(MatMul{.transpose_b = true}, {scaled, input()});
  test.output(test.add(MatMul{}, {test.add(Softmax{}, {scores}), input()}));
  test.output(scaled);
  EXPECT_EQ(steps_named(test, "attention"), 1);
  EXPECT_TRUE(matches_reference(test));
}

}  // namespace
}  // namespace junco::test
