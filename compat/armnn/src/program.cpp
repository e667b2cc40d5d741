#include "armnn/src/program.hpp"

#include <algorithm>
#include <iostream>
#include <map>
#include <set>

#include "armnn/src/lowering.hpp"

namespace armnn::detail {
namespace {

/// Arm NN gives unsigned probabilities one encoding, whatever the program has set.
void use_whole_range(const OutputSlot& slot, std::vector<std::string>& warnings) {
  constexpr float scale = 1.0F / 256;
  if (!slot.info || slot.info->GetDataType() != DataType::QAsymmU8) return;
  if (slot.info->GetQuantizationScale() == scale && slot.info->GetQuantizationOffset() == 0) return;
  slot.info->SetQuantizationScale(scale);
  slot.info->SetQuantizationOffset(0);
  warnings.emplace_back("its output now has the scale 1/256 and the offset 0");
}

class Lowerer {
 public:
  Lowerer(ShapeRules rules, std::vector<std::string>& warnings)
      : rules_(rules), warnings_(warnings) {}

  void add(const Layer& layer) {
    const Emitter emitter(program_.graph, layer.name);
    Vertex vertex = {layer.guid, GetLayerTypeAsCString(layer.type), layer.name};
    std::vector<Term> inputs;
    for (const InputSlot& slot : layer.inputs) {
      vertex.sources.push_back({places_.at(&slot.source->owner), slot.source->index});
      const Vertex& source = program_.vertices[vertex.sources.back().vertex];
      const auto& [value, type] = source.results[slot.source->index];
      inputs.push_back(emitter.term_of(value, type));
    }
    for (const Term& result : in_layer(layer, [&] { return results_of(layer, emitter, inputs); })) {
      vertex.results.push_back({emitter.value_of(result), result.type()});
    }
    places_[&layer] = program_.vertices.size();
    program_.vertices.push_back(std::move(vertex));
  }

  Program finish() && { return std::move(program_); }

 private:
  /// That of an Input or Output layer, or its binding id if it has none. No two are the same.
  std::string port_name(const Layer& layer) {
    std::string name = layer.name.empty() ? std::to_string(layer.binding) : layer.name;
    while (!port_names_.emplace(layer.type, name).second) name += fmt::format(":{}", layer.binding);
    return name;
  }

  Results results_of(const Layer& layer, const Emitter& emitter, const std::vector<Term>& inputs) {
    if (layer.type == LayerType::Input) {
      require(layer.outputs[0].info.has_value(), "the TensorInfo of its output slot is not set");
      program_.inputs.push_back({layer.binding, layer.name, *layer.outputs[0].info});
      return {add_input(emitter, port_name(layer), *layer.outputs[0].info)};
    }
    std::vector<std::string> remarks;
    if (layer.type == LayerType::Softmax) use_whole_range(layer.outputs[0], remarks);
    Call call = call_of(layer, emitter, inputs, remarks);
    call.is_for_reference = rules_.is_for_reference;
    if (layer.type == LayerType::Output) {
      program_.outputs.push_back({layer.binding, layer.name, call.operand_infos[0]});
      program_.graph.output(port_name(layer), emitter.value_of(call[0]));
      return {};
    }
    const Rule& rule = rule_for(layer.type);
    Results results = rule.formula(call);
    for (const std::string& remark : remarks) {
      warnings_.push_back(layer.description() + ": " + remark);
      // Few programs ask for warnings, and this one says that a layout was guessed.
      if (layer.type == LayerType::DepthwiseConvolution2d)
        std::cerr << "Warning: " << warnings_.back() << '\n';
    }
    for (const OutputSlot& slot : layer.outputs) {
      // Programs are careless with the outputs of an LSTM that they do not use.
      if (slot.destinations.empty() && layer.outputs.size() > 1) continue;
      ShapeRules rules = rules_;
      rules.infers = rules.infers || layer.type == LayerType::Constant;
      results[slot.index] = conform(results[slot.index], rule, call, slot.index, rules);
      const TensorInfo info = inferred_info(results[slot.index], slot.info);
      if (slot.info != info) slot.info = info;  // so that threads may optimize a finished network
    }
    return results;
  }

  ShapeRules rules_;
  std::vector<std::string>& warnings_;
  Program program_;
  std::map<const Layer*, std::size_t> places_;  // among the vertices
  std::set<std::pair<LayerType, std::string>> port_names_;
};

}  // namespace

std::vector<const Layer*> in_running_order(const Network& network) {
  std::map<const Layer*, std::size_t> waiting;  // for how many of its inputs
  std::vector<const Layer*> order;
  for (const Layer& layer : network.layers) {
    for (const InputSlot& slot : layer.inputs) {
      if (slot.source != nullptr) continue;
      fail<LayerValidationException>("{}: input slot {} is not connected", layer.description(),
                                     slot.index);
    }
    waiting[&layer] = layer.inputs.size();
    if (layer.inputs.empty()) order.push_back(&layer);
  }
  for (std::size_t next = 0; next < order.size(); ++next) {
    for (const OutputSlot& slot : order[next]->outputs) {
      for (const InputSlot* reader : slot.destinations) {
        if (--waiting[&reader->owner] == 0) order.push_back(&reader->owner);
      }
    }
  }
  for (const Layer& layer : network.layers) {
    if (waiting[&layer] == 0) continue;
    fail<GraphValidationException>("{} is in a cycle, or reads from one", layer.description());
  }
  const auto is_output = [](const Layer* layer) { return layer->type == LayerType::Output; };
  std::erase_if(order, is_output);
  for (const Layer& layer : network.layers) {
    if (is_output(&layer)) order.push_back(&layer);
  }
  return order;
}

Program lower(const Network& network, ShapeRules rules, std::vector<std::string>& warnings) {
  Lowerer lowerer(rules, warnings);
  for (const Layer* layer : in_running_order(network)) lowerer.add(*layer);
  return std::move(lowerer).finish();
}

Program Parsed::program() const {
  Program program = {graph.clone(), inputs, outputs, {}};
  std::map<junco::Value, Vertex::Source> sources;
  const auto add = [&](std::string kind, std::string name, junco::List<junco::Value> operands,
                       junco::List<junco::Value> results) {
    Vertex vertex = {new_guid(), std::move(kind), std::move(name)};
    for (const junco::Value operand : operands) {
      if (sources.contains(operand)) vertex.sources.push_back(sources[operand]);
    }
    for (const junco::Value result : results) {
      sources[result] = {program.vertices.size(), vertex.results.size()};
      vertex.results.push_back({result, program.graph.type(result)});
    }
    program.vertices.push_back(std::move(vertex));
  };
  const std::vector<junco::Value> first = program.graph.input_values();
  const std::vector<junco::Value> last = program.graph.output_values();
  for (std::size_t i = 0; i < first.size(); ++i) add("Input", inputs[i].name, {}, {first[i]});
  for (const junco::Graph::Node& node : program.graph.nodes()) {
    const std::string text = to_string(node.op);
    add(text.substr(0, text.find('{')), node.name, node.operands, node.results);
  }
  for (std::size_t i = 0; i < last.size(); ++i) add("Output", outputs[i].name, {last[i]}, {});
  return program;
}

}  // namespace armnn::detail
