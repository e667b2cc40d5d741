#include "junco/graph.hpp"
#include "junco/model.hpp"
#include "ops/dispatch.hpp"
#include "passes/passes.hpp"
#include "support/interpret.hpp"
#include "support/tensors.hpp"

namespace junco::test {
namespace {

using testing::ElementsAre;

const Encoding narrow = {DType::i8, {0.02F, 3}};
const Encoding broad = {DType::u8, {0.3F, 120}};
const std::vector<float> weight_scales = {0.01F, 0.02F, 0.03F};

class QdqFusion : public testing::Test {
 protected:
  ir::ValueId add(const Op& op, List<ir::ValueId> operands) { return graph.add_node(op, operands); }

  ir::ValueId real_input(const Shape& shape, const Encoding& encoding = narrow) {
    inputs.push_back(random_tensor(random, {encoding.dtype, shape, encoding.quantization}));
    const ir::ValueId x = graph.add_input(std::to_string(inputs.size()), inputs.back().type());
    return encoding.quantization ? add(Dequantize{}, {x}) : x;
  }

  ir::ValueId real_constant(const Tensor& stored) {
    return add(Dequantize{}, {graph.add_constant(stored)});
  }

  ir::ValueId weights(const Shape& shape, int axis) {
    return real_constant(
        random_tensor(random, {DType::i8, shape, Quantization::per_axis(axis, weight_scales)}));
  }

  ir::ValueId bias(float input_scale, std::int32_t first = 700) {
    std::vector<float> scales = weight_scales;
    for (float& scale : scales) scale *= input_scale;
    return real_constant(
        Tensor::of<std::int32_t>({3}, {first, -901, 33}, Quantization::per_axis(0, scales)));
  }

  /// Checks that the fusion moves no element by more than a step, and names the nodes that it
  /// leaves with float results.
  std::vector<std::string> float_nodes(ir::ValueId real, const Encoding& result = broad) {
    graph.outputs.push_back({"y", add(Quantize{result}, {real})});
    const Tensor before = interpret(graph, inputs).back();
    passes::fuse_qdq(graph);
    const Tensor after = interpret(graph, inputs).back();
    EXPECT_EQ(after.type(), before.type());
    for (std::int64_t i = 0; i < before.elements(); ++i) {
      EXPECT_NEAR(element(after, i), element(before, i), 1) << i;
    }
    std::vector<std::string> names;
    for (const ir::Node& node : graph.nodes) {
      if (graph.type(node.outputs[0]).dtype != DType::f32 || node.op.as<Dequantize>()) continue;
      names.emplace_back(ops::label(node.op));
    }
    return names;
  }

