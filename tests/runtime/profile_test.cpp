#include "support/expect.hpp"

namespace junco::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

TEST(Profile, DescribesEachStepAndItsCalls) {
  Graph graph;
  const Value x = graph.input("x", {DType::f32, {8, 16}});
  const Value product = graph.add(MatMul{}, {x, graph.constant(ramp({16, 32}))}, "dense");
  graph.output("y", graph.add(Transpose{{1, 0}}, {product}));
  const Profile profile = Session(Model(graph, {.threads = 1})).profile({ramp({8, 16})}, 3);

  ASSERT_EQ(profile.steps.size(), 2);
  const Profile::Step& dense = profile.steps[0];
  EXPECT_THAT(dense.nodes, HasSubstr("\"dense\""));
  EXPECT_EQ(dense.backend, "cpu");
  EXPECT_THAT(dense.kernel, HasSubstr("gemm"));
  EXPECT_THAT(dense.inputs, ElementsAre(TensorType{DType::f32, {8, 16}}));
  EXPECT_THAT(dense.outputs, ElementsAre(TensorType{DType::f32, {8, 32}}));
  EXPECT_EQ(dense.float_products, 8 * 16 * 32);
  EXPECT_EQ(dense.integer_products, 0);
  EXPECT_EQ(dense.tensor_bytes, 8 * (16 + 32) * 4);
  EXPECT_EQ(dense.weight_bytes, 16 * 32 * 4);
  EXPECT_FALSE(dense.is_copy);
  EXPECT_TRUE(profile.steps[1].is_copy);
  EXPECT_GE(profile.live_bytes, 8 * 32 * 4);
  EXPECT_GE(profile.arena_bytes, profile.live_bytes);

  ASSERT_EQ(profile.runs.size(), 3);
  std::vector<double> times;
  for (std::size_t run = 0; run < 3; ++run) {
    times.push_back(profile.runs[run].start);
    for (const Profile::Step& step : profile.steps) {
      times.insert(times.end(), {step.calls.at(run).start, step.calls.at(run).end});
    }
    times.push_back(profile.runs[run].end);
  }
  EXPECT_TRUE(std::ranges::is_sorted(times));
}

TEST(Profile, KeepsTheResultsOfARunOnTheCallersMemory) {
  Graph graph;
  graph.output("y", graph.add(Unary{UnaryKind::square}, {graph.input("x", {DType::f32, {2}})}));
  const Tensor y = floats({2}, {0, 0});
  const Profile profile = Session(Model(graph)).profile({floats({2}, {2, 3})}, {y});
  EXPECT_EQ(profile.runs.size(), 1);
  EXPECT_EQ(profile.steps.at(0).calls.size(), 1);
  EXPECT_EQ(y.values<float>()[1], 9);
}

TEST(Profile, CountsOnlyWhatAGatherReads) {
  Graph graph;
  const Value index = graph.input("index", {DType::i64, {2}});
  graph.output("y", graph.add(Gather{}, {graph.constant(ramp({1000, 8})), index}));
  const Profile profile = Session(Model(graph)).profile({ints({1, 5})});
  EXPECT_LT(profile.steps.back().tensor_bytes, 200);
}

TEST(Profile, CoversStagesAndTheBodiesOfLoops) {
  const TensorType pair{DType::f32, {2}};
  Graph body;
  body.input("turn", {DType::i64});
  const Value carried = body.input("x", pair);
  body.output("goes on", body.constant(Tensor::of<bool>({}, {true})));
  body.output("twice", body.add(Binary{}, {carried, carried}, "twice"));
  Graph graph;
  const Value x = graph.input("x", pair);
  const Value doubled = graph.add(Loop{body, 1}, {graph.constant(ints({5})), {}, x});
  const Value places = graph.add(NonZero{}, {doubled}, "places");
  graph.output("y", graph.add(Binary{}, {places, places}, "last"));

  for (const char* backend : {"cpu", "reference"}) {
    Session session(Model(graph, {.backends = {backend}}));
    const Profile profile = session.profile({floats({2}, {0, 3})}, 2);
    const auto step = [&](const std::string& name) {
      const auto found = std::ranges::find_if(
          profile.steps, [&](const Profile::Step& one) { return one.nodes.ends_with(name + '"'); });
      return found == profile.steps.end() ? Profile::Step{} : *found;
    };
    EXPECT_EQ(step("twice").calls.size(), 10);
    EXPECT_EQ(step("places").calls.size(), 2);
    EXPECT_EQ(step("places").is_fallback, backend == std::string("cpu"));
    EXPECT_EQ(step("last").backend, backend);
    EXPECT_FALSE(step("last").is_fallback);
    EXPECT_EQ(session.run({floats({2}, {1, 3})})[0].elements(), 2);
  }
}

TEST(Profile, MovesTheStateOnAndSurvivesErrors) {
  Graph graph;
  const Value total = graph.state("total", floats({1}, {0}));
  const Value next = graph.add(Binary{}, {total, graph.input("x", {DType::f32, {1}})});
  graph.update(total, next);
  graph.output("y", next);
  Session session{Model(graph)};
  const Tensor one = floats({1}, {1});
  session.profile({one}, 4);
  EXPECT_THAT([&] { session.profile({one}, 0); }, throws<BadInput>("runs is 0"));
  EXPECT_THAT([&] { session.profile({}); }, throws<BadInput>("expected 1 input"));
  EXPECT_TRUE(same(session.run({one})[0], floats({1}, {5})));
}

TEST(MachinePeaks, AreMeasuredForEachInstructionSet) {
  for (const std::string& isa : available_isas()) {
    const MachinePeaks limits = measure_peaks({.isa = isa});
    EXPECT_GT(limits.float_products, 0);
    EXPECT_GT(limits.integer_products, 0);
    ASSERT_FALSE(limits.bandwidths.empty());
    EXPECT_TRUE(
        std::ranges::is_sorted(limits.bandwidths, {}, &MachinePeaks::Bandwidth::working_set));
    for (const auto& bandwidth : limits.bandwidths) EXPECT_GT(bandwidth.bytes, 0);
  }
  EXPECT_THROW(measure_peaks({.isa = "abacus"}), Unsupported);
}

}  // namespace
}  // namespace junco::test
