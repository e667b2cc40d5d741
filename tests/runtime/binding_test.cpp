#include <thread>

#include "runtime/executor.hpp"
#include "support/expect.hpp"
#include "support/networks.hpp"

namespace junco::test {
namespace {

std::vector<Tensor> sentence(std::int64_t length) {
  Random random(static_cast<unsigned>(length));
  return {random_tensor(random, {DType::f32, {1, length, 32}}),
          random_tensor(random, {DType::f32, {1, length}})};
}

TEST(Binding, CompilesOnceAndBindsForEachNewShape) {
  const Graph graph = transformer(2);
  Session session{Model(graph)};
  Session reference{Model(graph, {.backends = {"reference"}})};
  const auto effort_for = [&](std::int64_t length) {
    const Profile profile = session.profile(sentence(length), 1);
    EXPECT_TRUE(same(session.run(sentence(length))[0], reference.run(sentence(length))[0], 1e-4));
    return std::pair(profile.compiles.size(), profile.binds.size());
  };
  using Counts = std::pair<std::size_t, std::size_t>;
  EXPECT_EQ(effort_for(5), Counts(1, 0));
  for (const std::int64_t length : {2, 8, 32, 33, 200}) EXPECT_EQ(effort_for(length), Counts(0, 1));
  EXPECT_EQ(effort_for(8), Counts(0, 0));
  EXPECT_EQ(effort_for(1), Counts(1, 0));
  EXPECT_EQ(effort_for(9), Counts(0, 1));
}

TEST(Binding, TellsTheResultsTypesAndLeavesTheRunNothingToPlan) {
  Session session{Model(transformer(1))};
  for (const std::int64_t length : {5, 9}) {
    const std::vector<Tensor> inputs = sentence(length);
    const auto types = session.result_types({inputs[0].type(), inputs[1].type()});
    const Profile profile = session.profile(inputs, 1);
    EXPECT_EQ(profile.compiles.size() + profile.binds.size(), 0);
    EXPECT_EQ(types, std::vector{session.run(inputs)[0].type()});
  }
  EXPECT_THROW(session.result_types({sentence(5)[0].type()}), BadInput);
}

TEST(Binding, TellsNoTypesThatDependOnElements) {
  const TensorType list = {DType::i64, {2}};
  Graph counted;
  counted.output("y", counted.add(NonZero{}, {counted.input("x", list)}));
  EXPECT_FALSE(Session(Model(counted)).result_types({list}));
  Graph shaped;
  shaped.output("y", shaped.add(Reshape{}, {shaped.input("x", list), shaped.input("shape", list)}));
  EXPECT_FALSE(Session(Model(shaped)).result_types({list, list}));
}

TEST(Binding, GivesTheSameBitsWhicheverShapeCameFirst) {
  const Graph graph = transformer(1);
  const std::vector<Tensor> expected = Session(Model(graph)).run(sentence(40));
  for (const std::int64_t first : {1, 2, 8, 500}) {
    Session session{Model(graph)};
    session.run(sentence(first));
    EXPECT_TRUE(all_same(session.run(sentence(40)), expected)) << first;
  }
}

TEST(Binding, LowersLayersThatAreAlikeOnceAndProductsNotAgain) {
  const auto routines_made_for = [](int layers) {
    const auto engine = runtime::Engine::for_graph(ir::Access::graph_of(transformer(layers)), {});
    runtime::Binding binding;
    engine->update(binding, engine->stage(), sentence(5));
    const std::shared_ptr<const plan::Plan> first = binding.plan;
    engine->update(binding, engine->stage(), sentence(70));
    EXPECT_EQ(binding.plan->schedule, first->schedule);
    int made = 0;
    for (std::size_t i = 0; i < first->units.size(); ++i) {
      made += binding.plan->units[i].routine != first->units[i].routine ? 1 : 0;
    }
    return made;
  };
  EXPECT_EQ(routines_made_for(1), 2);  // attention, and the normalization
  EXPECT_EQ(routines_made_for(6), 2);
}

TEST(Binding, IsSharedByThreadsThatMeetNewShapesAtOnce) {
  const Model model(transformer(1), {.threads = 1, .max_plans = 3});
  std::vector<std::vector<Tensor>> expected;
  Session alone{Model(transformer(1))};
  for (int length = 1; length <= 24; ++length) expected.push_back(alone.run(sentence(length)));
  std::vector<std::jthread> threads;
  for (const int stride : {1, 5, 7, 11}) {
    threads.emplace_back([&, stride] {
      Session session(model);
      for (int i = 0; i < 48; ++i) {
        const int index = i * stride % 24;
        EXPECT_TRUE(all_same(session.run(sentence(index + 1)), expected[index]));
      }
    });
  }
}

TEST(Binding, RefusesAShapeThatContradictsTheModelAndGoesOn) {
  Graph graph = transformer(1);
  ir::Graph& inner = ir::Access::graph_of(graph);
  inner.inputs[0].axis_names = {"", "length", ""};
  inner.inputs[1].axis_names = {"", "length"};
  Session session{Model(graph)};
  const std::vector<Tensor> expected = session.run(sentence(6));
  const auto refused = [&] { session.run({sentence(6)[0], sentence(7)[1]}); };
  EXPECT_THAT(refused,
              throws<BadInput>("add: shapes [1,4,6,6] and [1,7] do not broadcast; "
                               "input \"x\" has length = 6; input \"mask\" has length = 7"));
  EXPECT_TRUE(all_same(session.run(sentence(6)), expected));
  EXPECT_EQ(session.profile(sentence(7), 1).compiles.size(), 0);
}

TEST(Binding, TakesASlicesStartAsAnOperand) {
  Graph graph;
  const Value start = graph.input("start", {DType::i64, {1}});
  const Value end = graph.add(Binary{}, {start, graph.constant(ints({2}))});
  const Value x = graph.input("x", {DType::f32, {2, 9}});
  graph.output("y", graph.add(Slice{.axes = {1}}, {x, start, end}));
  Session session{Model(graph)};
  const Tensor matrix = ramp({2, 9});
  session.run({ints({3}), matrix});
  for (std::int64_t first = -12; first <= 12; ++first) {
    const Profile profile = session.profile({ints({first}), matrix}, 1);
    EXPECT_TRUE(first < 0 || first > 7 || (profile.binds.empty() && profile.compiles.empty()))
        << first;
    EXPECT_TRUE(same(session.run({ints({first}), matrix})[0],
                     apply(Slice{.begin = {first}, .end = {first + 2}, .axes = {1}}, {matrix},
                           {.backends = {"reference"}})));
  }
}

TEST(Binding, ServesAllTheTurnsOfALoop) {
  Session session(Model(doubling_rows(), {.max_plans = 8}));
  const Tensor x = ramp({100, 8});
  EXPECT_TRUE(same(session.run({x})[0], apply(Binary{}, {x, x})));
  const Profile profile = session.profile({x}, 1);
  EXPECT_TRUE(profile.binds.empty() && profile.compiles.empty());
}

TEST(Binding, KeepsWhatDependsOnShapesAloneWhileTheyStay) {
  Graph graph;
  const Value x = graph.input("x", {DType::f32, {unknown}});
  const Value places = graph.add(
      Range{}, {graph.constant(ints({0})), graph.add(ShapeOf{}, {x}), graph.constant(ints({1}))});
  const Value decay = graph.add(Softmax{}, {graph.add(Cast{DType::f32}, {places})});
  const Value once = graph.add(Softmax{}, {graph.add(Binary{}, {decay, x})});
  graph.output("y", graph.add(Softmax{}, {graph.add(Softmax{}, {once})}));
  Session session{Model(graph)};
  Random random(1);
  for (const std::int64_t length : {5, 5, 5, 900, 900, 5, 5, 4, 4}) {
    const Tensor given = random_tensor(random, {DType::f32, {length}});
    EXPECT_TRUE(all_same(session.run({given}), Session(Model(graph)).run({given}))) << length;
  }

  const auto engine = runtime::Engine::for_graph(ir::Access::graph_of(graph), {});
  runtime::Binding binding;
  engine->update(binding, engine->stage(), std::vector{ramp({5})});
  EXPECT_EQ(
      std::ranges::count_if(binding.plan->schedule->steps, &plan::ScheduledStep::is_invariant), 3);
}

TEST(Binding, WorksOutWhatHasNoRuleByCallingTheOperator) {
  // The sum of x, repeated to 1.5 times its length, which is worked out in floats.
  Graph graph;
  const Value x = graph.input("x", {DType::f32, {unknown}});
  const Value length = graph.add(Cast{DType::f32}, {graph.add(ShapeOf{}, {x})});
  const Value longer = graph.add(
      Cast{DType::i64}, {graph.add(Multiply{}, {length, graph.constant(floats({}, {1.5}))})});
  graph.output("y", graph.add(Broadcast{}, {graph.add(Reduce{.axes = {0}}, {x}), longer}));
  Session session{Model(graph)};
  session.run({ramp({4})});
  for (const std::int64_t given : {2, 5, 9}) {
    const Profile profile = session.profile({ramp({given})}, 1);
    EXPECT_EQ(profile.compiles.size(), 0);
    EXPECT_EQ(profile.steps.back().outputs[0].shape, Shape{given * 3 / 2});
  }
}

}  // namespace
}  // namespace junco::test