  Random random{1};
  ir::Graph graph;
  std::vector<Tensor> inputs;
};

TEST_F(QdqFusion, ReachesAConvolutionThroughTransposesAndARelu) {
  const Transpose last{{0, 2, 1}};
  const ir::ValueId y = add(Conv{}, {add(last, {real_input({2, 4, 9})}),
                                     add(last, {weights({3, 4, 2}, 0)}), bias(0.02F)});
  const ir::ValueId clipped = add(Unary{UnaryKind::clamp, -1, 6}, {add(last, {y})});
  EXPECT_THAT(float_nodes(clipped), ElementsAre());
}

TEST_F(QdqFusion, RescalesABiasInOtherUnits) {
  EXPECT_THAT(float_nodes(add(MatMul{}, {real_input({5, 8}), weights({8, 3}, 1), bias(0.5F)})),
              ElementsAre());
}

TEST_F(QdqFusion, LeavesABiasThatWouldRoundVisibly) {
  const ir::ValueId y = add(MatMul{}, {real_input({5, 8}), weights({8, 3}, 1), bias(0.007F)});
  EXPECT_THAT(float_nodes(y, {DType::i16, {4e-4F, 0}}), ElementsAre("matmul"));
}

TEST_F(QdqFusion, LeavesSumsThatCouldWrap) {
  const ir::ValueId y =
      add(MatMul{}, {real_input({5, 8}), weights({8, 3}, 1), bias(0.02F, INT32_MAX - 1000)});
  EXPECT_THAT(float_nodes(y), ElementsAre("matmul"));
}

TEST_F(QdqFusion, LeavesWeightsWithScalesAlongTheDepth) {
  EXPECT_THAT(float_nodes(add(MatMul{}, {real_input({5, 3}), weights({3, 3}, 0)})),
              ElementsAre("matmul"));
}

TEST_F(QdqFusion, LeavesAResultThatIsAlsoWantedAsFloats) {
  const ir::ValueId y = add(Softmax{}, {real_input({5, 3})});
  graph.outputs.push_back({"floats", y});
  EXPECT_THAT(float_nodes(y), ElementsAre("softmax"));
}

TEST_F(QdqFusion, JoinsAndPadsTensorsOfAnyEncoding) {
  const ir::ValueId joined =
      add(Concat{}, {real_input({2, 3}), real_input({1, 3}, broad), real_input({4, 3}, {})});
  const ir::ValueId value = graph.add_constant(Tensor::of<float>({}, {1.5F}));
  EXPECT_THAT(float_nodes(add(Pad{{1, 0, 0, 2}}, {joined, ir::no_value, value})), ElementsAre());
}

TEST_F(QdqFusion, TakesPoolsReductionsAndResizes) {
  const auto rounded = [&](ir::ValueId x) {
    return add(Dequantize{}, {add(Quantize{narrow}, {x})});
  };
  ir::ValueId x = real_input({1, 8, 4});
  x = rounded(add(Pool{.kind = PoolKind::average, .window = {3}}, {x}));
  x = rounded(add(Resize{.axes = {1}, .sizes = {9}}, {x}));
  EXPECT_THAT(float_nodes(add(Reduce{ReduceKind::mean, {1}}, {x})), ElementsAre());
}

TEST_F(QdqFusion, KeepsScalesOnWhileStoredValuesAreMoved) {
  const ir::ValueId x = graph.add_input("x", {narrow.dtype, {2, 3}, narrow.quantization});
  const ir::ValueId moved = add(Transpose{}, {add(Reinterpret{{narrow.dtype}}, {x})});
  graph.outputs.push_back({"y", add(Reinterpret{narrow}, {moved})});
  const Encoding other = {narrow.dtype, {0.5F, 0}};
  graph.outputs.push_back({"z", add(Reinterpret{other}, {moved})});
  passes::fuse_qdq(graph);
  EXPECT_THAT(ir::Editor(graph).producer(graph.outputs[0].value)->inputs, ElementsAre(x));
  EXPECT_EQ(graph.type(graph.outputs[1].value).encoding(), other);
}

TEST_F(QdqFusion, LeavesANodeWithSeveralResults) {
  const ir::ValueId y = add(Pool{.window = {2}, .with_indices = true}, {real_input({1, 8, 4})});
  graph.outputs.push_back({"indices", graph.nodes.back().outputs[1]});
  EXPECT_THAT(float_nodes(y), ElementsAre("pool"));
}

TEST_F(QdqFusion, LeavesHalvesThatWereWidened) {
  const ir::ValueId x = graph.add_input("x", {narrow.dtype, {5, 3}, narrow.quantization});
  const ir::ValueId y = add(Softmax{}, {add(Dequantize{DType::f16}, {x})});
  graph.outputs.push_back({"y", add(Quantize{broad}, {y})});
  passes::widen_halves(graph);
  EXPECT_THAT(passes::fuse_qdq(graph), testing::IsEmpty());
}

/// For an input of zero the floats give half a step, which rounds to 0. On integers the bias is 683
/// units of 3/4096, which is just above that tie.
Graph pairs_around_a_tie(bool is_qdq) {
  Graph graph;
  const Value x = graph.input("x", {DType::i8, {1, 1}, {1.0F / 64, 0}});
  const Value weights = graph.constant(Tensor::of<std::int8_t>({1, 1}, {1}, {3.0F / 64, 0}));
  const Value y =
      graph.add(MatMul{}, {graph.add(Dequantize{}, {x}), graph.add(Dequantize{}, {weights}),
                           graph.constant(Tensor::of<float>({1}, {0.5F}))});
  ir::Access::graph_of(graph).has_qdq_pairs = is_qdq;
  graph.output("y", graph.add(Quantize{{DType::i8, {1, 0}}}, {y}));
  return graph;
}

TEST(QdqPairs, RunOnIntegersButForTheReferenceAndABuiltGraph) {
  const auto result = [](bool is_qdq, const char* backend) {
    const Graph graph = pairs_around_a_tie(is_qdq);
    const Tensor zero(graph.inputs()[0].type);
    return element(Session(Model(graph, {.backends = {backend}})).run({zero})[0], 0);
  };
  EXPECT_EQ(result(true, "cpu"), 1);
  EXPECT_EQ(result(true, "reference"), 0);
  EXPECT_EQ(result(false, "cpu"), 0);
}

TEST(QdqPairs, AreFusedWithinABranch) {
  const Subgraph branch(pairs_around_a_tie(false));
  Graph graph;
  const Value condition = graph.input("condition", {DType::boolean});
  const Value x = graph.input("x", {DType::i8, {1, 1}, {1.0F / 64, 0}});
  graph.output("y", graph.add(If{branch, branch}, {condition, x}));
  ir::Access::graph_of(graph).has_qdq_pairs = true;
  const std::vector inputs = {Tensor::of<bool>({}, {true}), Tensor(graph.type(x))};
  EXPECT_EQ(element(Session(Model(graph)).run(inputs)[0], 0), 1);
}

}  // namespace
}  // namespace junco::test
