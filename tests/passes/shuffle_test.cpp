#include "passes/fixture.hpp"

namespace junco::test {
namespace {

struct Shuffling : Rewriting {
  using Rewriting::Rewriting;

  std::int64_t channels_of(ir::ValueId x) const { return graph.type(x).shape[3]; }

  ir::ValueId shuffle(ir::ValueId x, std::int64_t groups) {
    const Shape shape = graph.type(x).shape;
    const ir::ValueId split = add(Reshape{{shape[0], shape[1], shape[2], groups, -1}}, {x});
    const ir::ValueId swapped = add(Transpose{{0, 1, 2, 4, 3}}, {split});
    return add(Reshape{Ints(shape.begin(), shape.end())}, {swapped});
  }
  ir::ValueId part(ir::ValueId x, std::int64_t begin, std::int64_t end, std::int64_t step = 1) {
    return add(Slice{{begin}, {end}, {step}, {3}}, {x});
  }
  /// With a scale and a bias for each output channel.
  ir::ValueId convolve(ir::ValueId x, std::int64_t channels, std::int64_t groups = 1) {
    std::vector<float> scales(channels);
    std::vector<std::int32_t> biases(channels);
    for (float& scale : scales) scale = 1e-4F * static_cast<float>(pick(random, 5, 30));
    for (std::int32_t& bias : biases) bias = static_cast<std::int32_t>(pick(random, -9000, 9000));
    const ir::ValueId weights = constant(
        {DType::i8, {channels, 1, 2, channels_of(x) / groups}, Quantization::per_axis(0, scales)});
    return add(Conv{.padding = Padding::same, .groups = groups},
               {x, weights, graph.add_constant(Tensor::of<std::int32_t>({channels}, biases))});
  }

  ir::ValueId image = input({DType::i8, {2, 3, 4, 12}, {0.05F, 3}});
};

TEST(AbsorbShuffles, LeavesNoneInRandomUnits) {
  for (unsigned seed = 0; seed < 60; ++seed) {
    Shuffling test(seed);
    ir::ValueId y = test.image;
    for (std::int64_t unit = pick(test.random, 1, 5); unit > 0; --unit) {
      const std::int64_t cut = pick(test.random, 1, 11);
      const ir::ValueId changed = test.convolve(test.part(y, cut, 12), 12 - cut);
      y = test.shuffle(test.add(Concat{3}, {test.part(y, 0, cut), changed}),
                       pick(test.random, {2, 3, 4}));
      switch (pick(test.random, 0, 5)) {
        case 0: y = test.convolve(y, 12, 12); break;
        case 1: y = test.add(Unary{UnaryKind::tanh}, {y}); break;
        case 2: y = test.add(Pool{.window = {2, 2}, .padding = Padding::same}, {y}); break;
        case 3: y = test.add(Concat{3}, {test.part(y, 11, 0, -2), test.part(y, 3, 9)}); break;
        default: break;
      }
    }
    test.rewrite(passes::absorb_shuffles, {test.convolve(y, 5)});
    EXPECT_EQ(test.count<Transpose>(), 0) << "seed " << seed;
  }
}

TEST(AbsorbShuffles, MovesNothingForAWholeShuffle) {
  Shuffling test;
  test.rewrite(passes::absorb_shuffles, {test.convolve(test.shuffle(test.image, 3), 5)});
  EXPECT_EQ(test.graph.nodes.size(), 1U);
}

TEST(AbsorbShuffles, LeavesOneWhoseOrderIsNeeded) {
  for (int need = 0; need < 4; ++need) {
    Shuffling test;
    const ir::ValueId y = test.shuffle(test.image, 3);
    const ir::ValueId needs[] = {test.part(y, 2, 6), test.convolve(y, 12, 12),
                                 test.convolve(y, 6, 3),
                                 test.convolve(test.add(Slice{{1}, {3}, {}, {2}}, {y}), 5)};
    test.rewrite(passes::absorb_shuffles, {test.convolve(y, 5), needs[need]});
    EXPECT_EQ(test.count<Transpose>(), 1);
    EXPECT_EQ(test.count<Concat>(), 0);
  }
}

TEST(MergeSlices, MakesOneOfTwo) {
  for (unsigned seed = 0; seed < 100; ++seed) {
    Rewriting test(seed);
    ir::ValueId y = test.input({DType::f32, {21, 18}});
    for (int i = 0; i < 2; ++i) {
      const std::int64_t step = pick(test.random, {1, 2, 3, -1, -2});
      const std::int64_t skipped = pick(test.random, 0, 3);
      y = test.add(Slice{{step > 0 ? skipped : -1 - skipped},
                         {step > 0 ? INT64_MAX : INT64_MIN},
                         {step},
                         {pick(test.random, 0, 1)}},
                   {y});
    }
    test.rewrite(passes::merge_slices, {y});
    EXPECT_EQ(test.count<Slice>(), 1);
  }
}

TEST(MergeSlices, TakesOpenExtentsThatOnlyOneCuts) {
  const auto slices_left = [](const Op& first, const Op& second) {
    Rewriting test;
    const ir::ValueId x = test.input({DType::f32, {9, 8, 7}}, Shape{-1, -1, 7});
    test.rewrite(passes::merge_slices, {test.add(second, {test.add(first, {x})})});
    return test.graph.nodes.size();
  };
  const auto odd = [](std::int64_t axis) { return Slice{{1}, {INT64_MAX}, {2}, {axis}}; };
  const StridedSlice reversed{
      .begin = {0}, .end = {0}, .strides = {-1}, .begin_mask = 1, .end_mask = 1};
  EXPECT_EQ(slices_left(odd(0), odd(1)), 1);
  EXPECT_EQ(slices_left(odd(-1), odd(2)), 1);
  EXPECT_EQ(slices_left(reversed, odd(1)), 1);
  EXPECT_EQ(slices_left(reversed, odd(0)), 2);
}

TEST(MergeSlices, LeavesOneThatDropsAnAxis) {
  Rewriting test;
  const ir::ValueId row =
      test.add(StridedSlice{{1}, {2}, {1}, 0, 0, 1}, {test.input({DType::f32, {4, 6}})});
  test.rewrite(passes::merge_slices, {test.add(Slice{{1}, {5}, {2}}, {row})});
  EXPECT_EQ(test.count<StridedSlice>(), 1);
}

}  // namespace
}  // namespace junco::test
