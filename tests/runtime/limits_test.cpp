#include <filesystem>
#include <thread>

#include <pthread.h>

#include "core/budget.hpp"
#include "passes/passes.hpp"
#include "support/expect.hpp"
#include "support/fake_root.hpp"
#include "support/networks.hpp"

namespace junco::test {
namespace {

const Tensor endless = Tensor::of<std::int64_t>({}, {largest});
const Tensor once = Tensor::of<std::int64_t>({}, {1});
const Tensor step = floats({2}, {1, 2});

Model through_a_file(const Graph& graph, const Options& options = {}) {
  const FakeRoot folder;
  folder.write("model", "");
  graph.save(folder.path() / "model");
  return Model::load(folder.path() / "model", options);
}

/// The sum of so many ones, which a few bytes describe.
Graph sum_of_ones(std::int64_t count) {
  Graph graph;
  const Value ones = graph.add(Broadcast{{count}}, {graph.constant(floats({}, {1}))}, "ones");
  graph.output("y", graph.add(Reduce{.axes = {0}}, {ones}));
  return graph;
}

TEST(Timeout, EndsAnEndlessLoopAndLeavesTheState) {
  Session session{Model(looping_total())};
  session.run({once, step});
  session.set_timeout(0.01);
  EXPECT_THAT(
      [&] {
        session.run({endless, step});
      },
      throws<Cancelled>("timeout of 0.01 s; raise the option timeout_seconds"));
  session.set_timeout(0);
  EXPECT_TRUE(same(session.run({once, step})[0], floats({2}, {2, 4})));
  EXPECT_THROW(session.set_timeout(-1), BadInput);
  EXPECT_THROW(session.set_timeout(not_a_number), BadInput);
}

TEST(Timeout, EndsOneLongReference) {
  const Tensor x({DType::f32, {1, 1000, 1000, 1}});
  const Pool wide{.window = {999, 999}, .padding = Padding::same};  // 10^12 comparisons
  EXPECT_THROW(junco::apply(wide, {x}, {.backends = {"reference"}, .timeout_seconds = 0.01}),
               Cancelled);
}

TEST(Timeout, EndsALoad) {
  EXPECT_THROW(Model::load(JUNCO_DEMO_MODEL, {.timeout_seconds = 1e-9}), Cancelled);
}

TEST(Cancel, EndsARunFromAnotherThreadUntilItIsResumed) {
  Session session{Model(looping_total())};
  session.run({once, step});
  std::jthread canceller([&] {
    std::this_thread::sleep_for(std::chrono::milliseconds(5));
    session.cancel();
  });
  EXPECT_THAT([&] { session.run({endless, step}); }, throws<Cancelled>("the run was cancelled"));
  canceller.join();
  EXPECT_THROW(session.run({once, step}), Cancelled);
  session.resume();
  EXPECT_TRUE(same(session.run({once, step})[0], floats({2}, {2, 4})));
}

TEST(Cancel, TakesEffectAtTheNextStep) {
  Session* running = nullptr;
  int calls = 0;
  const Custom cancelling{
      .op_name = "cancelling",
      .infer = [](List<TensorType> operands, List<Attribute>) { return std::vector{operands[0]}; },
      .run = [&](List<Tensor>, List<Tensor>, List<Attribute>) { ++calls, running->cancel(); }};
  Graph graph;
  graph.output("y", graph.add(cancelling, {graph.add(cancelling, {graph.input("x", step.type())})},
                              "second"));
  Session session{Model(graph)};
  running = &session;
  EXPECT_THAT([&] { session.run({step}); }, throws<Cancelled>("\"second\": the run was cancelled"));
  EXPECT_EQ(calls, 1);
}

TEST(MaxMemory, RefusesATensorThatCanNeverFit) {
  EXPECT_THAT(
      [] { Model(sum_of_ones(1 << 26), {.max_memory = 20 << 20}); },
      throws<Unsupported>("broadcast \"ones\": float32[67108864]: needs 256 MiB of memory, and "
                          "the limit is 20 MiB; raise the option max_memory"));
  EXPECT_THAT([] { through_a_file(sum_of_ones(std::int64_t{1} << 44)); },
              throws<Unsupported>("all that this process may use"));
}

TEST(MaxMemory, CountsEverySessionForAsLongAsItLives) {
  const Tensor large({DType::f32, {1, 64, 64, 16}});
  const Tensor small({DType::f32, {1, 4, 4, 16}});
  Session measured(Model(network({}, any_images), {.threads = 1}));
  measured.run({large});
  const Model model(network({}, any_images),
                    {.threads = 1, .max_memory = 2 * measured.arena_bytes()});

  std::optional<Session> first(model);
  std::vector<std::vector<Tensor>> kept(5);
  for (std::vector<Tensor>& outputs : kept) outputs = first->run({large});  // the caller's own
  Session second(model);
  EXPECT_THAT([&] { second.run({large}); }, throws<Unsupported>("max_memory"));
  first.reset();
  EXPECT_TRUE(all_same(second.run({large}), kept[0]));
  EXPECT_TRUE(all_same(Session(model).run({small}), measured.run({small})));
}

TEST(MaxMemory, EndsALoopThatStacksForEver) {
  Graph body;
  const Value turn = body.input("turn", {DType::i64});
  body.output("goes on", body.constant(Tensor::of<bool>({}, {true})));
  body.output("turns", turn);
  EXPECT_THAT([&] { junco::apply(Loop{body}, {endless}, {.max_memory = 1 << 20}); },
              throws<Unsupported>("max_memory"));
}

TEST(MaxMemory, CountsWhatStagesHold) {
  const auto run_stages = [](int stages) {
    Graph graph;
    Value last = graph.input("x", step.type());
    for (int stage = 0; stage < stages; ++stage) last = graph.add(NonZero{}, {last});
    graph.output("y", last);
    Session(Model(graph, {.max_memory = 1 << 20})).run({floats({2}, {0, 0})});
  };
  run_stages(10);
  EXPECT_THAT([&] { run_stages(1000); }, throws<Unsupported>("max_memory"));
}

TEST(Folding, LeavesToTheRunWhatCostsFarMoreThanTheWeights) {
  const auto nodes_left = [](const Graph& graph) {
    Budget budget;
    budget.allow_for(0);
    ir::Graph copy = ir::Access::graph_of(graph);
    passes::fold_constants(copy);
    return copy.nodes.size();
  };
  EXPECT_EQ(nodes_left(sum_of_ones(1000)), 0);
  EXPECT_EQ(nodes_left(sum_of_ones(std::int64_t{1} << 34)), 2);

  Graph product;  // of few elements, and 10^9 multiply-adds
  const Value ones = product.add(Broadcast{{1000, 1000}}, {product.constant(floats({}, {1}))});
  product.output("y", product.add(MatMul{}, {ones, ones}));
  EXPECT_EQ(nodes_left(product), 1);

  Session session(through_a_file(sum_of_ones(1 << 24)));
  EXPECT_TRUE(same(session.run({})[0], floats({}, {1 << 24})));
}

Graph chain(int links) {
  Graph graph;
  Value x = graph.input("x", {DType::i32, {2, 2}});
  const Value one = graph.constant(Tensor::of<int>({}, {1}));
  for (int i = 0; i < links; ++i) {
    x = graph.add(Reshape{{2, 2}}, {graph.add(Transpose{}, {graph.add(Binary{}, {x, one})})});
  }
  graph.output("y", x);
  return graph;
}

TEST(MaxNodes, IsNamedAndCanBeRaised) {
  EXPECT_THAT([] { through_a_file(chain(10), {.max_nodes = 29}); },
              throws<Unsupported>("limit of 29 nodes; raise the option max_nodes"));
  EXPECT_NO_THROW(through_a_file(chain(10), {.max_nodes = 30}));
  EXPECT_THROW(Model::load(JUNCO_DEMO_MODEL, {.max_nodes = 0}), BadInput);
}

TEST(Nesting, HasALimit) {
  const auto around = [](const Graph& inner) {
    Graph graph;
    const Value flag = graph.input("flag", {DType::boolean});
    const Subgraph branch(inner);
    graph.output("y", graph.add(If{branch, branch}, {flag, flag}));
    return graph;
  };
  Graph graph;
  graph.output("y", graph.input("flag", {DType::boolean}));
  for (int depth = 0; depth < 64; ++depth) graph = around(graph);
  EXPECT_THAT([&] { around(graph); }, throws<Unsupported>("more than 64 deep"));
}

TEST(LongChain, NeedsNoDeepStack) {
  static constexpr int links = 5000;
  const auto run = [](void*) -> void* {
    const Tensor x({DType::i32, {2, 2}});
    EXPECT_EQ(Session(through_a_file(chain(links))).run({x})[0].values<int>()[3], links);
    return nullptr;
  };
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  ASSERT_EQ(pthread_attr_setstacksize(&attributes, 256 << 10), 0);  // 17 bytes for each node
  pthread_t thread{};
  ASSERT_EQ(pthread_create(&thread, &attributes, run, nullptr), 0);
  pthread_join(thread, nullptr);
  pthread_attr_destroy(&attributes);
}

}  // namespace
}  // namespace junco::test
