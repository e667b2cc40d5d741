#include "armnn/src/copying.hpp"

#include "armnn/src/program.hpp"

namespace armnn::detail {

Copier::Copier(const Network& source) { target_->parsed = source.parsed; }

Draft Copier::draft_of(const Layer& layer) {
  Draft draft = {layer.type, layer.descriptor, {}, {}, layer.held};
  for (const InputSlot& slot : layer.inputs) draft.sources.push_back(slots_[slot.source]);
  for (const OutputSlot& slot : layer.outputs) draft.outputs.push_back(slot.info);
  return draft;
}

void Copier::add(const Layer& layer, Draft draft) {
  Layer& copy = target_->append(draft.type, std::move(draft.descriptor), layer.name, draft.sources,
                                draft.outputs, std::move(draft.held));
  copy.guid = layer.guid;
  copy.binding = layer.binding;
  for (InputSlot& slot : copy.inputs) {
    if (slot.index < layer.inputs.size()) slot.own_info = layer.inputs[slot.index].own_info;
  }
  for (OutputSlot& slot : copy.outputs) replace(layer.outputs[slot.index], slot);
}

std::unique_ptr<Network> copy_of(const Network& network) {
  Copier copier(network);
  for (const Layer* layer : in_running_order(network)) copier.add(*layer, copier.draft_of(*layer));
  return std::move(copier).finish();
}

}  // namespace armnn::detail
