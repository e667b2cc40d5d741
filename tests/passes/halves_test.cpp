#include "passes/fixture.hpp"

namespace junco::test {
namespace {

Tensor halves(std::initializer_list<float> values) {
  const Tensor floats = Tensor::of<float>({std::ssize(values)}, values);
  return apply(Cast{DType::f16}, {floats});
}

std::ptrdiff_t count_float32(const ir::Graph& graph) {
  return std::ranges::count(graph.values, DType::f32,
                            [](const ir::Value& value) { return value.type.dtype; });
}

TEST(WidenHalves, HoldsForABuiltGraphOnEveryBackend) {
  Graph graph;
  const Value x = graph.input("x", {DType::f16, {2}});
  const Value square = graph.add(Multiply{.output = Encoding{DType::f16}}, {x, x});
  graph.output("y", graph.add(Unary{UnaryKind::sqrt}, {square}));
  for (const char* backend : {"cpu", "reference"}) {
    Session session(Model(graph, {.backends = {backend}}));
    EXPECT_TRUE(same(session.run({halves({300, -1000})})[0], halves({300, 1000}))) << backend;
  }
}

TEST(WidenHalves, GivesACustomOperatorItsDeclaredTypes) {
  const Custom copy{
      .op_name = "copy",
      .infer = [](List<TensorType> operands, List<Attribute>) { return std::vector{operands[0]}; },
      .run =
          [](List<Tensor> operands, List<Tensor> results, List<Attribute>) {
            std::ranges::copy(operands[0].values<Float16>(),
                              results[0].mutable_values<Float16>().begin());
          }};
  Graph graph;
  const Value x = graph.input("x", {DType::f16, {2}});
  const Value copied = graph.add(copy, {graph.add(Binary{}, {x, x})});
  graph.output("y", graph.add(Binary{}, {copied, x}));
  EXPECT_TRUE(same(Session(Model(graph)).run({halves({1, 2})})[0], halves({3, 6})));
}

TEST(WidenHalves, WidensOnlyTheRowsThatAreLookedUp) {
  Rewriting f;
  const ir::ValueId table = f.constant({DType::f16, {100, 8}});
  const ir::ValueId rows = f.add(Gather{}, {table, f.graph.add_input("i", {DType::i64, {2}})});
  f.graph.outputs.push_back({"y", f.add(Unary{UnaryKind::exp}, {f.add(Binary{}, {rows, rows})})});
  passes::widen_halves(f.graph);
  EXPECT_EQ(f.graph.nodes[0].inputs[0], table);
  EXPECT_EQ(f.graph.type(rows).dtype, DType::f16);
}

TEST(WidenHalves, LeavesACacheThatOnlyGrows) {
  Rewriting f;
  const ir::ValueId past = f.input({DType::f16, {100, 8}});
  const ir::ValueId x = f.input({DType::f16, {1, 8}});
  const ir::ValueId row = f.add(Multiply{}, {f.add(Binary{}, {x, x}), x});
  f.rewrite(passes::widen_halves, {f.add(Concat{}, {past, row})});
  for (const ir::Value& value : f.graph.values) {
    EXPECT_TRUE(value.type.dtype == DType::f16 || value.type.shape[0] == 1);
  }
}

TEST(WidenHalves, LeavesOneOperatorBetweenCopies) {
  Rewriting f;
  f.rewrite(passes::widen_halves, {f.conv(f.input({DType::f16, {1, 4, 3, 3}}), 4, 5)});
  EXPECT_EQ(count_float32(f.graph), 0);
}

TEST(WidenHalves, ChangesNothingTheSecondTime) {
  Rewriting f;
  const ir::ValueId x = f.input({DType::f16, {64}});
  const ir::ValueId rounded = f.add(Cast{DType::f16}, {f.add(Multiply{}, {x, x})});
  const ir::ValueId y = f.add(Unary{UnaryKind::exp}, {f.add(Binary{}, {rounded, x})});
  f.graph.outputs.push_back({"y", y});
  passes::widen_halves(f.graph);
  const std::size_t values = f.graph.values.size();
  f.rewrite(passes::widen_halves, {});
  EXPECT_EQ(f.graph.values.size(), values);
}

}  // namespace
}  // namespace junco::test
