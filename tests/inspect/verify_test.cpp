#include "inspect/inspect.hpp"
#include "inspect/qdq.hpp"
#include "passes/passes.hpp"
#include "support/expect.hpp"

namespace junco::test {
namespace {

using inspect::find_mismatch;
using testing::HasSubstr;
using testing::Optional;

/// Three products, named "first", "second" and "third", each with a fused activation.
Graph layers(Random& random) {
  Graph graph;
  Value x = graph.input("x", {DType::f32, {3, 16}});
  for (const char* name : {"first", "second", "third"}) {
    const Value weights = graph.constant(random_tensor(random, {DType::f32, {16, 16}}));
    x = graph.add(Unary{UnaryKind::tanh}, {graph.add(MatMul{}, {x, weights}, name)});
    x = graph.add(Softmax{}, {x});
  }
  graph.output("y", x);
  return graph;
}

/// Adds to the first element of each result of the steps that hold a node.
inspect::Fault adding(float amount, const std::string& node) {
  return [=](std::string_view nodes, const Tensor& result) {
    if (nodes.find(node) != std::string_view::npos) result.mutable_values<float>()[0] += amount;
  };
}

TEST(Verify, WatchesThePlanThatAModelRuns) {
  Random random(1);
  const Graph graph = layers(random);
  const Tensor x = random_tensor(random, {DType::f32, {3, 16}});
  const inspect::Verification verification = inspect::verify(graph, {}, {x}, 1e-4);
  EXPECT_FALSE(verification.difference);
  Session session{Model(graph)};
  EXPECT_TRUE(same(verification.outputs[0], session.run({x})[0]));
  EXPECT_EQ(verification.steps, session.profile({x}).steps.size());
}

TEST(Verify, AllowsForRoundedRowsAndNoMore) {
  Random random(3);
  Graph graph;
  const Value rows = graph.add(Normalize{}, {graph.input("x", {DType::f32, {3, 64}})});
  const Value weights = graph.constant(random_tensor(random, {DType::u8, {9, 32}}));
  const Value scales = graph.constant(random_tensor(random, {DType::f32, {9, 2}}));
  graph.output("y", graph.add(BlockMatMul{64, 4, 32, true}, {rows, weights, scales}, "blocks"));
  const Tensor x = random_tensor(random, {DType::f32, {3, 64}});
  EXPECT_FALSE(inspect::verify(graph, {}, {x}, 1e-4).difference);
  EXPECT_TRUE(inspect::verify(graph, {}, {x}, 1e-4, adding(4, "blocks")).difference);
}

TEST(Verify, NamesTheStepWithTheFaultAndCutsItOut) {
  Random random(2);
  const Graph graph = layers(random);
  const Tensor x = random_tensor(random, {DType::f32, {3, 16}});
  const auto found = inspect::verify(graph, {}, {x}, 1e-4, adding(0.01F, "second")).difference;
  ASSERT_TRUE(found);
  EXPECT_THAT(found->nodes, HasSubstr("matmul \"second\""));
  EXPECT_THAT(found->mismatch, HasSubstr("1 of 48 elements differ"));
  EXPECT_EQ(found->backend, "cpu");
  EXPECT_FALSE(found->is_from_rewrites);

  EXPECT_LE(found->excerpt.nodes().size(), 2);
  EXPECT_FALSE(inspect::verify(found->excerpt, {}, found->inputs, 1e-4).difference);
  const auto again =
      inspect::verify(found->excerpt, {}, found->inputs, 1e-4, adding(0.01F, "second"));
  ASSERT_TRUE(again.difference);
  EXPECT_EQ(again.difference->mismatch, found->mismatch);
}

TEST(Verify, OneBitOfAnIntegerIsADifference) {
  Graph graph;
  const Value x = graph.input("x", {DType::i8, {40}, {0.5F, 3}});
  graph.output("y", graph.add(Binary{}, {x, x}, "sum"));
  const auto flip = [](std::string_view, const Tensor& result) {
    result.mutable_values<std::int8_t>()[7] ^= 1;
  };
  const auto found = inspect::verify(graph, {}, {ramp({40}, {DType::i8})}, 1e-4, flip).difference;
  ASSERT_TRUE(found);
  EXPECT_THAT(found->mismatch, HasSubstr("most at [7]"));
}

TEST(Verify, SmallErrorsThatGrowAreTracedToWhereTheyShow) {
  Graph graph;
  const Value x = graph.input("x", {DType::f32, {1, 4}});
  const Value soft = graph.add(Softmax{}, {x}, "soft");
  const Value weights = graph.constant(floats({4, 1}, {1, -1, 0, 1e-4}));
  graph.output("y", graph.add(MatMul{}, {soft, weights}, "cancel"));
  const auto found =
      inspect::verify(graph, {}, {floats({1, 4}, {0, 0, 0, 0})}, 1e-4, adding(1e-5F, "soft"))
          .difference;
  ASSERT_TRUE(found);
  EXPECT_TRUE(found->is_from_rewrites);
  EXPECT_THAT(found->nodes, HasSubstr("cancel"));
}

TEST(Verify, BlamesTheNodeThatMagnifiesRoundingAndNotAFoldedConvolution) {
  Random random(3);
  const auto some = [&](const Shape& shape) { return random_tensor(random, {DType::f32, shape}); };
  Graph graph;
  Value y = graph.input("x", {DType::f32, {1, 6, 6, 8}});
  y = graph.add(Conv{}, {y, graph.constant(some({8, 3, 3, 8}))}, "innocent");
  y = graph.add(Multiply{}, {y, graph.constant(some({8}))}, "folded");
  y = graph.add(Pool{.window = {2, 2}}, {y});
  y = graph.add(Multiply{}, {y, graph.constant(floats({}, {1e6}))});
  y = graph.add(Unary{UnaryKind::sin}, {y}, "magnifier");
  graph.output("y", graph.add(Softmax{}, {y}));

  const auto found = inspect::verify(graph, {}, {some({1, 6, 6, 8})}, 1e-4).difference;
  ASSERT_TRUE(found);
  EXPECT_EQ(found->nodes, "sin \"magnifier\"");
  const auto again = inspect::verify(found->excerpt, {}, found->inputs, 1e-4).difference;
  ASSERT_TRUE(again);
  EXPECT_EQ(again->nodes, found->nodes);
  EXPECT_EQ(again->mismatch, found->mismatch);
}

/// Each has a last output that one large first input does not reach.
std::vector<std::pair<Op, std::vector<Tensor>>> local_operators() {
  const Tensor filters = ramp({4, 3, 3, 4});
  return {{Conv{.padding = Padding::same}, {filters, ramp({4})}},
          {Conv{.strides = {2, 2}, .activation = {UnaryKind::gelu}}, {filters}},
          {ConvTranspose{.strides = {2, 2}}, {filters}},
          {MatMul{}, {ramp({4, 5})}},
          {Pool{.kind = PoolKind::average, .window = {2, 2}}, {}},
          {Reduce{.axes = {1, 3}}, {}},
          {Reduce{.kind = ReduceKind::mean, .axes = {3}}, {}},
          {Accumulate{.axis = 2}, {}},
          {Resize{.axes = {1, 2}, .sizes = {13, 11}}, {}},
          {Resize{.axes = {1, 2}, .sizes = {13, 11}, .interpolation = Interpolation::cubic}, {}},
          {Softmax{.log = true}, {}},
          {Normalize{.centred = false}, {floats({}, {2})}},
          {Unary{UnaryKind::swish, 1}, {}},
          {Binary{BinaryKind::divide}, {floats({}, {3})}}};
}

TEST(Verify, JudgesEachElementByItsOwnTerms) {
  Random random(4);
  const Tensor x = random_tensor(random, {DType::f32, {1, 8, 8, 4}});
  x.mutable_values<float>()[0] = 1e9;
  for (const auto& [op, constants] : local_operators()) {
    SCOPED_TRACE(to_string(op));
    Graph graph;
    std::vector operands = {graph.input("x", x.type())};
    for (const Tensor& constant : constants) operands.push_back(graph.constant(constant));
    graph.output("y", graph.add(op, operands));
    EXPECT_FALSE(inspect::verify(graph, {}, {x}, 1e-4).difference);
    for (const float error : {0.05F, not_a_number, infinity}) {
      const auto spoil = [&](std::string_view, const Tensor& result) {
        result.mutable_values<float>().back() += error;
      };
      const auto found = inspect::verify(graph, {}, {x}, 1e-4, spoil).difference;
      ASSERT_TRUE(found) << error;
      EXPECT_FALSE(found->is_from_rewrites);
    }
  }
}

TEST(Verify, AllowsForCancellationButNotInAWindowOfZeros) {
  Graph graph;
  const Value x = graph.input("x", {DType::f32, {2, 2}});
  const Value sums = graph.add(MatMul{}, {x, graph.constant(floats({2, 1}, {1, -1}))}, "product");
  graph.output("y", graph.add(Unary{UnaryKind::tanh}, {sums}));
  const auto differs = [&](const Tensor& input, float error) {
    const auto found =
        inspect::verify(graph, {}, {input}, 1e-4, adding(error, "product")).difference;
    return found.has_value();
  };
  EXPECT_FALSE(differs(floats({2, 2}, {50, 50, 1, 0}), 1e-3));
  EXPECT_TRUE(differs(floats({2, 2}, {0, 0, 1, 0}), 1e-9));
}

TEST(Verify, AQuantizedResultOfFloatsMayMoveOnlyWhereTheyAreNearATie) {
  Graph graph;
  const Value x = graph.input("x", {DType::f32, {2}});
  graph.output("y", graph.add(Quantize{int8(1, 0)}, {graph.add(Multiply{}, {x, x})}));
  const auto differs = [&](float first) {
    const auto raise = [](std::string_view, const Tensor& result) {
      if (result.quantization()) ++result.mutable_values<std::int8_t>()[0];
    };
    return inspect::verify(graph, {}, {floats({2}, {first, 1})}, 1e-4, raise)
        .difference.has_value();
  };
  EXPECT_FALSE(differs(1.58113F));  // its square is just below 2.5
  EXPECT_TRUE(differs(1.5F));
}

TEST(Verify, FollowsThePlanPastATieThatItRoundsTheOtherWay) {
  Graph graph;
  const Value x = graph.input("x", {DType::f32, {1, 2}});
  const Value half = graph.add(Softmax{}, {x}, "half");
  const Value steps = graph.add(Quantize{int8(1, 0)}, {half});
  graph.output("y", graph.add(Softmax{}, {graph.add(Dequantize{}, {steps})}));
  const Tensor equal = floats({1, 2}, {3, 3});
  const auto [count, outputs, difference] =
      inspect::verify(graph, {}, {equal}, 1e-4, adding(1e-6F, "half"));
  EXPECT_GT(element(outputs[0], 0), 0.7);
  EXPECT_FALSE(difference);
}

/// Layers between QDQ pairs, whose float biases round when they become integers.
Graph qdq_layers(Random& random) {
  Graph graph;
  Value x = graph.input("x", {DType::i8, {64, 16}, {0.1F, 0}});
  for (const char* name : {"first", "second", "third"}) {
    const Value weights = graph.constant(random_tensor(random, {DType::i8, {16, 16}, {0.004F, 0}}));
    const Value y =
        graph.add(MatMul{}, {graph.add(Dequantize{}, {x}), graph.add(Dequantize{}, {weights}),
                             graph.constant(random_tensor(random, {DType::f32, {16}}))});
    x = graph.add(Quantize{int8(0.1F, 0)}, {y}, name);
  }
  graph.output("y", x);
  ir::Access::graph_of(graph).has_qdq_pairs = true;
  return graph;
}

TEST(Verify, AllowsEachQdqPairOneStep) {
  Random random(5);
  const Graph graph = qdq_layers(random);
  const Tensor x = random_tensor(random, graph.inputs()[0].type);
  const inspect::Verification fused = inspect::verify(graph, {}, {x}, 1e-4);
  const inspect::Verification floats =
      inspect::verify(graph, {.backends = {"reference"}}, {x}, 1e-4);
  EXPECT_FALSE(fused.difference);
  EXPECT_FALSE(floats.difference);
  EXPECT_TRUE(find_mismatch(fused.outputs[0], floats.outputs[0], {}));
}

TEST(Verify, FindsAQdqPairThatIsFusedWrongly) {
  Random random(5);
  const Graph graph = qdq_layers(random);
  const Tensor x[] = {random_tensor(random, graph.inputs()[0].type)};
  const ir::Graph& written = ir::Access::graph_of(graph);
  ir::Graph fused = written;
  const std::vector<ir::Replacement> replacements = passes::fuse_qdq(fused);
  fused.nodes[1].inputs.pop_back();  // its bias
  const auto found = inspect::check_qdq(written, fused, replacements, x, 1e-4);
  ASSERT_TRUE(found);
  EXPECT_EQ(found->nodes, "quantize \"second\"");
  EXPECT_TRUE(found->is_from_rewrites);
}

TEST(Verify, ReachesLaterStagesAndLoops) {
  Graph body;
  body.input("turn", {DType::i64, {}});
  const Value carried = body.input("carried", {DType::f32, {4}});
  body.output("go", body.constant(Tensor::of<bool>({}, {true})));
  body.output("next", body.add(Softmax{}, {carried}, "inner"));
  Graph graph;
  const Value turns = graph.input("turns", {DType::i64, {}});
  const Value x = graph.input("x", {DType::f32, {4}});
  const Value looped = graph.add(Loop{body, 1}, {turns, Value(), x});
  graph.output("y", graph.add(Softmax{}, {looped}, "after"));
  const std::vector inputs = {Tensor::of<std::int64_t>({}, {3}), ramp({4})};

  EXPECT_FALSE(inspect::verify(graph, {}, inputs, 1e-4).difference);
  for (const std::string node : {"inner", "after"}) {
    const auto found = inspect::verify(graph, {}, inputs, 1e-4, adding(1, node)).difference;
    ASSERT_TRUE(found);
    EXPECT_THAT(found->nodes, HasSubstr(node));
  }
}

TEST(Mismatch, JudgesFloatsByTheLargestAndIntegersExactly) {
  const Tensor expected = floats({4}, {100, 0, not_a_number, infinity});
  EXPECT_FALSE(find_mismatch(floats({4}, {100, 0.009, not_a_number, infinity}), expected, {1e-4}));
  EXPECT_THAT(find_mismatch(floats({4}, {100, 0.25, not_a_number, infinity}), expected, {1e-4}),
              Optional(HasSubstr("most at [1]: 0.25, expected 0")));
  EXPECT_TRUE(find_mismatch(floats({4}, {100, 0, 1, infinity}), expected, {1e-4}));
  EXPECT_TRUE(find_mismatch(floats({4}, {100, 0, not_a_number, -infinity}), expected, {1e-4}));
  EXPECT_TRUE(find_mismatch(ints({largest}), ints({largest - 1}), {1e-4}));
  EXPECT_THAT(find_mismatch(ints({1}), expected, {}), Optional(HasSubstr("expected float32[4]")));
}

}  // namespace
}  // namespace junco::test
