#include <set>

#include "spy.hpp"
#include "support/expect.hpp"

// The spy claims the nodes whose names are capitals.

namespace junco::test {
namespace {

using testing::ElementsAre;
using testing::UnorderedElementsAre;

/// Each value is listed at its index, and is known before it is read.
void expect_well_formed(const junco_plugin_subgraph& subgraph) {
  std::set<const junco_plugin_value*> known(subgraph.inputs,
                                            subgraph.inputs + subgraph.input_count);
  EXPECT_EQ(known.size(), subgraph.input_count);
  for (std::size_t i = 0; i < subgraph.value_count; ++i) {
    EXPECT_EQ(subgraph.values[i]->index, i);
    if (subgraph.values[i]->constant == nullptr) continue;
    EXPECT_TRUE(known.insert(subgraph.values[i]).second);
  }
  std::set<const junco_plugin_value*> results;
  for (const junco_plugin_node* node : std::span(subgraph.nodes, subgraph.node_count)) {
    for (const junco_plugin_value* operand : std::span(node->inputs, node->input_count)) {
      EXPECT_TRUE(operand == nullptr || known.contains(operand) || results.contains(operand));
    }
    results.insert(node->outputs, node->outputs + node->output_count);
  }
  EXPECT_EQ(known.size() + results.size(), subgraph.value_count);
  EXPECT_GT(subgraph.output_count, 0U);
  for (const junco_plugin_value* output : std::span(subgraph.outputs, subgraph.output_count)) {
    EXPECT_EQ(results.erase(output), 1U);
  }
}

class Partition : public SpiedPlugin {
 protected:
  Value add(const char* name, Value a, Value b) { return graph.add(Binary{}, {a, b}, name); }
  Value times(const char* name, Value a, Value b) { return graph.add(Multiply{}, {a, b}, name); }

  /// Compares the results with the reference's, and gives each subgraph as "AB 2>1": its nodes, and
  /// how many inputs and outputs it has.
  std::vector<std::string> subgraphs(const std::vector<std::string>& backends = {"spy"}) {
    std::vector<std::string> seen;
    on_compile = [&](const junco_plugin_subgraph& subgraph, junco_plugin_error*) {
      expect_well_formed(subgraph);
      std::string& text = seen.emplace_back();
      for (std::size_t i = 0; i < subgraph.node_count; ++i) text += subgraph.nodes[i]->name;
      text +=
          " " + std::to_string(subgraph.input_count) + ">" + std::to_string(subgraph.output_count);
      return JUNCO_OK;
    };
    const Tensor input = random_tensor(random, square);
    const auto expected = Session(Model(graph, {.backends = {"reference"}})).run({input});
    const auto results = Session(Model(graph, {.backends = backends})).run({input});
    for (std::size_t i = 0; i < expected.size(); ++i) {
      EXPECT_TRUE(same(results[i], expected[i], 1e-4)) << "output " << i;
    }
    return seen;
  }

  /// Each value is 4 by 4. The example cannot transpose, and a Slice of whole rows is a view.
  Value add_random_node(const std::vector<Value>& values, const std::string& name) {
    const auto any = [&] {
      const auto count = std::ssize(values);
      return values[pick(random, std::max<std::int64_t>(count - 6, 0), count - 1)];
    };
    const Activation bounded = Activation::clamp(-1, 2);
    const Value a = any();
    const Value b = pick(random, 0, 3) > 0 ? any() : graph.constant(random_tensor(random, square));
    switch (pick(random, 0, 6)) {
      case 0: return graph.add(Binary{.activation = bounded}, {a, b}, name);
      case 1: return graph.add(Binary{BinaryKind::subtract}, {a, b}, name);
      case 2: return graph.add(Multiply{.activation = bounded}, {a, b}, name);
      case 3: return graph.add(MatMul{.activation = bounded}, {a, b}, name);
      case 4: return graph.add(Transpose{{1, 0}}, {a}, name);
      case 5: {
        const Value flat = graph.add(Reshape{{16}}, {a}, name);
        const Value clamped = graph.add(Unary{UnaryKind::clamp, -0.5F, 0.75F}, {flat}, name);
        return graph.add(Reshape{{4, 4}}, {clamped}, name);
      }
      default: {
        const Value both = graph.add(Concat{.axis = 0}, {a, b}, name);
        const Value doubled = graph.add(Binary{}, {both, both}, name);
        return graph.add(Slice{{2, 0}, {6, 4}}, {doubled}, name);
      }
    }
  }

