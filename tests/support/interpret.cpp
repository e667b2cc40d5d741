#include "support/interpret.hpp"

#include "ops/dispatch.hpp"

namespace junco::test {

std::vector<Tensor> interpret(const ir::Graph& graph, const std::vector<Tensor>& inputs) {
  std::vector<Tensor> values;
  values.reserve(graph.values.size());
  for (const ir::Value& value : graph.values) values.push_back(value.constant);
  for (std::size_t i = 0; i < graph.inputs.size(); ++i) {
    values[graph.inputs[i].value] = inputs.at(i);
  }
  for (const ir::Node& node : graph.nodes) {
    std::vector<Tensor> operands;
    operands.reserve(node.inputs.size());
    for (const ir::ValueId id : node.inputs) {
      operands.push_back(id == ir::no_value ? Tensor() : values[id]);
    }
    const std::vector<Tensor> results = ops::evaluate(node.op, operands);
    for (std::size_t i = 0; i < results.size(); ++i) values[node.outputs[i]] = results[i];
  }
  std::vector<Tensor> outputs;
  outputs.reserve(graph.outputs.size());
  for (const ir::Port& output : graph.outputs) outputs.push_back(values[output.value]);
  return outputs;
}

}  // namespace junco::test
