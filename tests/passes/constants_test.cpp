#include "passes/passes.hpp"
#include "support/tensors.hpp"

namespace junco::test {
namespace {

using ir::ValueId;

TEST(FoldConstants, ReplacesChainsOfKnownNodesAndSharpensWhatFollows) {
  ir::Graph graph;
  const ValueId x = graph.add_input("x", {DType::f32, {6}});
  const ValueId half = graph.add_constant(Tensor::of<int>({2}, {1, -1}));
  const ValueId two_rows = graph.add_constant(Tensor::of<int>({2}, {2, 1}));
  const ValueId y = graph.add_node(Reshape{}, {x, graph.add_node(Multiply{}, {half, two_rows})});
  const ValueId found = graph.add_node(NonZero{}, {graph.add_node(ShapeOf{}, {y})});

  passes::fold_constants(graph);
  EXPECT_EQ(graph.nodes.size(), 1);
  EXPECT_EQ(graph.type(y).shape, Shape({2, 3}));
  ASSERT_NE(graph.constant(found), nullptr);
  EXPECT_TRUE(same(*graph.constant(found), Tensor::of<std::int64_t>({2, 1}, {0, 1})));
}

TEST(FoldConstants, LeavesTheShapeOfATensorThatMayVary) {
  ir::Graph graph;
  graph.add_node(ShapeOf{}, {graph.add_input("x", {DType::f32, {Shape::unknown, 2}})});
  passes::fold_constants(graph);
  EXPECT_EQ(graph.nodes.size(), 1);
}

TEST(RemoveDeadNodes, KeepsWhatOutputsNeedAndFreesOtherConstants) {
  ir::Graph graph;
  const ValueId x = graph.add_input("x", {DType::f32, {1}});
  const auto constant = [&] { return graph.add_constant(Tensor::of<float>({1}, {1})); };
  const ValueId used = constant();
  const ValueId unused = constant();
  const ValueId returned = constant();
  const ValueId sum = graph.add_node(Binary{}, {x, used}, "sum");
  graph.add_node(Unary{}, {graph.add_node(Binary{}, {sum, unused})});
  const ValueId padded = graph.add_node(Pad{{1, 1}}, {sum, ir::no_value, used}, "padded");
  graph.outputs = {{"padded", padded}, {"returned", returned}};

  passes::remove_dead_nodes(graph);
  ASSERT_EQ(graph.nodes.size(), 2);
  EXPECT_EQ(graph.nodes[0].name, "sum");
  EXPECT_EQ(graph.nodes[1].name, "padded");
  EXPECT_NE(graph.constant(used), nullptr);
  EXPECT_NE(graph.constant(returned), nullptr);
  EXPECT_EQ(graph.constant(unused), nullptr);
}

}  // namespace
}  // namespace junco::test
