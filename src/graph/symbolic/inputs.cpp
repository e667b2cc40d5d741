#include "graph/symbolic/inputs.hpp"

#include <algorithm>
#include <unordered_map>

#include "core/check.hpp"
#include "core/dtype.hpp"
#include "core/type.hpp"
#include "graph/propagate.hpp"
#include "ops/dispatch.hpp"

namespace junco::ir {
namespace {

/// A Pad's list is the longest that decides a shape.
constexpr std::int64_t longest_read_list = std::int64_t{2} * Shape::max_rank;

std::vector<bool> find_shape_operands(const Graph& graph) {
  std::vector<bool> is_shape_operand(graph.values.size());
  for (const Node& node : graph.nodes) {
    for (std::size_t i = 0; i < node.inputs.size(); ++i) {
      const ValueId id = node.inputs[i];
      if (id != no_value && ops::is_shape_operand(node.op, i)) is_shape_operand[id] = true;
    }
  }
  return is_shape_operand;
}

class InputReader {
 public:
  InputReader(Graph& graph, Symbols& symbols, Generality generality)
      : graph_(graph), symbols_(symbols), is_exact_(generality == Generality::exact) {}

  std::vector<std::string> read_dims(std::size_t input, const Shape& given, bool must_fix) {
    const Port& port = graph_.inputs[input];
    Value& value = graph_.values[port.value];
    // Stored values bring no scales of their own, and the port's may not fit their shape.
    with_context([&] { return fmt::format("input \"{}\"", port.name); },
                 [&] { validate(with_shape(value.type.encoding(), given)); });
    const Shape declared = value.type.shape;
    if (!declared.has_rank()) symbols_.add(ShapeProgram::ExpectRank{input, given.rank()});
    must_fix |= is_exact_ || value.type.quantization.axis();

    std::vector<std::string> open;
    Dims dims(given.begin(), given.end());
    for (int axis = 0; axis < given.rank(); ++axis) {
      if (declared.has_rank() && declared[axis] != Shape::unknown) continue;
      const std::string name = axis < std::ssize(port.axis_names) ? port.axis_names[axis] : "";
      const Dim dim = symbols_.add(ShapeProgram::ReadDim{input, axis})[0];
      if (must_fix) symbols_.fix(dim);
      if (!name.empty()) symbols_.equal(dim, by_name_.try_emplace(name, dim).first->second);
      dims[axis] = symbols_.as_extent(dim);
      open.push_back(name.empty() ? fmt::format("axis {} = {}", axis, given[axis])
                                  : fmt::format("{} = {}", name, given[axis]));
    }
    set_dims(value, std::move(dims));
    return open;
  }

  void read_elements(std::size_t input) {
    Value& value = graph_.values[graph_.inputs[input].value];
    Symbolic known{dims_of(graph_, graph_.inputs[input].value)};
    for (std::int64_t index = 0; index < value.type.shape.elements(); ++index) {
      known.elements.push_back(symbols_.add(ShapeProgram::ReadElement{input, index})[0]);
      if (is_exact_) symbols_.fix(known.elements.back());
    }
    if (is_exact_ || known.elements.empty()) {
      value.constant = tensor_at(value.type, known.elements, symbols_.example());
    } else {
      value.symbolic = std::make_shared<const Symbolic>(std::move(known));
    }
  }

 private:
  Graph& graph_;
  Symbols& symbols_;
  bool is_exact_;
  std::unordered_map<std::string, Dim> by_name_;
};

}  // namespace

std::vector<std::size_t> find_read_inputs(const Graph& graph) {
  const std::vector<bool> is_shape_operand = find_shape_operands(graph);
  const std::vector<bool> decides_shape = find_shape_values(graph);
  std::vector<std::size_t> read;
  for (std::size_t i = 0; i < graph.inputs.size(); ++i) {
    const ValueId id = graph.inputs[i].value;
    const TensorType& type = graph.type(id);
    // Floats seldom repeat. Left unread, they end a stage, and the next reads what they yield.
    const bool is_short_list = !is_float(type.dtype) && type.shape.is_static() &&
                               type.shape.elements() <= longest_read_list;
    if (is_shape_operand[id] || (decides_shape[id] && is_short_list)) read.push_back(i);
  }
  return read;
}

Inputs read_inputs(Graph& graph, ops::Tensors example, Symbols& symbols, Generality generality) {
  const std::vector<bool> is_shape_operand = find_shape_operands(graph);
  InputReader reader(graph, symbols, generality);
  Inputs inputs;
  for (std::size_t i = 0; i < example.size(); ++i) {
    const bool must_fix = is_shape_operand[graph.inputs[i].value];
    inputs.open_dims.push_back(reader.read_dims(i, example[i].shape(), must_fix));
  }
  inputs.read = find_read_inputs(graph);
  for (const std::size_t i : inputs.read) reader.read_elements(i);
  return inputs;
}

}  // namespace junco::ir
