#include "support/expect.hpp"

namespace junco::test {
namespace {

const TensorType pair{DType::f32, {2}};
const TensorType flag{DType::boolean};

Graph branch(const Op& op) {
  Graph graph;
  const Value x = graph.input("x", pair);
  graph.output("y", graph.add(op, {x, x}));
  return graph;
}

/// Doubles its value until the sum passes a bound, and stacks the turns.
Loop doubling() {
  Graph body;
  const Value turn = body.input("turn", {DType::i64});
  const Value x = body.input("x", pair);
  const Value bound = body.input("bound", {});
  const Value twice = body.add(Binary{}, {x, x});
  body.output("goes on",
              body.add(Compare{Comparison::less}, {body.add(Reduce{.axes = {0}}, {twice}), bound}));
  body.output("twice", twice);
  body.output("turns", turn);
  return {body, 1};
}

/// Gives the sum of all its inputs so far, and refuses an index out of range.
Model running_total() {
  Graph graph;
  const Value total = graph.state("total", floats({2}, {10, 20}));
  const Value next = graph.add(Binary{}, {total, graph.input("x", pair)});
  graph.update(total, next);
  graph.output("y", graph.add(Gather{}, {next, graph.input("index", {DType::i64, {1}})}));
  return Model(graph);
}

TEST(If, TakesEachBranchInTurn) {
  Function choose(If{branch(Multiply{}), branch(Concat{})}, {flag, pair});
  const Tensor x = floats({2}, {2, 3});
  EXPECT_EQ(choose.outputs()[0].type.shape, Shape{unknown});
  for (int i = 0; i < 2; ++i) {
    EXPECT_TRUE(same(choose.run({Tensor::of<bool>({}, {true}), x})[0], floats({2}, {4, 9})));
    EXPECT_TRUE(same(choose.run({Tensor::of<bool>({}, {false}), x})[0], floats({4}, {2, 3, 2, 3})));
  }
}

TEST(If, RefusesBranchesThatDoNotFit) {
  EXPECT_THAT(why_invalid(If{branch(Multiply{}), branch(Compare{})}, {flag, pair}).value(),
              testing::HasSubstr("float32[2] in one branch and bool[2]"));
  EXPECT_THAT(why_invalid(If{branch(Multiply{}), branch(Binary{})}, {pair, pair}).value(),
              testing::HasSubstr("must be one bool"));
  EXPECT_THAT(why_invalid(If{}, {flag}).value(), testing::HasSubstr("a subgraph is missing"));
}

TEST(Loop, StopsAtItsConditionOrItsLimit) {
  for (const char* backend : {"cpu", "reference"}) {
    const auto run = [&](const Tensor& limit) {
      return apply_all(doubling(), {limit, {}, floats({2}, {1, 2}), floats({}, {20})},
                       {.backends = {backend}, .strict = true});
    };
    EXPECT_TRUE(same(run({})[0], floats({2}, {8, 16})));
    EXPECT_TRUE(same(run({})[1], ints({0, 1, 2})));
    EXPECT_TRUE(same(run(ints({2}))[0], floats({2}, {4, 8})));
    EXPECT_TRUE(same(run(ints({0}))[0], floats({2}, {1, 2})));
    EXPECT_TRUE(same(run(ints({0}))[1], ints({})));
  }
}

TEST(State, BelongsToEachSessionAndIsReset) {
  const Model model = running_total();
  EXPECT_EQ(model.inputs().size(), 2U);
  EXPECT_EQ(model.outputs().size(), 1U);
  Session first(model);
  const Tensor x = floats({2}, {1, 2});
  EXPECT_TRUE(same(first.run({x, ints({1})})[0], floats({1}, {22})));
  const Tensor y({DType::f32, {1}});
  first.run({x, ints({1})}, {y});
  EXPECT_TRUE(same(y, floats({1}, {24})));
  EXPECT_TRUE(same(Session(model).run({x, ints({0})})[0], floats({1}, {11})));
  first.reset();
  EXPECT_TRUE(same(first.run({x, ints({1})})[0], floats({1}, {22})));
}

TEST(State, MovesToAnotherSession) {
  const Model model = running_total();
  const Tensor x = floats({2}, {1, 2});
  Session first(model);
  first.run({x, ints({1})});
  const std::vector<StateTensor> kept = first.state();
  ASSERT_EQ(kept.size(), 1U);
  first.reset();

  Session second(model);
  second.set_state({kept[0].value});
  EXPECT_THAT([&] { second.set_state({ints({1, 2})}); }, throws<BadInput>(kept[0].name));
  EXPECT_TRUE(same(second.run({x, ints({1})})[0], floats({1}, {24})));
}

TEST(State, OutlastsARunThatFails) {
  Session session(running_total());
  const Tensor x = floats({2}, {1, 2});
  EXPECT_THROW(session.run({x, ints({5})}), BadInput);
  EXPECT_TRUE(same(session.run({x, ints({0})})[0], floats({1}, {11})));
}

TEST(State, KeepsItsType) {
  Graph graph;
  const Value state = graph.state("s", floats({2}, {0, 0}));
  const Value x = graph.input("x", {DType::f32, {unknown}});
  EXPECT_THAT([&] { graph.update(x, state); }, throws<InvalidModel>("not a state"));
  EXPECT_THAT(
      [&] {
        graph.update(state, graph.constant(ints({1, 2})));
      },
      throws<InvalidModel>("its update is int64[2]"));
  graph.update(state, x);
  graph.output("y", state);
  EXPECT_THAT([&] { Session(Model(graph)).run({floats({1}, {1})}); },
              throws<BadInput>("its update is float32[1]"));
}

TEST(Noise, DependsOnItsSeedAndItsDraw) {
  const auto draw = [](std::int64_t seed, std::int64_t number) {
    return junco::apply(Noise{.seed = seed}, {ints({4}), ints({number})});
  };
  EXPECT_TRUE(same(draw(1, 2), draw(1, 2)));
  EXPECT_FALSE(same(draw(1, 2), draw(1, 3)));
  EXPECT_FALSE(same(draw(1, 2), draw(2, 1)));
}

}  // namespace
}  // namespace junco::test
