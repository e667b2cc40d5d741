#include <algorithm>

#include "cases/choices.hpp"
#include "core/caches.hpp"

namespace junco::test {
namespace {

/// Builds small networks of convolutions, all in floats or all in bytes.
class Network {
 public:
  Network(int seed, bool is_float)
      : random(seed), encoding_(is_float ? Encoding{} : pick_bytes(random)) {}

  ir::ValueId input(const Shape& shape) {
    return test.input(pick_tensor(random, encoding_, shape));
  }

  Shape shape(ir::ValueId x) const { return test.graph.type(x).shape; }

  ir::ValueId conv(ir::ValueId x, std::int64_t outputs, std::int64_t size = 1, Conv op = {}) {
    const Shape filters = {outputs, size, size, shape(x)[3] / op.groups};
    const auto depth = static_cast<float>(filters.elements()) / static_cast<float>(outputs);
    Tensor weights;
    if (encoding_.quantization) {
      const int zero_point = one_in(random, 2) ? 128 : 120;
      weights = pick_tensor(random, {DType::u8, {0.01F / std::sqrt(depth), zero_point}}, filters);
    } else {
      weights = pick_tensor(random, {}, filters);
      for (float& weight : weights.mutable_values<float>()) weight /= std::sqrt(depth);
    }
    if (op.pads_before.empty()) op.padding = Padding::same;
    return test.add(op, {x, test.constant(weights)});
  }

  ir::ValueId channels(ir::ValueId x, std::int64_t first, std::int64_t end, std::int64_t step = 1) {
    return test.add(Slice{.begin = {first}, .end = {end}, .strides = {step}, .axes = {3}}, {x});
  }

  Outline outline(int threads = 1) const { return outline_of(test, {.threads = threads}); }

  void expect_copies(ir::ValueId result, int copies) {
    test.output(result);
    const auto is_copy = [](const Outline::Step& step) {
      return step.products == 0 && step.kernel.find("binary") == std::string::npos;
    };
    EXPECT_EQ(std::ranges::count_if(outline().steps, is_copy), copies) << describe(test);
    EXPECT_TRUE(matches_reference(test));
  }

  Random random;
  Case test{.tolerance = sum_tolerance(200)};

