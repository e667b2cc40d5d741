#include "armnn/src/queries.hpp"

#include <algorithm>

#include "armnn/BackendHelper.hpp"
#include "armnn/src/backends.hpp"
#include "armnn/src/layers/lstm_parameters.hpp"
#include "armnn/src/lowering.hpp"

namespace armnn {
namespace detail {
namespace {

/// A graph to try a formula in.
struct Trial {
  Term input(const TensorInfo& info) { return add_input(emitter, std::to_string(inputs++), info); }

  junco::Graph graph;
  Emitter emitter{graph};
  std::vector<std::string> warnings;
  int inputs = 0;
};

DataType stand_in(const Rule& rule, std::size_t operand) {
  const char kind = rule.kinds[std::min(operand, rule.kinds.size() - 1)];
  return kind == 'f' ? DataType::Float32 : kind == 'i' ? DataType::Signed32 : DataType::Boolean;
}

bool is_whole(const std::optional<TensorInfo>& info) {
  return info && to_junco(info->GetShape()).is_static();
}

}  // namespace

std::vector<TensorShape> infer_output_shapes(const Layer& layer,
                                             const std::vector<TensorShape>& shapes) {
  if (layer.type == LayerType::Input) return {layer.outputs[0].GetTensorInfo().GetShape()};
  if (layer.outputs.empty()) return {};
  return in_layer(layer, [&] {
    const Rule& rule = rule_for(layer.type);
    Trial trial;
    Call call = {*layer.descriptor, {}, {}, layer.inputs.size(), {}, trial.warnings};
    for (std::size_t i = 0; i < call.slots + layer.held.size(); ++i) {
      const Held* held = i < call.slots ? nullptr : &layer.held[i - call.slots];
      TensorInfo info = held ? held->info : TensorInfo();
      if (i < shapes.size()) info.SetShape(shapes[i]);
      info = TensorInfo(info.GetShape(), stand_in(rule, i), 1, 0, info.IsConstant());
      call.operands.push_back(i < shapes.size() || (held && held->bytes) ? trial.input(info)
                                                                         : Term());
      call.operand_infos.push_back(info);
    }
    // Some shapes follow only from the values of an input, and are then those that were set.
    for (const OutputSlot& slot : layer.outputs) {
      call.outputs.push_back(slot.info);
      if (slot.info && layer.type != LayerType::ArgMinMax)
        call.outputs.back()->SetDataType(DataType::Float32);
      if (layer.type == LayerType::BroadcastTo) call.outputs.back().reset();
    }
    std::vector<TensorShape> results;
    for (const Term& result : rule.formula(call)) {
      results.push_back(
          to_armnn(result.known_shape().is_static() ? result.known_shape() : call.shape()));
    }
    return results;
  });
}

void infer_output_infos(const Layer& layer) {
  const auto has_source = [](const InputSlot& slot) {
    return slot.source && is_whole(slot.source->info);
  };
  if (layer.type == LayerType::Input || !std::ranges::all_of(layer.inputs, has_source)) return;
  if (std::ranges::all_of(layer.outputs, is_whole, &OutputSlot::info)) return;
  in_layer(layer, [&] {
    const Rule& rule = rule_for(layer.type);
    Trial trial;
    std::vector<Term> inputs;
    for (const InputSlot& slot : layer.inputs) {
      const Layer& source = slot.source->owner;
      const bool is_constant = source.type == LayerType::Constant;
      inputs.push_back(is_constant ? add_constant(trial.emitter, source.held[0])
                                   : trial.input(*slot.source->info));
    }
    const Call call = call_of(layer, trial.emitter, inputs, trial.warnings);
    const Results results = rule.formula(call);
    for (const OutputSlot& slot : layer.outputs) {
      slot.info = inferred_info(
          conform(results[slot.index], rule, call, slot.index, {.infers = true}), slot.info);
    }
  });
}

bool holds_older_depthwise(const Layer& layer) {
  return in_layer(layer, [&] {
    Trial trial;
    const Term x = trial.input(layer.inputs[0].source->GetTensorInfo());
    return has_older_weights(call_of(layer, trial.emitter, {x}, trial.warnings));
  });
}

}  // namespace detail

namespace {

/// Whether `body` passes without one of Junco's errors, which is then the reason.
template <class Body>
bool passes(const BackendId& backend, Optional<std::string&> reason, const Body& body) {
  try {
    detail::require(detail::junco_backend(backend).has_value(), "the backend {} is not available",
                    backend.Get());
    body();
    return true;
  } catch (const junco::Error& error) {
    if (reason) reason.value() = error.what();
    return false;
  }
}

template <class Parameters>
std::vector<const TensorInfo*> with_parameters(std::vector<const TensorInfo*> slots,
                                               const Parameters& parameters) {
  const std::vector<const TensorInfo*> held = detail::listed(parameters);
  slots.insert(slots.end(), held.begin(), held.end());
  return slots;
}

}  // namespace

bool LayerSupportHandle::IsBackendRegistered() const {
  return detail::junco_backend(backend_).has_value();
}

bool LayerSupportHandle::holds(Info tensor, Reason reason) const {
  return passes(backend_, reason, [&] { detail::Trial().input(tensor); });
}

bool LayerSupportHandle::supports(LayerType type, const BaseDescriptor& descriptor,
                                  const Infos& operands, const Infos& outputs,
                                  Reason reason) const {
  return passes(backend_, reason, [&] {
    const detail::Rule& rule = detail::rule_for(type);
    detail::Trial trial;
    // An LSTM's own tensors follow three slots, and depthwise weights may then have either layout.
    const std::size_t slots = type == LayerType::DepthwiseConvolution2d ? 1 : 3;
    detail::Call call = {descriptor, {}, {}, slots, {}, trial.warnings};
    for (const TensorInfo* info : operands) {
      const bool is_given = info != nullptr && *info != TensorInfo();
      call.operands.push_back(is_given ? trial.input(*info) : detail::Term());
      call.operand_infos.push_back(is_given ? *info : TensorInfo());
    }
    for (const TensorInfo* info : outputs) {
      detail::require(info != nullptr, "an output's info is null");
      call.outputs.emplace_back(*info);
    }
    detail::require(!outputs.empty(), "there must be an output");
    const detail::Results results = rule.formula(call);
    detail::require(results.size() == outputs.size(), "the layer has {} outputs, not {}",
                    results.size(), outputs.size());
    for (std::size_t i = 0; i < results.size(); ++i)
      conform(results[i], rule, call, i, {.infers = true});
  });
}

bool LayerSupportHandle::IsSplitterSupported(
    Info input, const std::vector<std::reference_wrapper<TensorInfo>>& outputs,
    const ViewsDescriptor& descriptor, Reason reason) const {
  Infos parts;
  for (const TensorInfo& output : outputs) parts.push_back(&output);
  return supports(LayerType::Splitter, descriptor, {&input}, parts, reason);
}

bool LayerSupportHandle::IsLstmSupported(Info input, Info hidden, Info cell, Info scratch,
                                         Info next_hidden, Info next_cell, Info output,
                                         const LstmDescriptor& descriptor,
                                         const LstmInputParamsInfo& parameters,
                                         Reason reason) const {
  return supports(LayerType::Lstm, descriptor,
                  with_parameters({&input, &hidden, &cell}, parameters),
                  {&scratch, &next_hidden, &next_cell, &output}, reason);
}

bool LayerSupportHandle::IsUnidirectionalSequenceLstmSupported(
    Info input, Info hidden, Info cell, Info next_hidden, Info next_cell, Info output,
    const LstmDescriptor& descriptor, const LstmInputParamsInfo& parameters, Reason reason) const {
  return supports(LayerType::UnidirectionalSequenceLstm, descriptor,
                  with_parameters({&input, &hidden, &cell}, parameters),
                  {&next_hidden, &next_cell, &output}, reason);
}

bool LayerSupportHandle::IsQLstmSupported(Info input, Info hidden, Info cell, Info next_hidden,
                                          Info next_cell, Info output,
                                          const QLstmDescriptor& descriptor,
                                          const LstmInputParamsInfo& parameters,
                                          Reason reason) const {
  return supports(LayerType::QLstm, descriptor,
                  with_parameters({&input, &hidden, &cell}, parameters),
                  {&next_hidden, &next_cell, &output}, reason);
}

bool LayerSupportHandle::IsQuantizedLstmSupported(Info input, Info cell, Info hidden,
                                                  Info next_cell, Info output,
                                                  const QuantizedLstmInputParamsInfo& parameters,
                                                  Reason reason) const {
  return supports(LayerType::QuantizedLstm, NullDescriptor(),
                  with_parameters({&input, &cell, &hidden}, parameters), {&next_cell, &output},
                  reason);
}

}  // namespace armnn
