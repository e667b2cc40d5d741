#include <algorithm>

#include "generate/ports.hpp"
#include "generate/rewrites.hpp"
#include "graph/control.hpp"
#include "graph/editor.hpp"
#include "graph/halves.hpp"
#include "graph/propagate.hpp"
#include "ops/support/elements.hpp"
#include "passes/passes.hpp"

namespace junco::generate {

void fix_input(ir::Graph& graph, std::size_t input, std::int64_t number) {
  ir::Value& value = graph.values[graph.inputs[input].value];
  const Ints ones(std::max(value.type.shape.rank(), 0), 1);
  value.type.shape = Shape(ones);
  value.constant = Tensor(value.type);
  ops::store(Ints{number}, value.constant);
  graph.inputs.erase(graph.inputs.begin() + static_cast<std::ptrdiff_t>(input));
  if (value.type.dtype != DType::boolean) return;

  std::vector<bool> is_condition(graph.values.size());
  for (ir::ValueId id = 0; id < std::ssize(graph.values); ++id) {
    is_condition[id] = graph.type(id).dtype == DType::boolean;
  }
  ir::propagate(graph, is_condition, ir::OldExtents::keep);
  ir::inline_known_branches(graph);
}

void fix_shape(ir::Graph& graph, std::size_t input) {
  Shape& shape = graph.values[graph.inputs[input].value].type.shape;
  for (int axis = 0; axis < shape.rank(); ++axis) {
    if (shape[axis] == Shape::unknown) shape[axis] = 1;
  }
  passes::remove_dead_nodes(graph);
  ir::propagate(graph, ir::find_shape_values(graph), ir::OldExtents::keep);
}

void widen_ports(ir::Graph& graph) {
  const std::vector<int> producers = ir::find_producers(graph);
  std::vector<bool> stays_narrow(graph.values.size());
  for (const ir::Port& output : graph.outputs) {
    const int producer = producers[output.value];
    if (producer < 0 || !graph.nodes[producer].op.as<ExtendCache>()) continue;
    stays_narrow[output.value] = stays_narrow[graph.nodes[producer].inputs[0]] = true;
  }
  const auto is_half = [&](const ir::Port& port) {
    return ir::is_half(graph.type(port.value).dtype) && !stays_narrow[port.value];
  };
  if (std::ranges::none_of(graph.inputs, is_half) && std::ranges::none_of(graph.outputs, is_half)) {
    return;
  }
  for (ir::Port& output : graph.outputs) {
    if (!is_half(output)) continue;
    const int producer = producers[output.value];
    const bool is_rounded = producer >= 0 && graph.nodes[producer].op.as<Cast>() != nullptr;
    const ir::ValueId exact = is_rounded ? graph.nodes[producer].inputs[0] : output.value;
    output.value = graph.type(exact).dtype == DType::f32
                       ? exact
                       : graph.add_node(Cast{DType::f32}, {output.value}, output.name);
  }
  std::vector<ir::Node> casts;
  for (ir::Port& input : graph.inputs) {
    if (!is_half(input)) continue;
    const TensorType narrow = graph.type(input.value);
    const ir::ValueId wide = graph.add_value({DType::f32, narrow.shape});
    casts.push_back({ir::nominal_cast(narrow.dtype), {wide}, {input.value}, input.name});
    input.value = wide;
  }
  graph.nodes.insert(graph.nodes.begin(), casts.begin(), casts.end());
  passes::widen_halves(graph);
}

void count_mask(ir::Graph& graph, std::size_t mask) {
  const ir::ValueId id = graph.inputs[mask].value;
  const Shape shape = graph.type(id).shape;
  if (shape.rank() != 2 || shape[1] != Shape::unknown) return;
  const auto only_counts = [&](const ir::Node* node) {
    const TensorType& result = graph.type(node->outputs[0]);
    if (result.dtype != DType::i64) return false;
    const Reduce* reduce = node->op.as<Reduce>();
    if (reduce == nullptr) return node->op.as<ShapeOf>() != nullptr;
    const Tensor* given = node->inputs.size() > 1 ? graph.constant(node->inputs[1]) : nullptr;
    const Ints axes = given != nullptr ? ops::load<std::int64_t>(*given) : reduce->axes;
    return reduce->kind == ReduceKind::sum && (axes == Ints{1} || axes == Ints{-1});
  };
  ir::Editor editor(graph);
  const std::vector<const ir::Node*> users = editor.users(id);
  if (std::ranges::all_of(users, only_counts)) {
    const ir::ValueId length = graph.add_input(total_length_name, {DType::i64, {1}});
    const ir::ValueId batch = graph.add_constant(Tensor::of<std::int64_t>({1}, {1}));
    for (const ir::Node* node : users) {
      if (const Reduce* reduce = node->op.as<Reduce>()) {
        editor.replace(*node, Reshape{Ints(reduce->keep_axes ? 2 : 1, 1)}, {length});
      } else {
        editor.replace(*node, Concat{}, {batch, length});
      }
    }
  }
  editor.finish();
}

void remove_unused_inputs(ir::Graph& graph) {
  passes::remove_dead_nodes(graph);
  const std::vector<int> uses = ir::count_uses(graph);
  std::erase_if(graph.inputs, [&](const ir::Port& input) { return uses[input.value] == 0; });
}

}  // namespace junco::generate
