#include <latch>
#include <optional>
#include <thread>

#include "spy.hpp"
#include "support/child.hpp"
#include "support/expect.hpp"

namespace junco::test {
namespace {

/// Two dense layers that the example takes, with a function between them that it does not.
Graph dense_layers(std::int64_t rows) {
  Random random(7);
  Graph graph;
  const auto constant = [&](const Shape& shape) {
    return graph.constant(random_tensor(random, {DType::f32, shape}));
  };
  Value value = graph.input("x", {DType::f32, {rows, 8}});
  value = graph.add(MatMul{}, {value, constant({8, 40}), constant({40})}, "First");
  value = graph.add(Softmax{}, {value}, "Between");
  value = graph.add(MatMul{}, {value, constant({40, 8})}, "Second");
  graph.output("y", graph.add(Multiply{}, {value, value}, "Square"));
  return graph;
}

void expect_right_results(Session& session, std::int64_t rows) {
  static const Model reference(dense_layers(unknown), {.backends = {"reference"}});
  Random random(rows);
  const Tensor x = random_tensor(random, {DType::f32, {rows, 8}});
  EXPECT_TRUE(same(session.run({x})[0], Session(reference).run({x})[0], 1e-5)) << rows << " rows";
}

void run_on_threads(const Model& model, int count, const std::function<void(Session&, int)>& body) {
  std::vector<std::jthread> threads(count);
  for (int i = 0; i < count; ++i) {
    threads[i] = std::jthread([&, i] {
      Session session(model);
      body(session, i);
    });
  }
}

class Running : public SpiedPlugin {
 protected:
  static Model load(std::int64_t rows = 2, const Options& options = {.backends = {"spy"}}) {
    return Model(dense_layers(rows), options);
  }
};

TEST_F(Running, TheExampleGivesTheReferencesResults) {
  Session session(load(unknown, {.backends = {load_plugin(JUNCO_EXAMPLE_PLUGIN).name}}));
  for (const int rows : {3, 1, 0, 17}) expect_right_results(session, rows);
  const Profile profile = session.profile({ramp({3, 8})}, 1);
  EXPECT_EQ(profile.steps.back().backend, "example");
  EXPECT_EQ(profile.steps.back().nodes, "matmul \"Second\", multiply \"Square\"");
}

TEST_F(Running, APluginThatIsNotListedIsNeverCalled) {
  on_open = [](auto&, auto*) -> junco_status { throw std::logic_error("opened"); };
  Session session(load(2, {}));
  expect_right_results(session, 2);
  EXPECT_THAT(load(2, {}).warnings(), testing::IsEmpty());
}

TEST_F(Running, OpeningGetsTheOptions) {
  on_open = [](const junco_plugin_settings& settings, auto*) {
    EXPECT_EQ(settings.threads, 3);
    EXPECT_EQ(settings.precision, JUNCO_FLOAT16);
    EXPECT_STREQ(settings.device, "npu1");
    return JUNCO_OK;
  };
  const Model model =
      load(2, {.threads = 3, .backends = {"spy"}, .precision = "f16", .device = "npu1"});
  EXPECT_EQ(live_instances, 1);
}

TEST_F(Running, EachShapeIsCompiledOnceAndOldOnesAreReleased) {
  Session session(load(unknown, {.backends = {"spy"}, .max_plans = 2}));
  for (const int rows : {2, 3, 2, 3}) expect_right_results(session, rows);
  EXPECT_EQ(compiles, 2 * 2);
  for (const int rows : {4, 5, 6, 2}) expect_right_results(session, rows);
  EXPECT_EQ(compiles, 6 * 2);
  EXPECT_EQ(live_programs, 2 * 2);
}

TEST_F(Running, SessionsOutliveTheirModelAndEachOther) {
  std::optional<Model> model = load(unknown, {.backends = {"spy"}, .max_plans = 1});
  std::optional<Session> first(*model);
  std::optional<Session> second(*model);
  expect_right_results(*first, 2);
  model.reset();
  expect_right_results(*second, 3);  // which drops the first's plan from the model
  expect_right_results(*first, 2);
  first.reset();
  expect_right_results(*second, 3);
  EXPECT_EQ(live_instances, 1);
  second.reset();
  EXPECT_EQ(live_instances, 0);
}

TEST_F(Running, CallsTakeTurns) {
  std::atomic<int> inside = 0;
  const auto visit = [&](auto&, auto*) {
    EXPECT_EQ(++inside, 1);
    std::this_thread::sleep_for(std::chrono::microseconds(50));
    --inside;
    return JUNCO_OK;
  };
  on_claim = visit;
  on_compile = visit;
  on_run = visit;
  run_on_threads(load(unknown, {.backends = {"spy"}, .max_plans = 2}), 4,
                 [](Session& session, int thread) {
                   for (int i = 0; i < 20; ++i) expect_right_results(session, 1 + (thread + i) % 5);
                 });
}

TEST_F(Running, CallsOverlapIfThePluginAllowsIt) {
  static junco_plugin plugin = named("parallel");
  plugin.flags = JUNCO_PLUGIN_THREAD_SAFE;
  std::latch all_inside(3);
  on_run = [&](const junco_plugin_buffers& buffers, auto*) {
    EXPECT_EQ(reinterpret_cast<std::uintptr_t>(buffers.scratch) % 64, 0U);
    if (!all_inside.try_wait()) all_inside.arrive_and_wait();
    return JUNCO_OK;
  };
  run_on_threads(load(unknown, {.backends = {load_relayed(&plugin).name}}), 3,
                 [](Session& session, int thread) { expect_right_results(session, 2 + thread); });
}

TEST_F(Running, AnOutputMayOverwriteAnInput) {
  Graph graph;
  const Value x = graph.input("x", {DType::f32, {2, 2}});
  graph.output("y", graph.add(MatMul{}, {x, x}));
  const Tensor both = floats({2, 2}, {1, 2, 3, 4});
  Session(Model(graph, {.backends = {"spy"}, .strict = true})).run({both}, {both});
  EXPECT_TRUE(same(both, floats({2, 2}, {7, 10, 15, 22})));
}

TEST_F(Running, StagesAndStateReachThePlugin) {
  Graph graph;
  const Value x = graph.input("x", {DType::f32, {3}});
  const Value total = graph.state("total", floats({3}, {0, 0, 0}));
  const Value sum = graph.add(Binary{}, {total, x});
  graph.update(total, sum);
  const Value places = graph.add(Cast{DType::f32}, {graph.add(NonZero{}, {sum})});
  graph.output("y", graph.add(Multiply{}, {places, places}));
  Session session(Model(graph, {.backends = {"spy"}}));
  const auto run = [&](List<double> values) {
    const Tensor y = session.run({floats({3}, values)})[0];
    return std::vector(y.values<float>().begin(), y.values<float>().end());
  };
  EXPECT_THAT(run({0, 0, 1}), testing::ElementsAre(4));
  EXPECT_THAT(run({0, 1, 0}), testing::ElementsAre(1, 4));
  EXPECT_EQ(compiles, 3);
}

TEST_F(Running, AChildOfForkLeavesThePluginAlone) {
  std::optional<Session> session(load());
  EXPECT_TRUE(holds_in_child([&] {
    const bool is_refused = testing::Matches(throws<Unsupported>("child of fork"))([&] {
      session->run({ramp({2, 8})});
    });
    session.reset();
    return is_refused && live_instances == 1 && live_programs == 2;
  }));
}

TEST_F(Running, AFailureToOpenIsAnErrorUnlessTheHostIsListed) {
  on_open = [](auto&, auto* error) { return failing(error, "no card"); };
  const std::string words = "the plug-in \"spy\" failed to open: no card";
  EXPECT_THAT([] { load(); }, throws<Unsupported>(words));
  const Model model = load(2, {.backends = {"spy", "cpu"}});
  EXPECT_THAT(model.warnings(), testing::ElementsAre(words + "; running on cpu instead"));
  Session session(model);
  expect_right_results(session, 2);
}

TEST_F(Running, AFailureToClaimNamesTheNode) {
  on_claim = [](auto&, auto* error) { return failing(error, "lost the driver"); };
  EXPECT_THAT([] { load(); }, throws<Unsupported>("matmul \"First\": the plug-in \"spy\" failed to "
                                                  "claim it: lost the driver"));
}

TEST_F(Running, AFailureToCompileLeavesTheSessionUsable) {
  Session session(load(unknown));
  expect_right_results(session, 2);
  on_compile = [](const junco_plugin_subgraph& subgraph, auto* error) {
    return subgraph.node_count > 1 ? failing(error, "too large") : JUNCO_OK;
  };
  EXPECT_THAT(
      [&] {
        session.run({ramp({3, 8})});
      },
      throws<Unsupported>("matmul \"Second\" and 1 more: the plug-in \"spy\" failed to "
                          "compile: too large"));
  EXPECT_EQ(live_programs, 2);
  expect_right_results(session, 2);
  on_compile = nullptr;
  expect_right_results(session, 3);
}

TEST_F(Running, ScratchCountsAgainstTheLimit) {
  extra_scratch = SIZE_MAX / 2;
  EXPECT_THAT([] { load(); }, throws<Unsupported>("bytes of scratch"));
  extra_scratch = 1 << 24;
  EXPECT_THAT(
      [] {
        Session(load(2, {.backends = {"spy"}, .max_memory = 1 << 20})).run({ramp({2, 8})});
      },
      throws<Unsupported>("max_memory"));
}

TEST_F(Running, AFailureToRunLeavesTheSessionUsable) {
  Session session(load());
  const auto run = [&] { session.run({ramp({2, 8})}); };
  const std::string start = "matmul \"First\": the plug-in \"spy\" failed to run: ";

  on_run = [](auto&, auto* error) { return failing(error, "overheated"); };
  EXPECT_THAT(run, throws<Error>(start + "overheated"));
  on_run = [](auto&, auto* error) { return failing(error, "a NaN", JUNCO_BAD_INPUT); };
  EXPECT_THAT(run, throws<BadInput>(start + "a NaN"));
  on_run = [](auto&, auto*) { return -5; };
  EXPECT_THAT(run, throws<Error>(start + "status -5"));
  on_run = [](auto&, auto*) -> junco_status { throw std::out_of_range("let out"); };
  EXPECT_THAT(run, throws<Error>(start + "let out"));
  on_run = [](auto&, junco_plugin_error* error) {
    std::ranges::fill(error->message, 'x');  // with no end
    return JUNCO_OTHER_ERROR;
  };
  EXPECT_THAT(run, testing::ThrowsMessage<Error>(testing::Eq(start + std::string(512, 'x'))));

  on_run = nullptr;
  expect_right_results(session, 2);
}

}  // namespace
}  // namespace junco::test
