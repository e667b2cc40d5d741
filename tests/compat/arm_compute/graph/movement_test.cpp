#include <iterator>
#include <sstream>

#include "compat/arm_compute/graph/net.hpp"

namespace arm_compute::test {
namespace {

TEST(GraphMovement, ReshapeFlattenAndPermute) {
  for_types([](const Type& type) {
    const Tensor x = counting({12}, type);
    Net net(x);
    net << ReshapeLayer(TensorShape(3, 2, 1, 2)) << PermuteLayer({1U, 0U}, DataLayout::NHWC)
        << FlattenLayer();
    net.expect_result({6, 2}, {0, 3, 1, 4, 2, 5, 6, 9, 7, 10, 8, 11});
    EXPECT_EQ(net.output.info()->data_layout(), DataLayout::NHWC);
    EXPECT_EQ(net.output.info()->quantization_info(), type.quantization);
  });
}

TEST(GraphMovement, PadTakesTheBitsOfItsTensorsType) {
  for_types([](const Type& type) {
    const Tensor x = counting({2}, type);
    Net net(x);
    net << PadLayer({{1, 0}, {0, 1}}, PixelValue(7, type.data_type));
    net.expect_result({3, 2}, {7, 0, 1, 7, 7, 7});
  });
}

TEST(GraphMovement, Slices) {
  for_types([](const Type& type) {
    const Tensor x = counting({5, 3}, type);
    Net net(x);
    net << SliceLayer({1, 1}, {5, -1})
        << StridedSliceLayer({3, 0}, {0, 0}, {-2, 1}, StridedSliceLayerInfo(0, 2));
    net.expect_result({2, 2}, {9, 7, 14, 12});
  });
}

TEST(GraphMovement, ChannelShuffle) {
  for_layouts_and_types([](DataLayout layout, const Type& type) {
    const Tensor x = image({1, 6, 2, 3}, layout, type);
    Net net(x);
    net << ChannelShuffleLayer(2);
    net.expect_image({1, 6, 2, 3}, [&](const Place& at) {
      return pixel(x, {0, at.c % 2 * 3 + at.c / 2, at.y, at.x});
    });
  });
}

TEST(GraphMovement, DepthToSpaceAndReorg) {
  for_layouts_and_types([](DataLayout layout, const Type& type) {
    const Tensor x = image({1, 8, 2, 4}, layout, type);
    Net wide(x);
    wide << DepthToSpaceLayer(2);
    wide.expect_image({1, 2, 4, 8}, [&](const Place& at) {
      return pixel(x, {0, (at.y % 2 * 2 + at.x % 2) * 2 + at.c, at.y / 2, at.x / 2});
    });
    Net deep(x);
    deep << ReorgLayer(2);
    deep.expect_image({1, 32, 1, 2}, [&](const Place& at) {
      return pixel(x, {0, at.c % 8, at.c / 16, 2 * at.x + at.c / 8 % 2});
    });
  });
}

TEST(GraphMovement, ConcatJoinsBranchesAndRequantizes) {
  for_layouts_and_types([](DataLayout layout, const Type& type) {
    const Tensor x = image({2, 2, 2, 3}, layout, type);
    const Tensor other = image({2, 1, 2, 3}, layout, type);
    Net net(x);
    SubStream positive(net.stream);
    positive << ActivationLayer(ActivationLayerInfo(Activation::RELU));
    net << ConcatLayer({DataLayoutDimension::CHANNEL, output_for(type).info()->quantization_info()},
                       positive, net.branch(other), SubStream(net.stream));
    net.expect_image({2, 5, 2, 3}, [&](const Place& at) {
      if (at.c < 2) return std::max(pixel(x, at), 0.0);
      return at.c == 2 ? pixel(other, {at.n, 0, at.y, at.x})
                       : pixel(x, {at.n, at.c - 3, at.y, at.x});
    });
  });
}

TEST(GraphMovement, ConcatSkipsOutputsAndPassesOneBranchOn) {
  const Tensor x = filled({2}, {-1, 2});
  Net net(x);
  Values seen;
  SubStream ended(net.stream);
  ended << ActivationLayer(ActivationLayerInfo(Activation::ABS)) << OutputLayer(into(seen));
  SubStream squares(net.stream);
  squares << ActivationLayer(ActivationLayerInfo(Activation::SQUARE));
  net << ConcatLayer(DataLayoutDimension::HEIGHT, ended, squares, SubStream(net.stream));
  SubStream alone(net.stream);
  alone << ActivationLayer(ActivationLayerInfo(Activation::LINEAR, 10, 0));
  net << ConcatLayer(alone);
  net.expect_result({2, 2}, {10, 40, -10, 20});
  EXPECT_EQ(seen, Values({1, 2}));
}

TEST(GraphMovement, Stack) {
  const Tensor a = filled({2}, {1, 2});
  const Tensor b = filled({2}, {3, 4});
  Net inner(a);
  inner << StackLayer(SubStream(inner.stream), inner.branch(b));
  inner.expect_result({2, 2}, {1, 3, 2, 4});
  Net outer(a);
  outer << StackLayer(1, SubStream(outer.stream), outer.branch<ConstantLayer>(b),
                      SubStream(outer.stream));
  outer.expect_result({2, 3}, {1, 2, 3, 4, 1, 2});
}

TEST(GraphMovement, SplitHasAnOutputForEachPart) {
  const Tensor x = counting({4, 2});
  Net net(x);
  graph::Graph& nodes = net.stream.graph();
  const NodeID rows = GraphBuilder::add_split_node(nodes, {}, {net.stream.tail_node(), 0}, 2, 1);
  const NodeID uneven = nodes.add_node<graph::SplitLayerNode>(2, -1, std::vector{1, -1});
  nodes.add_connection(rows, 1, uneven, 0);
  net.stream.forward_tail(uneven);
  Values rest;
  SubStream second(net.stream);
  second << OutputLayer(into(rest), 1);
  net.expect_result({1}, {4});
  EXPECT_EQ(rest, Values({5, 6, 7}));
}

TEST(GraphMovement, DummyGivesZeros) {
  for_types([](const Type& type) {
    const Tensor x = scattered({3}, type);
    Net net(x);
    net << DummyLayer(TensorShape(2, 2));
    net.expect_formula({2, 2}, [](const Coordinates&) { return 0; });
  });
}

TEST(GraphMovement, PrintShowsATensorAndPassesItOn) {
  const Tensor x = filled({2}, {-3, 4});
  Tensor substitute = filled({1}, {8});
  std::ostringstream text;
  IOFormatInfo format;
  format.align_columns = false;
  Net net(x);
  net << PrintLayer(text, format) << ActivationLayer(ActivationLayerInfo(Activation::ABS))
      << PrintLayer(text, format) << PrintLayer(text, format, [&](ITensor*) { return &substitute; })
      << ActivationLayer(ActivationLayerInfo(Activation::SQUARE));
  net.expect_result({2}, {9, 16});
  std::istringstream numbers(text.str());
  EXPECT_EQ(Values(std::istream_iterator<double>(numbers), {}), Values({-3, 4, 3, 4, 8}));
}

}  // namespace
}  // namespace arm_compute::test
