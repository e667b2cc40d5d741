#include "graph/symbolic/trace.hpp"
#include "support/tensors.hpp"

namespace junco::test {
namespace {

constexpr std::int64_t any = Shape::unknown;
using Tensors = std::vector<Tensor>;

Tensor floats(const Shape& shape, List<float> values) { return Tensor::of(shape, values); }
Tensor longs(const Shape& shape, List<std::int64_t> values) { return Tensor::of(shape, values); }

struct Example {
  Tensors inputs;
  Tensors outputs;
};

void expect_same(const Tensors& actual, const Tensors& expected) {
  ASSERT_EQ(actual.size(), expected.size());
  for (std::size_t i = 0; i < actual.size(); ++i) {
    EXPECT_TRUE(same(actual[i], expected[i])) << "output " << i;
  }
}

void expect_run(Session& session, const Example& run) {
  expect_same(session.run(run.inputs), run.outputs);
  Random random(1);
  Tensors given;
  for (const Tensor& output : run.outputs) given.push_back(random_tensor(random, output.type()));
  session.run(run.inputs, given);
  expect_same(given, run.outputs);
}

/// Goes through the runs twice, so that each meets both new plans and those of other runs.
void expect_runs(const Graph& graph, const std::vector<Example>& runs) {
  for (const char* backend : {"cpu", "reference"}) {
    for (const int max_plans : {1, 32}) {
      SCOPED_TRACE(testing::Message() << backend << " with room for " << max_plans);
      Session session(Model(graph, {.backends = {backend}, .max_plans = max_plans}));
      for (std::size_t i = 0; i < 2 * runs.size(); ++i) expect_run(session, runs[i % runs.size()]);
    }
  }
}

TEST(Stages, CarryValuesAcrossAndReturnOutputsOfEach) {
  Graph graph;
  const Value x = graph.input("x", {DType::f32, {any}});
  const Value twice = graph.add(Binary{}, {x, x});
  const Value found = graph.add(NonZero{}, {twice});
  const Value indices = graph.add(Reshape{{-1}}, {graph.add(Cast{DType::f32}, {found})});
  const Value nine = graph.constant(floats({1}, {9}));
  graph.output("twice", twice);
  graph.output("found", found);
  graph.output("joined", graph.add(Concat{}, {indices, twice, x, nine}));
  graph.output("x", x);
  graph.output("nine", nine);

  const auto run = [](const Tensor& in, const Tensor& doubled, const Tensor& at,
                      const Tensor& all) {
    return Example{{in}, {doubled, at, all, in, floats({1}, {9})}};
  };
  expect_runs(graph,
              {run(floats({2}, {0, 3}), floats({2}, {0, 6}), longs({1, 1}, {1}),
                   floats({6}, {1, 0, 6, 0, 3, 9})),
               run(floats({2}, {4, 3}), floats({2}, {8, 6}), longs({2, 1}, {0, 1}),
                   floats({7}, {0, 1, 8, 6, 4, 3, 9})),
               run(floats({1}, {0}), floats({1}, {0}), longs({0, 1}, {}), floats({3}, {0, 0, 9})),
               run(floats({0}, {}), floats({0}, {}), longs({0, 1}, {}), floats({1}, {9}))});
}

TEST(Stages, FollowEachOtherAndStandSideBySide) {
  Graph graph;
  const Value x = graph.input("x", {DType::f32, {3}});
  const Value first = graph.add(NonZero{}, {x});
  const Value second = graph.add(NonZero{}, {first});
  const Value beside = graph.add(NonZero{}, {graph.constant(floats({2}, {0, 1}))});
  graph.output("second", second);
  graph.output("sum", graph.add(Reduce{.axes = {0, 1}}, {graph.add(Concat{}, {first, beside})}));
  expect_runs(graph, {{{floats({3}, {5, 5, 5})}, {longs({2, 2}, {1, 0, 2, 0}), longs({}, {4})}},
                      {{floats({3}, {5, 0, 0})}, {longs({0, 2}, {}), longs({}, {1})}},
                      {{floats({3}, {0, 0, 0})}, {longs({0, 2}, {}), longs({}, {1})}}});
}

TEST(Stages, TakeAShapeFromAnInputOrFromFloats) {
  for (const DType dtype : {DType::i64, DType::i32, DType::f32}) {
    Graph graph;
    const Value x = graph.input("x", {DType::f32, {2}});
    const Value given = graph.input("pads", {dtype, {2}});
    const Value pads = dtype == DType::i64 ? given : graph.add(Cast{DType::i64}, {given});
    graph.output("padded", graph.add(Pad{}, {graph.add(Binary{}, {x, x}), pads}));
    graph.output("pads", pads);

    const auto run = [&](int before, int after, const Tensor& padded) {
      const Tensor list = longs({2}, {before, after});
      const Tensor input = dtype == DType::i64   ? list
                           : dtype == DType::i32 ? Tensor::of<int>({2}, {before, after})
                                                 : floats({2}, {before + 0.5F, after + 0.5F});
      return Example{{floats({2}, {1, 2}), input}, {padded, list}};
    };
    expect_runs(graph, {run(1, 0, floats({3}, {0, 2, 4})), run(0, 1, floats({3}, {2, 4, 0})),
                        run(0, 0, floats({2}, {2, 4}))});
  }
}

TEST(Stages, TakeAShapeFromAnEarlierStagesResult) {
  Graph graph;
  const Value x = graph.input("x", {DType::f32, {any}});
  const Value found = graph.add(NonZero{}, {x});
  graph.output("padded", graph.add(Pad{}, {x, graph.add(ShapeOf{}, {found})}));
  expect_runs(graph, {{{floats({2}, {7, 8})}, {floats({5}, {0, 0, 7, 8, 0})}},
                      {{floats({2}, {7, 0})}, {floats({4}, {0, 7, 0, 0})}}});
}

TEST(Trace, ServesInputsOfAnyRank) {
  Graph graph;
  const Value x = graph.input("x", {DType::f32, Shape::unranked()});
  graph.output("y", graph.add(Transpose{}, {graph.add(Binary{}, {x, x})}));
  graph.output("shape", graph.add(ShapeOf{}, {x}));
  expect_runs(graph, {{{floats({}, {1})}, {floats({}, {2}), longs({0}, {})}},
                      {{floats({1}, {1})}, {floats({1}, {2}), longs({1}, {1})}},
                      {{floats({2, 2}, {1, 2, 3, 4})},
                       {floats({2, 2}, {2, 6, 4, 8}), longs({2}, {2, 2})}}});
}

TEST(Trace, FoldsShapeArithmeticIntoOneStage) {
  ir::Graph graph;
  const ir::ValueId x = graph.add_input("x", {DType::i32, {any, any}});
  const ir::ValueId shape = graph.add_node(ShapeOf{}, {graph.add_node(Binary{}, {x, x})});
  const ir::ValueId count = graph.add_node(Reduce{ReduceKind::max, {0}, true}, {shape});
  const ir::ValueId rest = graph.add_constant(longs({1}, {-1}));
  const ir::ValueId y = graph.add_node(Reshape{}, {x, graph.add_node(Concat{}, {count, rest})});
  graph.outputs = {{"y", y}};

  const Tensors example = {Tensor({DType::i32, {2, 5}})};
  ir::Symbols symbols(example);
  const ir::Inputs inputs = ir::read_inputs(graph, example, symbols, ir::Generality::open);
  EXPECT_TRUE(inputs.read.empty());
  EXPECT_TRUE(ir::trace(graph, inputs, symbols, ir::Folding::all).empty());
  EXPECT_EQ(ir::type_at(graph.values[y], symbols.example()).shape, Shape({5, 2}));
  EXPECT_EQ(graph.nodes.size(), 2);
}

TEST(Trace, ReadsShapeOperandsAndShortListsOfIntegersThatReachOne) {
  ir::Graph graph;
  const ir::ValueId x = graph.add_input("x", {DType::i32, {any}});
  graph.add_node(Reshape{}, {x, graph.add_input("direct", {DType::i64, {any}})});
  for (const TensorType& type :
       {TensorType{DType::i32, {16}}, {DType::i32, {17}}, {DType::f32, {1}}}) {
    const ir::ValueId sum = graph.add_node(Reduce{.axes = {0}}, {graph.add_input("", type)});
    graph.add_node(Reshape{}, {x, graph.add_node(Cast{DType::i64}, {sum})});
  }
  EXPECT_THAT(ir::find_read_inputs(graph), testing::ElementsAre(1, 2));
}

TEST(Stages, RunInPartsOnceThereAreMany) {
  Graph graph;
  const Value x = graph.input("x", {DType::i64, {any}});
  const Value one = graph.constant(longs({}, {1}));
  Value y = x;
  Value total = graph.add(Reduce{.axes = {0}}, {x});
  constexpr int stages = 80;
  for (int i = 0; i < stages; ++i) {
    y = graph.add(Binary{}, {graph.add(Reshape{{-1}}, {graph.add(NonZero{}, {y})}), one});
    total = graph.add(Binary{}, {total, graph.add(Reduce{.axes = {0}}, {y})});
  }
  graph.output("total", total);
  graph.output("x", x);
  // From the second stage on, y is 1, 2, ... for each element that is not zero.
  expect_runs(graph,
              {{{longs({3}, {5, 6, 7})}, {longs({}, {18 + 6 * stages}), longs({3}, {5, 6, 7})}},
               {{longs({3}, {0, 6, 7})}, {longs({}, {15 + 3 * stages}), longs({3}, {0, 6, 7})}}});
}

TEST(Trace, RefusesStoredValuesThatThePortsScalesDoNotFit) {
  Graph graph;
  const Value x = graph.input("x", {DType::i8, {any}, Quantization::per_axis(0, {1, 2})});
  graph.output("y", graph.add(Dequantize{}, {x}));
  Session session{Model(graph)};
  EXPECT_THAT([&] { session.run({Tensor({DType::i8, {5}})}); }, throws<BadInput>("input \"x\": "));
  expect_run(session, {{Tensor::of<std::int8_t>({2}, {3, 3})}, {floats({2}, {3, 6})}});
}

}  // namespace
}  // namespace junco::test