  const TensorType square = {DType::f32, {4, 4}};
  Random random{1};
  Graph graph;
  Value x = graph.input("x", square);
};

TEST_F(Partition, JoinsADiamond) {
  const Value a = add("A", x, x);
  const Value b = times("B", a, x);
  graph.output("y", add("D", b, add("C", a, x)));
  EXPECT_THAT(subgraphs(), ElementsAre("ABCD 1>1"));
}

TEST_F(Partition, SplitsWhereAnotherBackendWouldCloseACycle) {
  const Value b = times("B", add("A", x, x), x);
  graph.output("y", add("E", add("D", b, times("c", b, x)), x));
  EXPECT_THAT(subgraphs(), ElementsAre("AB 1>1", "DE 3>1"));
}

TEST_F(Partition, KeepsTwoSubgraphsFromWaitingForEachOther) {
  const Value a = add("A", x, x);
  const Value b = times("B", x, x);
  graph.output("c", add("C", a, times("p", b, x)));
  graph.output("d", add("D", b, times("q", a, x)));
  EXPECT_THAT(subgraphs(), UnorderedElementsAre("B 1>1", "AC 2>2", "D 2>1"));
}

TEST_F(Partition, GivesEachResultThatOthersRead) {
  const Value a = add("A", x, x);
  const Value b = times("B", a, x);
  const Value d = add("D", times("C", b, x), x);
  graph.output("a", a);
  graph.output("a again", a);
  graph.output("flat", graph.add(Reshape{{16}}, {d}, "R"));
  graph.output("e", times("e", b, b));
  EXPECT_THAT(subgraphs(), ElementsAre("ABCD 1>3"));
}

TEST_F(Partition, ShowsConstantsWhenCompiling) {
  const Value weights = graph.constant(random_tensor(random, {DType::f32, {4, 128}}));
  graph.output("y", graph.add(MatMul{}, {add("A", x, x), weights}, "B"));
  graph.output("z", graph.add(MatMul{}, {x, weights}, "packed"));
  EXPECT_THAT(subgraphs(), ElementsAre("AB 1>1"));
}

TEST_F(Partition, OffersAReshapeThatWouldCutASubgraph) {
  const Value weights = graph.constant(random_tensor(random, {DType::f32, {16, 3}}));
  const Value product = graph.add(MatMul{}, {x, x}, "A");
  graph.output("y",
               graph.add(MatMul{}, {graph.add(Reshape{{1, 16}}, {product}, "R"), weights}, "B"));
  EXPECT_THAT(subgraphs(), ElementsAre("ARB 1>1"));
}

TEST_F(Partition, FollowsTheOrderOfTheList) {
  load_plugin(JUNCO_EXAMPLE_PLUGIN);
  graph.output("y", graph.add(Softmax{}, {times("b", add("A", x, x), x)}, "C"));
  const auto placed = [&](const std::vector<std::string>& backends) {
    std::vector<std::string> names;
    Session session(Model(graph, {.backends = backends}));
    for (const auto& step : session.profile({Tensor(square)}, 1).steps)
      names.push_back(step.backend);
    return names;
  };
  EXPECT_THAT(placed({"spy", "example"}), ElementsAre("spy", "example", "cpu"));
  EXPECT_THAT(placed({"example", "spy", "reference"}), ElementsAre("example", "reference"));
  EXPECT_THAT(placed({"cpu", "spy"}), testing::Each("cpu"));
  EXPECT_THAT([&] { Model(graph, {.backends = {"spy"}, .strict = true}); },
              throws<Unsupported>("multiply \"b\": spy cannot run"));
}

TEST_F(Partition, RandomGraphsGiveTheReferencesResults) {
  load_plugin(JUNCO_EXAMPLE_PLUGIN);
  constexpr int graphs = 300;
  for (int seed = 0; seed < graphs && !HasFailure(); ++seed) {
    SCOPED_TRACE(seed);
    random.seed(seed);
    graph = Graph();
    std::vector<Value> values = {graph.input("x", square)};
    const std::int64_t claimed_in_ten = pick(random, {3, 7, 9});
    for (std::int64_t left = pick(random, 1, 20); left > 0; --left) {
      values.push_back(add_random_node(values, pick(random, 1, 10) <= claimed_in_ten ? "A" : "a"));
      if (left == 1 || pick(random, 0, 3) == 0) graph.output(std::to_string(left), values.back());
    }
    subgraphs({"spy", pick(random, {"cpu", "example", "reference"})});
  }
  EXPECT_GT(compiles, graphs);
}

}  // namespace
}  // namespace junco::test
