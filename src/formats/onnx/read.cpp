#include "formats/onnx/read.hpp"

#include <algorithm>
#include <map>

#include "formats/blockers.hpp"
#include "formats/common.hpp"
#include "formats/onnx/fuse.hpp"
#include "formats/onnx/operation.hpp"
#include "formats/onnx/order.hpp"
#include "formats/onnx/tensors.hpp"

namespace junco::formats::onnx {
namespace {

template <class T>
using ByName = std::map<std::string_view, T>;

/// The version of each domain that the model imports.
ByName<std::int64_t> opsets_of(const proto::Model& model) {
  ByName<std::int64_t> opsets;
  for (const auto& [domain, version] : model.opsets) {
    opsets[domain] = std::max(opsets[domain], version);
  }
  constexpr std::int64_t first_with_imports = 3;
  if (model.ir_version > 0 && model.ir_version < first_with_imports) opsets.emplace("", 1);
  return opsets;
}

void check_attributes(const proto::Node& node) {
  std::set<std::string_view> names;
  for (const proto::Attribute& attribute : node.attributes) {
    check(names.insert(attribute.name).second, "attribute \"{}\" is given twice", attribute.name);
    check(attribute.reference.empty(),
          "attribute \"{}\" refers to a function's, outside any function", attribute.name);
  }
}

/// Converts one graph. It goes on after a node that cannot run, to find the others.
class GraphReader {
 public:
  GraphReader(const proto::Graph& source, ByName<std::int64_t> opsets, const Source& file)
      : source_(source), opsets_(std::move(opsets)), operators_(file.operators), files_(file) {
    for (const proto::Tensor& tensor : source.initializers) initializers_[tensor.name] = &tensor;
    for (const auto* infos : {&source.value_infos, &source.outputs}) {
      for (const proto::ValueInfo& info : *infos) declarations_[info.name] = &info;
    }
  }

  ir::Graph read() && {
    check<InvalidModel>(!source_.outputs.empty(), "the model has no outputs");
    const std::vector<std::size_t> order = running_order(source_);
    for (const proto::ValueInfo& input : source_.inputs) read_input(input);
    for (const std::size_t index : order) read_node(index);
    std::set<std::string> names;
    for (const proto::ValueInfo& output : source_.outputs) read_output(output, names);
    blockers_.check_none();
    return std::move(graph_);
  }

 private:
  ir::ValueId value_named(std::string_view name) {
    if (name.empty()) return ir::no_value;
    if (const auto found = values_.find(name); found != values_.end()) return found->second;
    const auto initializer = initializers_.find(name);
    if (initializer == initializers_.end()) return values_[name] = graph_.add_value(stand_in(name));
    const ir::ValueId value = graph_.add_constant(
        with_context([&] { return fmt::format("tensor \"{}\"", name); },
                     [&] { return read_constant(*initializer->second, files_); }));
    return values_[name] = value;
  }

  /// The likely type of a value that a blocker has left uncomputed.
  TensorType stand_in(std::string_view name) const {
    const auto found = declarations_.find(name);
    const bool is_declared = found != declarations_.end() && found->second->elem_type != 0;
    return is_declared ? declared_type(*found->second) : TensorType{DType::f32, Shape::unranked()};
  }

  void read_input(const proto::ValueInfo& input) {
    if (initializers_.contains(input.name)) return;
    const auto where = [&] { return fmt::format("input \"{}\"", input.name); };
    blockers_.attempt(where, [&] {
      const ir::ValueId value = graph_.add_input(std::string(input.name), declared_type(input));
      values_[input.name] = value;
    });
  }

  /// The declared shape is not held to, since tools that edit a graph often leave it stale.
  void read_output(const proto::ValueInfo& output, std::set<std::string>& names) {
    const auto where = [&] { return fmt::format("output \"{}\"", output.name); };
    blockers_.attempt(where, [&] {
      check<Unsupported>(output.other_kind.empty(), "{} is not supported", output.other_kind);
      const ir::ValueId value = value_named(output.name);
      const DType computed = graph_.type(value).dtype;
      const DType declared = output.elem_type == 0 ? computed : dtype_from(output.elem_type);
      check(declared == computed, "the file declares {}, but the graph gives {}", declared,
            computed);
      graph_.outputs.push_back({unique_name(std::string(output.name), names), value});
    });
  }

  /// Zero if the model does not import the node's domain.
  std::int64_t opset_of(const proto::Node& node) const {
    const auto found = opsets_.find(node.domain);
    return found == opsets_.end() ? 0 : found->second;
  }

  void read_node(std::size_t index) {
    const proto::Node& node = source_.nodes[index];
    const auto where = [&] {
      const std::int64_t opset = opset_of(node);
      return fmt::format("node {} \"{}\" ({}{})", index, name_of(node), full_type(node),
                         opset > 0 ? fmt::format(", opset {}", opset) : "");
    };
    blockers_.attempt(where, [&] {
      const Results results = convert(node);
      for (std::size_t i = 0; i < node.outputs.size(); ++i) {
        if (node.outputs[i].empty()) continue;
        check(i < results.size(), "the node has {} results, but its operator gives {}",
              node.outputs.size(), results.size());
        values_[node.outputs[i]] = results[i];
      }
    });
  }

  Results convert(const proto::Node& node) {
    check(!node.op_type.empty(), "it names no operator");
    check(!node.domain.empty() || opset_of(node) > 0,
          "the file is truncated or damaged: it imports no version of the default domain");
    check_attributes(node);
    if (const Converter* converter = find_converter(node, opset_of(node))) {
      check_form(*converter, node);
      return converter->convert(operation_of(node));
    }

    const Custom* custom = find_operator(operators_, full_type(node));
    if (!custom) custom = find_operator(operators_, node.op_type);
    check<Unsupported>(custom != nullptr, "the operator is not implemented");
    std::vector<Attribute> attributes;
    attributes.reserve(node.attributes.size());
    for (const proto::Attribute& attribute : node.attributes) {
      attributes.push_back({std::string(attribute.name), value_of(attribute, files_)});
    }
    Results results = operation_of(node).add_custom(*custom, std::move(attributes));
    for (ir::ValueId& result : results) {
      result = Emitter{graph_, name_of(node)}.with_quantization(result, {});
    }
    return results;
  }

  Operation operation_of(const proto::Node& node) {
    Operation op{{graph_, name_of(node)}, node, opset_of(node), files_};
    for (const std::string_view name : node.inputs) op.inputs.push_back(value_named(name));
    return op;
  }

  const proto::Graph& source_;
  ByName<std::int64_t> opsets_;
  std::span<const Custom> operators_;
  ExternalData files_;
  ByName<const proto::Tensor*> initializers_;
  ByName<const proto::ValueInfo*> declarations_;
  ByName<ir::ValueId> values_;
  ir::Graph graph_;
  Blockers blockers_;
};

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
  const proto::Model model =
      proto::parse_model({static_cast<const char*>(source.file.data()), source.file.bytes()});
  check<InvalidModel>(model.graph.has_value(),
                      "found no ONNX graph: the file is truncated, or is another kind of protobuf, "
                      "such as a TensorFlow SavedModel");
  ir::Graph graph = GraphReader(*model.graph, opsets_of(model), source).read();
  fuse_quantized_operators(graph);
  return graph;
}

}  // namespace junco::formats::onnx
