#include "graph/editor.hpp"

#include <algorithm>

#include "junco/error.hpp"
#include "support/tensors.hpp"

namespace junco::test {
namespace {

using ir::ValueId;
using testing::ElementsAre;

class GraphEditor : public testing::Test {
 protected:
  ValueId add(const char* name, ValueId operand) {
    return graph.add_node(Unary{}, {operand}, name);
  }
  ValueId add(const char* name, ValueId a, ValueId b) {
    return graph.add_node(Binary{}, {a, b}, name);
  }
  ValueId constant() { return graph.add_constant(Tensor({DType::f32})); }
  void output(ValueId id) { graph.outputs.push_back({"", id}); }

  std::vector<std::string> names() const {
    std::vector<std::string> all(graph.nodes.size());
    std::ranges::transform(graph.nodes, all.begin(), &ir::Node::name);
    return all;
  }

  ir::Graph graph;
  ValueId x = graph.add_input("x", {DType::f32, {1, 4, 2}});
};

TEST_F(GraphEditor, KnowsProducersAndUsers) {
  const ValueId a = add("a", x);
  const ValueId b = add("b", a, a);
  const ValueId c = add("c", b);
  add("dead", b);
  output(c);
  const ir::Editor editor(graph);
  EXPECT_EQ(editor.producer(x), nullptr);
  EXPECT_EQ(editor.producer(ir::no_value), nullptr);
  EXPECT_EQ(editor.uses(a), 2);
  EXPECT_THAT(editor.users(a), ElementsAre(editor.producer(b)));
  EXPECT_EQ(editor.only_user(a), nullptr);
  EXPECT_EQ(editor.private_producer(a), nullptr);
  EXPECT_EQ(editor.only_user(b), editor.producer(c));
  EXPECT_EQ(editor.private_producer(b)->name, "b");
  EXPECT_TRUE(editor.is_output(c));
  EXPECT_EQ(editor.only_user(c), nullptr);
}

TEST_F(GraphEditor, ErasesWhatLosesItsLastUseAndFreesConstants) {
  const ValueId lost = constant();
  const ValueId a = add("a", x);
  const ValueId c = add("c", add("b", a, lost));
  output(add("d", c, c));
  output(c);
  ir::Editor editor(graph);
  editor.replace_uses(c, a);
  EXPECT_EQ(editor.producer(c), nullptr);
  EXPECT_EQ(editor.uses(a), 3);
  EXPECT_TRUE(editor.is_output(a));
  EXPECT_FALSE(editor.is_output(c));
  editor.finish();
  EXPECT_THAT(names(), ElementsAre("a", "d"));
  EXPECT_EQ(graph.outputs[1].value, a);
  EXPECT_EQ(graph.constant(lost), nullptr);
}

TEST_F(GraphEditor, KeepsANodeWhileAnyResultIsUsed) {
  const ValueId maxima = graph.add_node(Pool{.window = {1}, .with_indices = true}, {x}, "pool");
  output(maxima);
  output(graph.nodes[0].outputs[1]);
  ir::Editor editor(graph);
  editor.replace_uses(maxima, x);
  editor.finish();
  EXPECT_THAT(names(), ElementsAre("pool"));
}

TEST_F(GraphEditor, ErasesANodeWhoseResultIsAConstant) {
  const ValueId a = add("a", x);
  graph.values[a].constant = Tensor(graph.type(a));
  output(a);
  ir::Editor editor(graph);
  EXPECT_EQ(editor.producer(a), nullptr);
  editor.finish();
  EXPECT_THAT(names(), ElementsAre());
  EXPECT_NE(graph.constant(a), nullptr);
}

TEST_F(GraphEditor, PutsInsertedNodesInOrderAndDropsUnusedOnes) {
  const ValueId a = add("a", x);
  const ValueId b = add("b", a);
  output(b);
  ir::Editor editor(graph);
  const ir::Node& last = *editor.producer(b);
  const ValueId first = editor.insert(last, Unary{}, {a}, "first");
  const ValueId third = editor.insert(last, Unary{}, {first}, "third");
  const ir::Node& later = *editor.producer(third);
  editor.set_inputs(later, {editor.insert(later, Unary{}, {first}, "second")});
  editor.insert(last, Unary{}, {editor.insert(last, Unary{}, {a})});
  editor.set_inputs(last, {third});
  EXPECT_EQ(editor.position(later), editor.position(last));
  editor.finish();
  EXPECT_THAT(names(), ElementsAre("a", "first", "second", "third", "b"));
}

TEST_F(GraphEditor, InsertsNothingThatInferenceRefuses) {
  output(add("a", x));
  ir::Editor editor(graph);
  EXPECT_THROW(editor.insert(graph.nodes[0], Reshape{{3}}, {x}), InvalidModel);
  EXPECT_EQ(editor.uses(x), 1);
}

TEST_F(GraphEditor, ReplacesAValueWithOneThatIsMadeFromIt) {
  const ValueId a = add("a", x);
  output(add("b", a));
  ir::Editor editor(graph);
  const ValueId between = editor.insert(graph.nodes[1], Unary{}, {a}, "between");
  editor.replace_uses(a, between);
  editor.replace_uses(between, between);
  EXPECT_EQ(editor.only_user(a), editor.producer(between));
  editor.finish();
  EXPECT_THAT(names(), ElementsAre("a", "between", "b"));
  EXPECT_THAT(graph.nodes[2].inputs, ElementsAre(between));
}

TEST_F(GraphEditor, ReplacesSeveralValuesBeforeItErases) {
  const ValueId a = add("a", x);
  const ValueId b = add("b", a);
  const ValueId c = add("c", x);
  output(b);
  output(c);
  ir::Editor editor(graph);
  const ValueId other = editor.insert(graph.nodes[0], Unary{}, {x}, "other");
  editor.replace_uses({{a, other}, {b, x}, {c, a}});
  editor.finish();
  EXPECT_THAT(names(), ElementsAre("other"));
  EXPECT_EQ(graph.outputs[0].value, x);
  EXPECT_EQ(graph.outputs[1].value, other);
}

TEST_F(GraphEditor, LetsANodeTakeOverTheResultsOfOthers) {
  const ValueId a = add("a", x);
  const ValueId b = add("b", add("inner", x));
  output(add("sum", a, b));
  ir::Editor editor(graph);
  editor.replace(graph.nodes[0], {Unary{}, {x}, {a, b}, "both"});
  EXPECT_EQ(editor.producer(a), editor.producer(b));
  EXPECT_EQ(editor.uses(x), 1);
  editor.finish();
  EXPECT_THAT(names(), ElementsAre("both", "sum"));
}

TEST_F(GraphEditor, AgreesWithACountAfterRandomEdits) {
  for (unsigned seed = 0; seed < 200 && !HasFailure(); ++seed) {
    Random random(seed);
    graph = {};
    x = graph.add_input("x", {DType::f32});
    const auto below = [&](ValueId end) { return static_cast<ValueId>(pick(random, 0, end - 1)); };
    for (ValueId id = 1; id < 20; ++id) add("", id - 1, below(id));
    output(19);
    output(below(20));

    ir::Editor editor(graph);
    editor.for_each_node([&](const ir::Node& node) {
      const ValueId a = node.inputs[0];
      const ValueId b = node.inputs[1];
      switch (pick(random, 0, 4)) {
        case 0: return editor.replace_uses(node.outputs[0], a);
        case 1: return editor.replace(node, Unary{}, {b});
        case 2: return editor.set_inputs(node, {b, editor.insert(node, Binary{}, {a, x})});
        case 3: return editor.replace_uses(node.outputs[0], editor.insert(node, Binary{}, {b, a}));
        default: return;
      }
    });
    std::vector<int> uses(graph.values.size());
    for (ValueId id = 0; id < std::ssize(uses); ++id) uses[id] = editor.uses(id);
    editor.finish();

    std::vector<bool> is_ready(uses.size());
    is_ready[x] = true;
    const auto use = [&](ValueId id) {
      EXPECT_TRUE(is_ready[id]) << seed;
      --uses[id];
    };
    for (const ir::Node& node : graph.nodes) {
      std::ranges::for_each(node.inputs, use);
      EXPECT_GT(uses[node.outputs[0]], 0) << seed;
      is_ready[node.outputs[0]] = true;
    }
    std::ranges::for_each(graph.outputs, use, &ir::Port::value);
    EXPECT_THAT(uses, testing::Each(0)) << seed;
  }
}

}  // namespace
}  // namespace junco::test
