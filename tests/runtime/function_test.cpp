#include "support/expect.hpp"

namespace junco {
namespace {

using test::same;
using test::throws;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Optional;

Tensor floats(const Shape& shape, List<float> values) { return Tensor::of<float>(shape, values); }
Tensor ints(const Shape& shape, List<int> values) { return Tensor::of<int>(shape, values); }

/// A view of `count` floats of `whole`, from `first` on.
Tensor part_of(const Tensor& whole, int first, int count) {
  return Tensor::view({DType::f32, {count}}, whole.mutable_values<float>().data() + first);
}

/// (x) -> (x + step, the number of elements).
Custom shift_and_count(float step) {
  return {.op_name = "shift_and_count",
          .infer = [](List<TensorType> in, List<Attribute>) -> std::vector<TensorType> {
            if (in[0].dtype != DType::f32) throw BadInput("floats only");
            return {in[0], {DType::i64, {}}};
          },
          .run =
              [](List<Tensor> in, List<Tensor> out, List<Attribute> attributes) {
                for (int i = 0; i < in[0].elements(); ++i) {
                  out[0].mutable_values<float>()[i] =
                      in[0].values<float>()[i] + attributes[0].value.values<float>()[0];
                }
                out[1].mutable_values<std::int64_t>()[0] = in[0].elements();
              },
          .attributes = {{"step", floats({}, {step})}}};
}

class EachBackend : public testing::TestWithParam<std::string> {
 protected:
  static Options options() { return {.backends = {GetParam()}, .strict = true}; }
};

INSTANTIATE_TEST_SUITE_P(Function, EachBackend, testing::ValuesIn(test::usable_backends()));

TEST_P(EachBackend, TheThreeWaysAgree) {
  const Multiply op{.scale = 0.5F};
  const Tensor a = floats({2, 2}, {1, 2, 3, 4});
  const Tensor b = floats({2}, {10, 100});
  const Tensor expected = floats({2, 2}, {5, 100, 15, 200});

  EXPECT_TRUE(same(junco::apply(op, {a, b}, options()), expected));
  EXPECT_TRUE(same(Function(op, {a.type(), b.type()}, options()).run({a, b})[0], expected));
  Graph graph;
  graph.output("y", graph.add(op, {graph.input("a", a.type()), graph.constant(b)}));
  EXPECT_TRUE(same(Session(Model(graph, options())).run({a})[0], expected));
}

TEST_P(EachBackend, CopiesItsConstantsAndSkipsAbsentOperands) {
  const Tensor value = floats({}, {9});
  Function pad(Pad{.pads = {1, 0}}, {TensorType{DType::f32, {1}}, {}, value}, options());
  value.mutable_values<float>()[0] = 0;
  EXPECT_EQ(pad.inputs().size(), 1);
  EXPECT_THAT(pad.run({floats({1}, {2})})[0].values<float>(), ElementsAre(9, 2));
  EXPECT_THAT(
      junco::apply(Pad{.pads = {0, 1}}, {floats({1}, {2}), {}, value}, options()).values<float>(),
      ElementsAre(2, 0));
}

TEST_P(EachBackend, RunsInPlaceOnEitherOperandOrBoth) {
  const TensorType type{DType::f32, {3}};
  Function subtract(Binary{.kind = BinaryKind::subtract}, {type, type}, options());
  const Tensor a = floats({3}, {5, 6, 7});
  const Tensor b = floats({3}, {1, 2, 4});
  subtract.run({a, b}, {a});
  EXPECT_THAT(a.values<float>(), ElementsAre(4, 4, 3));
  subtract.run({a, b}, {b});
  EXPECT_THAT(b.values<float>(), ElementsAre(3, 2, -1));
  Function(Multiply{}, {type, type}, options()).run({b, b}, {b});
  EXPECT_THAT(b.values<float>(), ElementsAre(9, 4, 1));
}

TEST_P(EachBackend, RunsInPlaceWhereTheKernelCannot) {
  const Tensor x = floats({3, 3}, {1, 2, 3, 4, 5, 6, 7, 8, 9});
  Function(Transpose{}, {x.type()}, options()).run({x}, {x});
  EXPECT_THAT(x.values<float>(), ElementsAre(1, 4, 7, 2, 5, 8, 3, 6, 9));
}

TEST_P(EachBackend, AnInputOutlivesTheOutputThatReplacesIt) {
  Graph graph;
  const Value x = graph.input("x", {DType::f32, {2}});
  const Value y = graph.input("y", {DType::f32, {2}});
  graph.output("sum", graph.add(Binary{}, {x, y}));
  graph.output("product", graph.add(Multiply{}, {x, y}));
  const Tensor a = floats({2}, {2, 3});
  const Tensor b = floats({2}, {5, 7});
  Session(Model(graph, options())).run({a, b}, {a, b});
  EXPECT_THAT(a.values<float>(), ElementsAre(7, 10));
  EXPECT_THAT(b.values<float>(), ElementsAre(10, 21));
}

TEST_P(EachBackend, AFailedCallHasWrittenNothing) {
  const Tensor base = floats({3}, {1, 2, 3});
  const Tensor at = ints({2, 1}, {0, 3});
  const Tensor updates = floats({2}, {8, 9});
  Function scatter(ScatterNd{}, {base.type(), at.type(), updates.type()}, options());
  const Tensor other = floats({3}, {4, 5, 6});
  EXPECT_THAT([&] { scatter.run({base, at, updates}, {base}); }, throws<BadInput>("scatter_nd: "));
  EXPECT_THAT([&] { scatter.run({base, at, updates}, {other}); }, throws<BadInput>("3"));
  EXPECT_THAT(base.values<float>(), ElementsAre(1, 2, 3));
  EXPECT_THAT(other.values<float>(), ElementsAre(4, 5, 6));

  scatter.run({base, ints({2, 1}, {0, 2}), updates}, {base});
  EXPECT_THAT(base.values<float>(), ElementsAre(8, 2, 9));
}

TEST_P(EachBackend, TheShapeOfZerosArrivesAtRunTime) {
  const Tensor at = ints({1, 2}, {1, 0});
  const Tensor update = floats({1}, {7});
  Function scatter(ScatterNd{.onto_zeros = true}, {TensorType{DType::i32, {2}}, at, update},
                   options());
  EXPECT_EQ(scatter.outputs()[0].type.shape, Shape({Shape::unknown, Shape::unknown}));
  EXPECT_TRUE(same(scatter.run({ints({2}, {2, 2})})[0], floats({2, 2}, {0, 0, 7, 0})));
  EXPECT_TRUE(same(scatter.run({ints({2}, {3, 1})})[0], floats({3, 1}, {0, 7, 0})));
  EXPECT_THAT(
      [&] {
        scatter.run({ints({2}, {2, 2})}, {Tensor({DType::f32, {4}})});
      },
      throws<BadInput>(R"(scatter_nd: output "result 0": expected float32[?,?], got float32[4])"));
}

TEST_P(EachBackend, SlicesThatAreViewsKeepTheirSourceAlive) {
  Graph graph;
  const Value x = graph.input("x", {DType::f32, {3, 2}});
  const Value doubled = graph.add(Binary{}, {x, x});
  const Value last_two = graph.add(Slice{.begin = {1}, .end = {3}}, {doubled});
  const Value last = graph.add(Slice{.begin = {1}, .end = {2}}, {last_two});
  const Value first_two = graph.add(Slice{.begin = {0}, .end = {2}}, {doubled});
  graph.output("sum", graph.add(Unary{.kind = UnaryKind::square},
                                {graph.add(Binary{}, {last_two, first_two})}));
  graph.output("last", last);
  graph.output("of input", graph.add(Slice{.begin = {2}, .end = {3}}, {x}));
  const auto results = Session(Model(graph, options())).run({floats({3, 2}, {1, 2, 3, 4, 5, 6})});
  EXPECT_THAT(results[0].values<float>(), ElementsAre(64, 144, 256, 400));
  EXPECT_THAT(results[1].values<float>(), ElementsAre(10, 12));
  EXPECT_THAT(results[2].values<float>(), ElementsAre(5, 6));
}

TEST_P(EachBackend, RunsACustomOperator) {
  const Tensor x = floats({2}, {1, 2});
  const auto results = apply_all(shift_and_count(10), {x}, options());
  EXPECT_THAT(results[0].values<float>(), ElementsAre(11, 12));
  EXPECT_THAT(results[1].values<std::int64_t>(), ElementsAre(2));

  Graph graph;
  const Value input = graph.input("x", {DType::f32, {Shape::unknown}});
  graph.output("y", graph.add(Multiply{}, {graph.add_all(shift_and_count(1), {input})[0], input}));
  EXPECT_THAT(Session(Model(graph, options())).run({x})[0].values<float>(), ElementsAre(2, 6));
}

TEST(Function, RefusesACustomOperatorThatBreaksTheRules) {
  const Tensor x = floats({1}, {1});
  Graph graph;
  EXPECT_THAT([&] { graph.add(shift_and_count(1), {graph.constant(x)}); },
              throws<InvalidModel>("add_all"));
  EXPECT_THAT([&] { junco::apply(shift_and_count(1), {x}); }, throws<BadInput>("2 results"));
  EXPECT_THAT(why_invalid(shift_and_count(1), {ints({1}, {1})}),
              Optional(std::string("shift_and_count: floats only")));
  EXPECT_THAT(why_invalid(Custom{.op_name = "empty"}, {x}), Optional(HasSubstr("needs both")));

  Custom vague = shift_and_count(1);
  vague.infer = [](auto, auto) { return std::vector<TensorType>{{DType::f32, {Shape::unknown}}}; };
  EXPECT_THAT(why_invalid(vague, {x}), Optional(HasSubstr("float32[?] for static operands")));
}

TEST(Function, ArgumentErrorsNameTheOperatorAndTheValues) {
  const Tensor whole = floats({5}, {1, 2, 3, 4, 5});
  const Tensor a = part_of(whole, 0, 4);
  Function multiply(Multiply{}, {a.type(), a.type()});
  EXPECT_THAT([&] { multiply.run({a}); }, throws<BadInput>("multiply: expected 2 inputs, got 1"));
  EXPECT_THAT(
      [&] {
        multiply.run({a, ints({4}, {1, 2, 3, 4})});
      },
      throws<BadInput>(R"(multiply: input "operand 1": expected float32[4], got int32[4])"));
  EXPECT_THAT(
      [&] {
        multiply.run({a, a}, {whole});
      },
      throws<BadInput>(R"(multiply: output "result 0": expected float32[4], got float32[5])"));
  EXPECT_THAT(
      [&] {
        multiply.run({a, a}, {part_of(whole, 1, 4)});
      },
      throws<BadInput>("overlaps input 0 in part: it has 16 bytes from offset 4"));
  EXPECT_THAT(whole.values<float>(), ElementsAre(1, 2, 3, 4, 5));
}

TEST(Function, QuestionsGetTheAnswersThatACallWould) {
  const Tensor x({DType::f32, {2, 3}});
  const std::pair<Op, std::vector<Tensor>> invalid[] = {
      {Multiply{}, {x, Tensor({DType::f32, {2}})}},
      {Multiply{}, {x, Tensor({DType::i32, {3}})}},
      {ArgMax{.axis = 2}, {x}},
      {Slice{.begin = {0}, .end = {1}, .strides = {0}}, {x}},
      {Reinterpret{.to = {DType::u8}}, {x}},
      {Softmax{}, {}},
  };
  for (const auto& call : invalid) {
    const Op& op = call.first;
    const std::vector<Operand> operands(call.second.begin(), call.second.end());
    const std::string reason = why_invalid(op, operands).value_or("valid");
    EXPECT_THAT([&] { junco::apply(op, call.second); }, throws<BadInput>(reason));
    EXPECT_THAT([&] { Function(op, operands); }, throws<BadInput>(reason));
    EXPECT_THAT([&] { result_types(op, operands); }, throws<BadInput>(reason));
    EXPECT_EQ(why_unsupported("reference", op, operands), reason);
  }

  const TensorType huge{DType::u8, {1 << 20, Shape::unknown, 1 << 20}};
  EXPECT_EQ(why_invalid(ArgMax{}, {huge}), std::nullopt);
  EXPECT_THAT(result_types(ArgMax{}, {huge}),
              ElementsAre(TensorType{DType::i64, {1 << 20, Shape::unknown}}));
}

TEST(Function, SupportIsWhatStrictAllows) {
  const TensorType doubles{DType::f64, {2, 3}};
  const std::string reason = why_unsupported("cpu", Softmax{}, {doubles}).value_or("supported");
  EXPECT_THAT(reason, HasSubstr("cpu cannot run softmax on float64[2,3]"));
  EXPECT_THAT([&] { Function(Softmax{}, {doubles}, {.strict = true}); },
              throws<Unsupported>(reason));
  EXPECT_EQ(why_unsupported("reference", Softmax{}, {doubles}), std::nullopt);
  EXPECT_EQ(why_unsupported("cpu", Softmax{}, {TensorType{DType::f32, {2, 3}}}), std::nullopt);
  EXPECT_EQ(why_unsupported("cpu", Reshape{.shape = {6}}, {doubles}), std::nullopt);
  EXPECT_THAT(why_unsupported("cpu", NonZero{}, {doubles}), Optional(HasSubstr("cannot run")));
  EXPECT_THAT(why_unsupported("cpu", Softmax{}, {TensorType{DType::f32, {Shape::unknown}}}),
              Optional(HasSubstr("[?] is not known")));
  EXPECT_THAT(why_unsupported("npu", Softmax{}, {doubles}), Optional(HasSubstr("no backend")));
}

}  // namespace
}  // namespace junco
