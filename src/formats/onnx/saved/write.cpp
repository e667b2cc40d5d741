#include "formats/onnx/saved/write.hpp"

#include "core/check.hpp"
#include "formats/common.hpp"
#include "formats/onnx/saved/format.hpp"
#include "formats/onnx/saved/write_attributes.hpp"
#include "junco/metadata.hpp"
#include "junco/options.hpp"

// The numbers are those of the fields in onnx.proto.

namespace junco::formats::onnx::saved {
namespace {

class GraphWriter {
 public:
  /// ONNX wants names to be unique across nested graphs, so all share `taken`.
  GraphWriter(const ir::Graph& graph, Writer& message, DataFile* data, std::set<std::string>& taken)
      : graph_(graph), message_(message), data_(data), taken_(taken), names_(graph.values.size()) {}

  /// For a subgraph, `operands` has the constants that its node is given, and null for the others.
  void write(std::string_view name, std::span<const Tensor* const> operands = {}) {
    write_text(message_, 2, name);
    if (!graph_.signature.empty()) {
      write_properties(message_, 16, {{key::signature, graph_.signature}});
    }
    if (graph_.random_state >= 0) {
      write_properties(message_, 16, {{key::random_state, std::to_string(graph_.random_state)}});
    }
    for (const auto* ports : {&graph_.inputs, &graph_.outputs}) {
      for (const ir::Port& port : *ports) name_of(port.value, port.name);
    }
    write_inputs();
    const std::vector<bool> is_input = name_after_inputs(operands);
    for (const ir::Node& node : graph_.nodes) write_node(node);
    for (const ir::Port& output : graph_.outputs) write_port(12, output);
    for (ir::ValueId id = 0; id < std::ssize(names_); ++id) {
      const Tensor* constant = graph_.constant(id);
      if (!constant || names_[id].empty() || is_input[id]) continue;
      write_tensor(message_, 5, names_[id], *constant, data_);
      annotate(id);
    }
  }

 private:
  /// Names a value when it is first met, after `hint` if that is free.
  const std::string& name_of(ir::ValueId id, const std::string& hint) {
    if (names_[id].empty()) names_[id] = unique_name(hint.empty() ? "value" : hint, taken_);
    return names_[id];
  }

  /// A subgraph may hold a constant that it also gets as an input (see `change_subgraphs`). The
  /// file then reads the input, so that branches do not each store the weights. Flags those
  /// constants.
  std::vector<bool> name_after_inputs(std::span<const Tensor* const> operands) {
    std::vector<bool> is_input(names_.size());
    for (std::size_t i = 0; i < operands.size(); ++i) {
      for (ir::ValueId id = 0; operands[i] != nullptr && id < std::ssize(names_); ++id) {
        const Tensor* constant = graph_.constant(id);
        if (!constant || !names_[id].empty() || constant->type() != operands[i]->type() ||
            constant->data() != operands[i]->data())
          continue;
        names_[id] = names_[graph_.inputs[i].value];
        is_input[id] = true;
      }
    }
    return is_input;
  }

  void write_inputs() {
    const std::size_t first_state = graph_.inputs.size() - graph_.state.size();
    for (std::size_t index = 0; index < graph_.inputs.size(); ++index) {
      const ir::Port& input = graph_.inputs[index];
      write_port(11, input);
      annotate(input.value);
      if (index < first_state) continue;
      write_tensor(message_, 5, names_[input.value], graph_.state[index - first_state], data_);
    }
  }

  void write_port(int field, const ir::Port& port) {
    proto::Properties metadata;
    if (port.name != names_[port.value]) metadata.push_back({key::name, port.name});
    if (!port.alias.empty()) metadata.push_back({key::alias, port.alias});
    write_value_info(message_, field, names_[port.value], graph_.type(port.value), metadata,
                     port.axis_names);
  }

  void annotate(ir::ValueId id) {
    const Quantization& quantization = graph_.type(id).quantization;
    if (!quantization) return;
    const std::string axis = std::to_string(quantization.axis().value_or(0));
    const std::string block_size = std::to_string(quantization.block_size());
    proto::Properties layout;
    if (quantization.axis()) layout.push_back({key::axis, axis});
    if (quantization.block_size() > 0) layout.push_back({key::block_size, block_size});

    const std::string scales = unique_name(names_[id] + ".scales", taken_);
    const std::string zero_points = unique_name(names_[id] + ".zero_points", taken_);
    write_tensor(message_, 5, scales, list_of(quantization.scales()), data_, layout);
    write_tensor(message_, 5, zero_points, list_of(quantization.zero_points()), data_);
    Writer annotation(message_, 14);
    write_text(annotation, 1, names_[id]);
    write_properties(annotation, 2, {{key::scales, scales}, {key::zero_points, zero_points}});
  }

  void write_node(const ir::Node& node) {
    const Draft draft = draft_of(node.op);
    const std::string hint(draft.op_type);
    for (const ir::ValueId id : node.outputs) {
      if (graph_.constant(id) || !names_[id].empty()) continue;
      write_value_info(message_, 13, name_of(id, hint), graph_.type(id));
    }

    Writer message(message_, 1);
    for (const ir::ValueId id : node.inputs) {
      write_text(message, 1, id == ir::no_value ? "" : name_of(id, "constant"));
    }
    for (const ir::ValueId id : node.outputs) {
      // The readers of a result that was folded get the constant.
      write_text(message, 2, graph_.constant(id) ? unique_name(hint, taken_) : names_[id]);
    }
    if (!node.name.empty()) write_text(message, 3, node.name);
    write_text(message, 4, draft.op_type);
    std::vector<const Tensor*> operands;
    for (std::size_t i = 1; node.op.as<If>() && i < node.inputs.size(); ++i)
      operands.push_back(graph_.constant(node.inputs[i]));
    write_attributes(message, draft, data_, [&](Writer& into, auto name, const Subgraph& subgraph) {
      GraphWriter(ir::Access::graph_of(subgraph), into, data_, taken_).write(name, operands);
    });
    write_text(message, 7, domain);
  }

  const ir::Graph& graph_;
  Writer& message_;
  DataFile* data_;
  std::set<std::string>& taken_;
  std::vector<std::string> names_;  ///< for each value; empty until it is met
};

/// What the file that the graph came from says of the model, and not of how that file was made.
void write_metadata(Writer& model, const Metadata& metadata) {
  if (!metadata.domain.empty()) write_text(model, 4, metadata.domain);
  if (metadata.version) model.add_int64(5, *metadata.version);
  if (!metadata.description.empty()) write_text(model, 6, metadata.description);
  for (const auto& [key, value] : metadata.properties) write_properties(model, 14, {{key, value}});
}

}  // namespace

std::string model_message(const ir::Graph& graph, DataFile* data) {
  constexpr std::int64_t first_with_metadata = 10;
  std::string bytes;
  Writer model(bytes);
  model.add_int64(1, first_with_metadata);
  write_text(model, 2, "junco");
  write_text(model, 3, version());
  {
    // Before the graph, so that a truncated file is still known for what it is.
    Writer opset(model, 8);
    write_text(opset, 1, domain);
    opset.add_int64(2, format_version);
  }
  if (graph.metadata) write_metadata(model, *graph.metadata);
  {
    Writer message(model, 7);
    std::set<std::string> taken;
    GraphWriter(graph, message, data, taken).write("main");
  }
  return bytes;
}

}  // namespace junco::formats::onnx::saved
