#include "inspect/inspect.hpp"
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
