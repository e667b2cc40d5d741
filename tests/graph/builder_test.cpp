#include "support/tensors.hpp"

namespace junco::test {
namespace {

TEST(Builder, InfersEachResultAsItIsAdded) {
  Graph graph;
  const Value x = graph.input("x", {DType::f32, {Shape::unknown, 8, 3}});
  const Value weights = graph.constant(Tensor(TensorType{DType::f32, {4, 3, 3}}));
  const Value y = graph.add(Conv{}, {x, weights, Value{}});
  EXPECT_EQ(graph.type(y), (TensorType{DType::f32, {Shape::unknown, 6, 4}}));
}

TEST(Builder, CopiesAConstantAndReadsShapesFromIt) {
  Graph graph;
  const Tensor extents = Tensor::of<std::int64_t>({2}, {3, -1});
  const Value shape = graph.constant(extents);
  extents.mutable_values<std::int64_t>()[0] = 6;
  const Value x = graph.input("x", {DType::f32, {6}});
  EXPECT_EQ(graph.type(graph.add(Reshape{}, {x, shape})).shape, Shape({3, 2}));
}

TEST(Builder, ShowsItsNodesAndPortsWithoutTheState) {
  Graph graph;
  const Value total = graph.state("total", Tensor(TensorType{DType::f32, {2}}));
  const Value x = graph.input("x", {DType::f32, {2}});
  const Value step = graph.constant(Tensor::of<float>({2}, {1, 2}));
  const Value sum = graph.add(Binary{}, {x, total}, "sum");
  const Value y = graph.add(Normalize{}, {sum, Value{}, step});
  graph.update(total, sum);
  graph.output("y", y);

  const std::vector<Graph::Node> nodes = graph.nodes();
  ASSERT_EQ(nodes.size(), 2);
  EXPECT_EQ(nodes[0].name, "sum");
  EXPECT_TRUE(nodes[0].op.as<Binary>());
  EXPECT_EQ(nodes[0].results, std::vector{sum});
  EXPECT_EQ(nodes[1].operands, (std::vector{sum, Value{}, step}));
  EXPECT_EQ(graph.input_values(), std::vector{x});
  EXPECT_EQ(graph.output_values(), std::vector{y});
  EXPECT_EQ(graph.inputs().at(0).name, "x");
  EXPECT_EQ(graph.outputs().size(), 1);
  EXPECT_FALSE(graph.elements(x));
  EXPECT_EQ(graph.elements(step).values<float>()[1], 2);
  EXPECT_FALSE(graph.elements(step).is_writable());
}

TEST(Builder, LeavesTheOriginalAloneWhenACloneGrows) {
  Graph graph;
  const Value x = graph.input("x", {DType::f32, {2}});
  Graph clone = graph.clone();
  clone.output("y", clone.add(Unary{}, {clone.input_values().at(0)}));
  EXPECT_TRUE(graph.nodes().empty());
  EXPECT_TRUE(graph.outputs().empty());
  EXPECT_THROW(clone.add(Unary{}, {x}), InvalidModel);
}

TEST(Builder, NamesTheNodeThatFailsAndCarriesOn) {
  Graph graph;
  const Value x = graph.input("x", {DType::f32, {1, 8, 3}});
  const Value weights = graph.input("weights", {DType::f32, {2, 1, 4}});
  EXPECT_THAT(
      [&] {
        graph.add(Conv{}, {x, weights}, "stem");
      },
      throws<InvalidModel>("conv \"stem\": weights expect 4 input channels, input has 3"));
  EXPECT_THAT(
      [&] {
        graph.add(Binary{}, {x, Value{}});
      },
      throws<InvalidModel>("add: operand 1 (b) is missing"));
  EXPECT_THAT(
      [&] {
        graph.add(Unsqueeze{{0, 1, 2, 3, 4, 5}}, {x});
      },
      throws<Unsupported>("unsqueeze: rank 9"));
  EXPECT_EQ(graph.type(graph.add(Binary{}, {x, x})), graph.type(x));
}

TEST(Builder, RefusesBadPortsAndForeignValues) {
  Graph graph;
  const Value x = graph.input("x", {});
  graph.output("y", x);
  EXPECT_THAT([&] { graph.input("x", {}); }, throws<InvalidModel>("an input named \"x\""));
  EXPECT_THAT([&] { graph.output("y", x); }, throws<InvalidModel>("an output named \"y\""));
  EXPECT_THAT(
      [&] {
        graph.input("q", {DType::f32, {}, {1, 0}});
      },
      throws<InvalidModel>("input \"q\": float32 cannot be quantized"));
  EXPECT_THAT([&] { graph.constant({}); }, throws<InvalidModel>("a constant needs a tensor"));
  EXPECT_THAT([&] { graph.output("z", {}); }, throws<InvalidModel>("does not belong"));
  EXPECT_THAT([&] { Graph().add(Unary{}, {x}); }, throws<InvalidModel>("does not belong"));
}

}  // namespace
}  // namespace junco::test
