#include "formats/onnx/read.hpp"

#include <deque>

#include "formats/common.hpp"
#include "formats/onnx/atan2.hpp"
#include "formats/onnx/file/metadata.hpp"
#include "formats/onnx/file/tensors.hpp"
#include "formats/onnx/scope.hpp"
#include "graph/control.hpp"
#include "passes/passes.hpp"

namespace junco::formats::onnx {
namespace {

void read_inputs(const proto::Graph& source, Scope& scope) {
  ir::Graph& graph = scope.frame().graph;
  std::set<std::string_view> constants;
  for (const proto::Tensor& tensor : source.initializers) constants.insert(tensor.name);
  for (const proto::ValueInfo& input : source.inputs) {
    if (constants.contains(input.name)) continue;
    const auto where = [&] { return fmt::format("input \"{}\"", input.name); };
    scope.reading().blockers.attempt(where, [&] {
      const TensorType type = declared_type(input);
      scope.bind(input.name, graph.add_input(std::string(input.name), type));
      graph.inputs.back().axis_names = axis_names_of(input, type.shape);
    });
  }
}

/// The declared shapes are not held to, since tools that edit a graph often leave them stale.
void read_outputs(const proto::Graph& source, Scope& scope) {
  ir::Graph& graph = scope.frame().graph;
  std::set<std::string> names;
  for (const proto::ValueInfo& output : source.outputs) {
    const auto where = [&] { return fmt::format("output \"{}\"", output.name); };
    scope.reading().blockers.attempt(where, [&] {
      check<Unsupported>(output.other_kind.empty(), "{} is not supported", output.other_kind);
      const ir::ValueId value = scope.find(output.name).tensor();
      const DType computed = graph.type(value).dtype;
      const DType declared = output.elem_type == 0 ? computed : dtype_from(output.elem_type);
      check(declared == computed, "the file declares {}, but the graph gives {}", declared,
            computed);
      graph.outputs.push_back({unique_name(std::string(output.name), names), value});
      graph.outputs.back().axis_names = axis_names_of(output, graph.type(value).shape);
    });
  }
}

void tidy_everywhere(ir::Graph& graph) {
  ir::change_subgraphs(graph, tidy_everywhere);
  restore_atan2(graph);
  passes::remove_dead_nodes(graph);
}

}  // namespace

bool is_likely(std::string_view file) {
  // The tag of `ir_version`. Protobuf's own libraries write the fields in order; others need not.
  if (file.starts_with('\x08')) return true;
  try {
    return proto::parse_model(file).graph.has_value();
  } catch (const InvalidModel&) {
    return false;
  }
}

ir::Graph read(const Source& source) {
  proto::Model model =
      proto::parse_model({static_cast<const char*>(source.file.data()), source.file.bytes()});
  check<InvalidModel>(model.graph.has_value(),
                      "found no ONNX graph: the file is truncated, or is another kind of protobuf, "
                      "such as a TensorFlow SavedModel");
  check<InvalidModel>(!model.graph->outputs.empty(), "the model has no outputs");
  // A name in a large file lies among its tensors, and each look at it would bring some back in.
  std::deque<std::string> names;
  if (source.parts != nullptr) {
    for (proto::Tensor& tensor : model.graph->initializers) {
      tensor.name = names.emplace_back(tensor.name);
    }
  }
  Reading reading(model, source);
  Frame frame;
  Scope scope(reading, frame);
  read_inputs(*model.graph, scope);
  if (source.input_shapes != nullptr) source.input_shapes->replace_in(frame.graph);
  scope.read_nodes();
  read_outputs(*model.graph, scope);
  reading.blockers.check_none();
  frame.finish_draws();
  tidy_everywhere(frame.graph);
  frame.graph.has_qdq_pairs = true;
  frame.graph.metadata = metadata_of(model);
  return std::move(frame.graph);
}

}  // namespace junco::formats::onnx
