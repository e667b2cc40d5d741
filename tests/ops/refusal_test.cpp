#include "support/expect.hpp"

// What a run that is refused leaves of the caller's tensors.

namespace junco::test {
namespace {

class Refusal : public testing::TestWithParam<std::string> {
 protected:
  static Options options() { return {.backends = {GetParam(), "cpu"}}; }
};

TEST_P(Refusal, OfOneOperatorHasWrittenNothing) {
  const Tensor bad = ints({1, 0, 2, 9});
  const Tensor rows = bad.reinterpret({DType::i64, {4, 1}});
  const std::pair<Op, std::vector<Tensor>> calls[] = {
      {Gather{}, {bad}},
      {GatherNd{}, {rows}},
      {GatherElements{}, {bad}},
      {ScatterNd{}, {rows, floats({4}, {5, 6, 7, 8})}},
      {ScatterElements{.combine = Combine::add}, {bad, floats({4}, {5, 6, 7, 8})}}};
  for (const auto& [op, others] : calls) {
    SCOPED_TRACE(to_string(op));
    const Tensor x = ramp({4});
    std::vector<Tensor> operands = {x};
    std::vector<Operand> types = {x.type()};
    for (const Tensor& other : others) {
      operands.push_back(other);
      types.emplace_back(other.type());
    }
    Function function(op, types, options());
    const Tensor apart = floats({4}, {9, 9, 9, 9});
    EXPECT_THROW(function.run(operands, {apart}), BadInput);
    EXPECT_TRUE(same(apart, floats({4}, {9, 9, 9, 9})));
    EXPECT_THROW(function.run(operands, {x}), BadInput);
    EXPECT_TRUE(same(x, ramp({4})));
  }
}

TEST_P(Refusal, AfterAnEarlierNodeLeavesAnInputThatIsAnOutput) {
  for (const bool has_stages : {false, true}) {
    Graph graph;
    const Value x = graph.input("x", {DType::f32, {4}});
    const Value at = graph.input("at", {DType::i64, {1}});
    const Value factor =
        has_stages ? graph.add(Cast{}, {graph.add(Reshape{{-1}}, {graph.add(NonZero{}, {x})})}) : x;
    const Value y = graph.add(Multiply{}, {x, factor});
    graph.output("y", y);
    graph.output("picked", graph.add(Gather{}, {y, at}));
    Session session{Model(graph, options())};

    const Tensor both = floats({4}, {1, 2, 3, 4});
    const Tensor picked({DType::f32, {1}});
    EXPECT_THROW(session.run({both, ints({4})}, {both, picked}), BadInput);
    EXPECT_TRUE(same(both, floats({4}, {1, 2, 3, 4})));
    session.run({both, ints({3})}, {both, picked});
    EXPECT_TRUE(same(both, has_stages ? floats({4}, {0, 2, 6, 12}) : floats({4}, {1, 4, 9, 16})));
  }
}

TEST_P(Refusal, ByACustomOperatorLeavesAnInputThatIsAnOutput) {
  const Custom fails_halfway{
      .op_name = "FailsHalfway",
      .infer = [](List<TensorType> operands, List<Attribute>) { return std::vector{operands[0]}; },
      .run =
          [](List<Tensor>, List<Tensor> results, List<Attribute>) {
            results[0].mutable_values<float>()[0] = 99;
            throw BadInput("no");
          }};
  const Tensor x = ramp({4});
  EXPECT_THROW(Function(fails_halfway, {x.type()}, options()).run({x}, {x}), BadInput);
  EXPECT_TRUE(same(x, ramp({4})));
}

INSTANTIATE_TEST_SUITE_P(Backends, Refusal, testing::ValuesIn(usable_backends()),
                         [](const auto& test) { return test.param; });

TEST(MaxMemory, CountsTheReferencesWideCopiesWhileTheyLast) {
  const Tensor x({DType::u8, {1 << 16}});
  const Tensor y(x.type());
  const auto adder = [&](std::size_t max_memory) {
    return Function(Binary{}, {x.type(), x.type()},
                    {.backends = {"reference"}, .max_memory = max_memory});
  };
  EXPECT_THAT([&] { adder(16 * x.bytes()).run({x, x}, {y}); }, throws<Unsupported>("max_memory"));
  Function roomy = adder(48 * x.bytes());
  for (int run = 0; run < 3; ++run) EXPECT_NO_THROW(roomy.run({x, x}, {y}));
}

}  // namespace
}  // namespace junco::test
