#include "armnn/src/raise/raise.hpp"

#include <map>
#include <set>

#include "armnn/src/copying.hpp"
#include "armnn/src/program.hpp"
#include "armnn/src/raise/raiser.hpp"

namespace armnn::detail::raise {
namespace {

/// Whether a file declares the same number of elements in another shape.
bool is_rearranged(const TensorInfo& info, const junco::Shape& declared) {
  const junco::Shape found = to_junco(info.GetShape());
  return found.is_static() && found != declared && found.elements() == declared.elements();
}

class GraphRaiser {
 public:
  explicit GraphRaiser(const Parsed& parsed)
      : parsed_(parsed), graph_(parsed.with_detection ? *parsed.with_detection : parsed.graph) {}

  Raised run() && {
    const std::vector<junco::Value> inputs = graph_.input_values();
    const std::vector<junco::Value> outputs = graph_.output_values();
    for (std::size_t i = 0; i < inputs.size(); ++i) add_input(inputs[i], parsed_.inputs[i]);
    for (const junco::Graph::Node& node : graph_.nodes()) add_node(node);
    for (std::size_t i = 0; i < outputs.size(); ++i) add_output(outputs[i], parsed_.outputs[i]);
    return live_part();
  }

 private:
  void add_input(junco::Value value, const Binding& binding) {
    TensorInfo info = binding.info;
    info.SetConstant(false);
    // Many layers want one type on both sides, and all that follow give this one.
    if (info.GetDataType() == DataType::QSymmS8) info.SetDataType(DataType::QAsymmS8);
    Layer& layer = network_.append(LayerType::Input, std::make_shared<NullDescriptor>(),
                                   binding.name, {}, {info});
    layer.binding = binding.id;
    junco::TensorType type = graph_.type(value);
    if (!type.shape.is_static()) type.shape = to_junco(info.GetShape());
    terms_[value] = raiser_.term_of(layer.outputs[0], type);
    if (type.shape.is_static()) return;
    obstacles_[&layer] = fmt::format("input \"{}\" is {}, and needs a whole shape to be stored",
                                     binding.name, to_string(type.shape));
  }

  /// What no input or node gives is a constant, or else state.
  bool is_state(junco::Value value) const {
    return value && !terms_.contains(value) && !graph_.elements(value);
  }

  Term term_for(junco::Value value) {
    if (!value) return {};
    if (is_state(value)) {
      return stand_in({}, {value}, "the model keeps state from run to run, which Arm NN cannot")[0];
    }
    if (!terms_.contains(value)) terms_[value] = Term(raiser_, graph_.elements(value));
    return terms_[value];
  }

  /// Null if it has a type or a shape that Arm NN lacks.
  OutputSlot* slot_if_possible(const Term& x) const {
    try {
      return x ? &raiser_.slot_of(x) : nullptr;
    } catch (const junco::Error&) {
      return nullptr;
    }
  }

  Terms stand_in(const Terms& operands, const std::vector<junco::Value>& results,
                 std::string obstacle) {
    std::vector<OutputSlot*> sources;
    for (const Term& operand : operands) {
      if (OutputSlot* slot = slot_if_possible(operand)) sources.push_back(slot);
    }
    std::vector<std::optional<TensorInfo>> infos;
    infos.reserve(results.size());
    for (const junco::Value result : results) infos.push_back(to_armnn(graph_.type(result)));
    Layer& layer = network_.append(
        LayerType::StandIn, std::make_shared<StandInDescriptor>(sources.size(), results.size()),
        raiser_.name, sources, infos);
    obstacles_[&layer] = std::move(obstacle);
    Terms terms;
    for (OutputSlot& slot : layer.outputs) {
      terms.push_back(raiser_.term_of(slot, graph_.type(results[slot.index])));
    }
    return terms;
  }

  void add_node(const junco::Graph::Node& node) {
    raiser_.name = node.name;
    Terms operands;
    for (const junco::Value operand : node.operands) {
      // Arm NN's parser gives an LSTM zeros for its state too. A missing operand stands for those.
      const bool is_reset = node.op.as<junco::Recurrent>() && is_state(operand);
      operands.push_back(is_reset ? Term() : term_for(operand));
      resets_state_ = resets_state_ || is_reset;
    }
    Terms results;
    const auto give_up = [&](const char* why) {
      results = stand_in(
          operands, node.results,
          fmt::format("node \"{}\", {}, cannot be stored: {}", node.name, to_string(node.op), why));
    };
    try {
      const std::vector<ValueId> ids(operands.begin(), operands.end());
      for (const ValueId id : raiser_.add_all(node.op, ids)) results.emplace_back(raiser_, id);
    } catch (const junco::Error& error) {
      give_up(error.what());
    } catch (const Exception& error) {
      give_up(error.what());
    }
    for (std::size_t i = 0; i < results.size(); ++i) terms_[node.results[i]] = results[i];
  }

  void add_output(junco::Value value, const Binding& binding) {
    raiser_.name = binding.name;
    OutputSlot* source = slot_if_possible(term_for(value));
    const junco::Shape declared = to_junco(binding.info.GetShape());
    if (source != nullptr && is_rearranged(source->GetTensorInfo(), declared)) {
      source = slot_if_possible(term_for(value).reshape(ints_of(declared)));
    }
    if (source == nullptr) {
      source =
          &raiser_.slot_of(stand_in({}, {value},
                                    fmt::format("output \"{}\" is {}, which no layer gives",
                                                binding.name, to_string(graph_.type(value))))[0]);
    }
    // The parser may have learned more of its shape, from a run.
    if (source->owner.type == LayerType::StandIn) source->info = binding.info;
    network_
        .append(LayerType::Output, std::make_shared<NullDescriptor>(), binding.name, {source}, {})
        .binding = binding.id;
  }

  /// Leaves out what no output needs, such as the layers of a rule that gave up halfway.
  Raised live_part() const {
    std::set<const Layer*> live;
    for (auto layer = network_.layers.rbegin(); layer != network_.layers.rend(); ++layer) {
      if (layer->type == LayerType::Input || layer->type == LayerType::Output) live.insert(&*layer);
      if (!live.contains(&*layer)) continue;
      for (const InputSlot& slot : layer->inputs) live.insert(&slot.source->owner);
    }
    Copier copier(network_);
    std::string obstacle;
    for (const Layer& layer : network_.layers) {
      if (!live.contains(&layer)) continue;
      copier.add(layer, copier.draft_of(layer));
      if (obstacle.empty() && obstacles_.contains(&layer)) obstacle = obstacles_.at(&layer);
    }
    return {std::move(copier).finish(), obstacle, resets_state_};
  }

  const Parsed& parsed_;
  const junco::Graph& graph_;
  Network network_;
  Raiser raiser_{network_};
  std::map<junco::Value, Term> terms_;
  std::map<const Layer*, std::string> obstacles_;
  bool resets_state_ = false;
};

}  // namespace

Raised raise(const Parsed& parsed) { return GraphRaiser(parsed).run(); }

}  // namespace armnn::detail::raise
