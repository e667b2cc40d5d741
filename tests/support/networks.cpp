#include "support/networks.hpp"

#include "core/type.hpp"

namespace junco::test {

Graph network(const Encoding& encoding, const Shape& input) {
  Random random(1);
  Graph graph;
  const auto weights = [&](const Shape& shape) {
    const Quantization scale = encoding.quantization ? Quantization(0.002F, 0) : Quantization();
    return graph.constant(random_tensor(random, {encoding.dtype, shape, scale}));
  };
  const Value x = graph.input("x", with_shape(encoding, input));
  const Value conv = graph.add(Conv{.padding = Padding::same, .activation = Activation::relu()},
                               {x, weights({16, 3, 3, 16})});
  const Value depthwise =
      graph.add(Conv{.padding = Padding::same, .groups = 16}, {conv, weights({16, 3, 3, 1})});
  const Value sum = graph.add(Binary{}, {graph.add(Unary{UnaryKind::tanh}, {depthwise}), conv});
  const Value padded = graph.add(Pad{{0, 0, 1, 1, 1, 1, 0, 0}}, {graph.add(Concat{3}, {sum, x})});
  const Value pooled = graph.add(Pool{.window = {3, 3}, .strides = {2, 2}}, {padded});
  const Value resized = graph.add(Resize{.axes = {1, 2}, .sizes = {40, 40}}, {pooled});
  const Value mean = graph.add(Reduce{ReduceKind::mean, {1, 2}}, {resized});
  graph.output("map", graph.add(Softmax{}, {graph.add(Reshape{{-1, 32}}, {resized})}));
  graph.output("scores", graph.add(MatMul{}, {mean, weights({32, 10})}));
  graph.output("x", x);
  return graph;
}

Graph looping_total() {
  const TensorType pair{DType::f32, {2}};
  Graph body;
  body.input("turn", {DType::i64});
  const Value before = body.input("sum", pair);
  body.output("goes on", body.constant(Tensor::of<bool>({}, {true})));
  body.output("next", body.add(Binary{}, {before, body.input("x", pair)}));

  Graph graph;
  const Value turns = graph.input("turns", {DType::i64});
  const Value x = graph.input("x", pair);
  const Value total = graph.state("total", Tensor(pair));
  const Value next = graph.add(Loop{body, 1}, {turns, {}, total, x}, "adder");
  graph.update(total, next);
  graph.output("y", next);
  return graph;
}

testing::AssertionResult all_same(List<Tensor> actual, List<Tensor> expected) {
  if (actual.size() != expected.size()) return testing::AssertionFailure() << "the counts differ";
  for (std::size_t i = 0; i < actual.size(); ++i) {
    if (auto result = same(actual[i], expected[i]); !result) return result << ", in tensor " << i;
  }
  return testing::AssertionSuccess();
}

}  // namespace junco::test
