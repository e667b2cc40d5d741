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

Graph doubling_rows() {
  const TensorType matrix{DType::f32, {Shape::unknown, 8}};
  Graph body;
  const auto number = [&](std::int64_t n) {
    return body.constant(Tensor::of<std::int64_t>({1}, {n}));
  };
  const Value turn = body.add(Reshape{{1}}, {body.input("turn", {DType::i64})});
  const Value next = body.add(Binary{}, {turn, number(1)});
  const Value y = body.input("y", matrix);
  const Value row = body.add(Slice{}, {body.input("x", matrix), turn, next});
  body.output("goes on", body.constant(Tensor::of<bool>({}, {true})));
  body.output("y", body.add(Concat{}, {body.add(Slice{}, {y, number(0), turn}),
                                       body.add(Binary{}, {row, row}),
                                       body.add(Slice{}, {y, next, number(INT64_MAX)})}));
  Graph graph;
  const Value x = graph.input("x", matrix);
  const Value rows = graph.add(Slice{{0}, {1}}, {graph.add(ShapeOf{}, {x})});
  graph.output("y", graph.add(Loop{body, 1}, {rows, {}, x, x}));
  return graph;
}

Graph transformer(int layers) {
  Random random(1);
  Graph graph;
  const auto constant = [&](const Shape& shape) {
    const Tensor tensor = random_tensor(random, {DType::f32, shape});
    for (float& number : tensor.mutable_values<float>()) number /= 16;
    return graph.constant(tensor);
  };
  const auto dense = [&](const Value& x, std::int64_t inputs, std::int64_t outputs) {
    return graph.add(MatMul{}, {x, constant({inputs, outputs}), constant({outputs})});
  };
  Value x = graph.input("x", {DType::f32, {1, Shape::unknown, 32}});
  const Value mask = graph.input("mask", {DType::f32, {1, Shape::unknown}});
  for (int layer = 0; layer < layers; ++layer) {
    const auto heads = [&](const Ints& order) {
      return graph.add(Transpose{order}, {graph.add(Reshape{{1, -1, 4, 8}}, {dense(x, 32, 32)})});
    };
    const Value query = heads({0, 2, 1, 3});
    const Value scores = graph.add(MatMul{}, {query, heads({0, 2, 3, 1})});
    const Value weights = graph.add(Softmax{}, {graph.add(Binary{}, {scores, mask})});
    const Value mixed =
        graph.add(Transpose{{0, 2, 1, 3}}, {graph.add(MatMul{}, {weights, heads({0, 2, 1, 3})})});
    const Value wide = dense(graph.add(Reshape{{1, -1, 32}}, {mixed}), 32, 64);
    const Value sum =
        graph.add(Binary{}, {dense(graph.add(Unary{UnaryKind::gelu}, {wide}), 64, 32), x});
    x = graph.add(Normalize{}, {sum, constant({32}), constant({32})});
  }
  graph.output("y", x);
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