 private:
  Encoding encoding_;
};

ir::ValueId add_random_layer(Network& net, ir::ValueId x) {
  Random& random = net.random;
  const std::int64_t channels = net.shape(x)[3];
  const std::int64_t stride = net.shape(x)[1] > 8 && one_in(random, 4) ? pick(random, 2, 3) : 1;
  Conv op{.strides = {stride, stride}, .activation = pick_activation(random)};
  if (one_in(random, 6)) op.dilations = {2, 1};
  if (one_in(random, 6)) {  // some lines are all padding
    op.pads_before = {pick(random, 0, 6), 2};
    op.pads_after = {pick(random, 4, 8), 2};
  }
  switch (pick(random, 0, 4)) {
    case 0: return net.conv(x, pick(random, 4, 12), 3, op);
    case 1:
    case 2: op.groups = channels; return net.conv(x, channels, pick(random, {3, 3, 5}), op);
    default: return net.conv(x, pick(random, 8, 40), 1, op);
  }
}

TEST(RowPipeline, PipelinesMatchTheReference) {
  int chains = 0;
  for (int seed = 0; seed < 40; ++seed) {
    Network net(seed, seed % 2 == 0);
    Random& random = net.random;
    const bool is_tall = seed % 8 < 2;
    ir::ValueId x = net.input({pick(random, {1, 1, 3}), is_tall ? 150 : pick(random, 5, 30),
                               pick(random, 10, 30), pick(random, 16, 24)});
    for (int layers = pick(random, 2, 5); layers > 0; --layers) x = add_random_layer(net, x);
    if (one_in(random, 2))
      x = net.test.add(Binary{}, {net.conv(x, 20), net.input(net.shape(net.conv(x, 20)))});
    net.test.output(x);
    ASSERT_TRUE(matches_reference(net.test)) << "seed " << seed;
    for (const Outline::Step& step : net.outline(4).steps) {
      chains += step.kernel.find(" > ") != std::string::npos;
    }
  }
  EXPECT_GT(chains, 10);
}

TEST(RowPipeline, KeepsALargeExpansionOutOfTheArena) {
  Network net(1, true);
  const ir::ValueId x = net.input({1, 256, 48, 4});
  const ir::ValueId wide = net.conv(net.conv(x, 96), 96, 3, {.groups = 96});
  net.test.output(net.test.add(Binary{}, {net.conv(wide, 4), x}));
  EXPECT_LT(net.outline().arena_bytes, net.test.graph.type(wide).bytes() / 3);
  EXPECT_TRUE(matches_reference(net.test));
}

TEST(RowPipeline, TakesLinesThatAreTooLongForLevel2) {
  Network net(1, true);
  const std::int64_t line_floats = host_caches().level2_bytes / 4 / 4;
  const ir::ValueId x = net.input({1, 20, line_floats / 32, 1});
  const ir::ValueId wide = net.conv(net.conv(x, 32), 32, 3, {.groups = 32});
  net.test.output(net.conv(wide, 1));
  EXPECT_EQ(net.outline().steps.size(), 1);
  EXPECT_TRUE(matches_reference(net.test));
}

TEST(RowPipeline, StoresAValueWithASecondUser) {
  Network net(1, false);
  const ir::ValueId middle = net.conv(net.input({1, 40, 40, 16}), 32);
  net.test.output(net.conv(middle, 32, 3, {.groups = 32}));
  net.test.output(middle);
  EXPECT_EQ(net.outline(4).steps.size(), 2U);
  EXPECT_TRUE(matches_reference(net.test));
}

class ChannelSlices : public testing::TestWithParam<bool> {
 protected:
  Network net{1, GetParam()};
  ir::ValueId x = net.input({2, 9, 11, 20});
  const Concat join{.axis = -1};
};

TEST_P(ChannelSlices, ConvolutionsWriteIntoAConcatOfChannels) {
  const ir::ValueId depthwise = net.conv(x, 20, 3, {.groups = 20});
  net.expect_copies(net.test.add(join, {net.conv(x, 7), depthwise, net.conv(x, 70, 3)}), 0);
}

TEST_P(ChannelSlices, AConcatCopiesItsOtherParts) {
  const ir::ValueId twice = net.conv(x, 5);
  net.expect_copies(net.conv(net.test.add(join, {twice, net.conv(x, 24), x, twice}), 9), 1);
}

TEST_P(ChannelSlices, AResidualKeepsItsOwnLayoutInAConcat) {
  const ir::ValueId sum = net.test.add(Binary{}, {net.conv(x, 20), x});
  net.test.output(net.test.add(join, {net.conv(x, 3), sum}));
  EXPECT_TRUE(matches_reference(net.test));
}

TEST_P(ChannelSlices, PointwiseConvolutionsReadSlicesInPlace) {
  net.test.output(net.conv(net.channels(x, 0, 7), 12, 1, {.strides = {2, 2}}));
  net.expect_copies(net.conv(net.channels(x, 8, 20), 12), 0);
}

TEST_P(ChannelSlices, ASliceWithAStepIsCopied) {
  net.expect_copies(net.conv(net.channels(x, 1, 20, 2), 12), 1);
}

TEST_P(ChannelSlices, ASliceThatIsAlsoAnOutputIsCopied) {
  const ir::ValueId part = net.channels(x, 3, 9);
  net.test.output(part);
  net.expect_copies(net.conv(part, 12), 1);
}

INSTANTIATE_TEST_SUITE_P(FloatsOrBytes, ChannelSlices, testing::Bool());

TEST(PaddedResidual, IsReadWithoutItsZeros) {
  for (const std::int64_t outputs : {21, 32, 40, 100}) {
    Network net(1, true);
    const ir::ValueId x = net.input({1, 5, 7, 20});
    const ir::ValueId padded = net.test.add(Pad{{0, 0, 0, 0, 0, 0, 0, outputs - 20}}, {x});
    net.expect_copies(net.test.add(Binary{}, {padded, net.conv(x, outputs)}), 0);
  }
}

TEST(PaddedResidual, IsCopiedWhenTheZerosComeFirst) {
  Network net(1, true);
  const ir::ValueId x = net.input({1, 5, 7, 20});
  const ir::ValueId padded = net.test.add(Pad{{0, 0, 0, 0, 0, 0, 4, 0}}, {x});
  net.expect_copies(net.test.add(Binary{}, {padded, net.conv(x, 24)}), 1);
}

}  // namespace
}  // namespace junco::test
