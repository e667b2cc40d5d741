#pragma once

#include <algorithm>

#include "graph/ir.hpp"
#include "junco/junco.hpp"

// What the files in tests/data/saved-v1 were made with. Neither may change.

namespace junco::test {

/// Adds its attribute "step" to each element.
inline Custom sample_custom() {
  return {
      .op_name = "sample.Add",
      .infer = [](List<TensorType> operands, List<Attribute>) { return std::vector{operands[0]}; },
      .run =
          [](List<Tensor> operands, List<Tensor> results, List<Attribute> attributes) {
            const float step =
                std::ranges::find(attributes, "step", &Attribute::name)->value.values<float>()[0];
            std::ranges::transform(operands[0].values<float>(),
                                   results[0].mutable_values<float>().begin(),
                                   [&](float x) { return x + step; });
          }};
}

/// Has every kind of input and output, with names that clash, and keeps a running total.
inline Graph sample_of_ports() {
  const Quantization halves(0.5F, 1);
  Graph graph;
  const Value x = graph.input(
      "x", {DType::i8, {Shape::unknown, 2}, Quantization::per_axis(1, {0.5F, 2}, {0, -3})});
  const Value any = graph.input("", {DType::boolean, Shape::unranked()});
  const Value step = graph.input("step", {DType::u8, {}, halves});
  const Value total = graph.state("total", Tensor::of<std::uint8_t>({}, {5}, halves));
  const Value sum = graph.add(Binary{}, {total, step}, "adder");
  graph.update(total, sum);
  graph.output("x", graph.add(Dequantize{}, {x}));
  graph.output("sum", sum);
  graph.output("sum again", sum);
  graph.output("any", any);
  graph.output("constant", graph.constant(Tensor::of<std::int16_t>({2}, {-1, 7}, halves)));
  graph.output("empty", graph.constant(Tensor({DType::f64, {0, 3}})));

  ir::Graph& inner = ir::Access::graph_of(graph);
  inner.signature = "serve";
  inner.inputs[0].alias = "first input";
  inner.outputs[2].alias = "third output";
  return graph;
}

}  // namespace junco::test
