#include "formats/input_shapes.hpp"

#include "core/check.hpp"
#include "core/type.hpp"
#include "graph/propagate.hpp"

namespace junco::formats {
namespace {

/// `shape`, with what it leaves open taken from `other` if that has the same rank.
Shape filled_from(Shape shape, const Shape& other) {
  if (!shape.has_rank()) return other;
  for (int axis = 0; axis < shape.rank() && shape.rank() == other.rank(); ++axis) {
    if (shape[axis] == Shape::unknown) shape[axis] = other[axis];
  }
  return shape;
}

void set_shape(ir::Graph& graph, ir::Port& input, const Shape& shape) {
  TensorType& type = graph.values[input.value].type;
  if (shape.rank() != type.shape.rank()) input.axis_names.clear();
  type.shape = shape;
  with_context([&] { return fmt::format("input \"{}\"", input.name); }, [&] { validate(type); });
  if (!input.default_shape) return;
  input.default_shape = filled_from(shape, *input.default_shape);
  if (!input.default_shape->is_static()) input.default_shape.reset();
}

std::span<ir::Port> user_inputs(ir::Graph& graph) {
  return std::span(graph.inputs).first(graph.inputs.size() - graph.state.size());
}

}  // namespace

const Shape* InputShapes::find(const std::string& signature, const ir::Port& input) {
  if (shapes_.empty()) return nullptr;
  const Shape* shape = nullptr;
  // The last match is the most specific.
  for (const std::string& prefix : {std::string(), signature + "/"}) {
    for (const std::string& name : {input.alias, input.name}) {
      if (name.empty()) continue;
      known_.insert(name);
      const auto found = shapes_.find(prefix + name);
      if (found == shapes_.end()) continue;
      used_.insert(found->first);
      shape = &found->second;
    }
  }
  return shape;
}

void InputShapes::replace_in(ir::Graph& graph) {
  for (ir::Port& input : user_inputs(graph)) {
    if (const Shape* shape = find(graph.signature, input)) set_shape(graph, input, *shape);
  }
}

void InputShapes::narrow_in(ir::Graph& graph) {
  bool is_changed = false;
  for (ir::Port& input : user_inputs(graph)) {
    const Shape* given = find(graph.signature, input);
    const Shape declared = graph.type(input.value).shape;
    if (given == nullptr || *given == declared) continue;
    check(filled_from(*given, declared) == *given && are_compatible(*given, declared),
          "input \"{}\" is {}, and cannot become {}: in a graph that was built or saved, only "
          "open extents may change",
          input.name, declared, *given);
    set_shape(graph, input, *given);
    is_changed = true;
  }
  if (is_changed)
    ir::propagate(graph, std::vector<bool>(graph.values.size()), ir::OldExtents::keep);
}

std::string InputShapes::describe_used() const {
  std::string text;
  for (const std::string& key : used_) {
    text += fmt::format("{}\"{}\" as {}", text.empty() ? "" : ", ", key, shapes_.at(key));
  }
  return text;
}

void InputShapes::check_all_used() const {
  std::string known;
  for (const std::string& name : known_) {
    known += fmt::format("{}\"{}\"", known.empty() ? "" : ", ", name);
  }
  for (const auto& [key, shape] : shapes_) {
    check(used_.contains(key), "input_shapes: there is no input \"{}\"; the model has {}", key,
          known.empty() ? "none" : known);
  }
}

}  // namespace junco::formats
