#include "armnn/src/network.hpp"

#include <algorithm>
#include <atomic>

#include "armnn/Logging.hpp"
#include "armnn/src/queries.hpp"
#include "armnn/src/types.hpp"

namespace armnn {
namespace detail {
namespace {

template <class Thrown = std::out_of_range, class Items>
auto& item_at(Items& items, unsigned int index, const Layer& layer, const char* what) {
  if (index < items.size()) return items[index];
  fail<Thrown>("{}: it has {} {}, so none with index {}", layer.description(), items.size(), what,
               index);
}

}  // namespace

const IOutputSlot* InputSlot::GetConnection() const { return source; }
IOutputSlot* InputSlot::GetConnection() { return source; }
const IConnectableLayer& InputSlot::GetOwningIConnectableLayer() const { return owner; }
IConnectableLayer& InputSlot::GetOwningIConnectableLayer() { return owner; }

const TensorInfo& InputSlot::GetTensorInfo() const {
  if (own_info) return *own_info;
  check<LayerValidationException>(source != nullptr, "{}: input slot {} is not connected",
                                  owner.description(), index);
  return source->GetTensorInfo();
}

bool InputSlot::IsTensorInfoSet() const {
  return own_info || (source && source->IsTensorInfoSet());
}

int OutputSlot::Connect(IInputSlot& destination) {
  auto& slot = static_cast<InputSlot&>(destination);
  if (&slot.owner.network != &owner.network) {
    fail("{} and {} are in different networks", owner.description(), slot.owner.description());
  }
  if (slot.source != nullptr) {
    fail("{}: input slot {} is already connected, to {}", slot.owner.description(), slot.index,
         slot.source->owner.description());
  }
  destinations.push_back(&slot);
  slot.source = this;
  return static_cast<int>(destinations.size()) - 1;
}

void OutputSlot::Disconnect(IInputSlot& destination) {
  auto& slot = static_cast<InputSlot&>(destination);
  if (std::erase(destinations, &slot) > 0) slot.source = nullptr;
}

const IInputSlot* OutputSlot::GetConnection(unsigned int position) const {
  return item_at<InvalidArgumentException>(destinations, position, owner,
                                           "connections from that slot");
}

IInputSlot* OutputSlot::GetConnection(unsigned int position) {
  return item_at<InvalidArgumentException>(destinations, position, owner,
                                           "connections from that slot");
}

const TensorInfo& OutputSlot::GetTensorInfo() const {
  static const TensorInfo unset;
  return info ? *info : unset;
}

bool OutputSlot::IsTensorInfoSet() const {
  if (owner.network.infers_shapes) infer_output_infos(owner);
  return info.has_value();
}

LayerGuid OutputSlot::GetOwningLayerGuid() const { return owner.guid; }
const IConnectableLayer& OutputSlot::GetOwningIConnectableLayer() const { return owner; }
IConnectableLayer& OutputSlot::GetOwningIConnectableLayer() { return owner; }

const IInputSlot& Layer::GetInputSlot(unsigned int index) const {
  return item_at(inputs, index, *this, "input slots");
}
IInputSlot& Layer::GetInputSlot(unsigned int index) {
  return item_at(inputs, index, *this, "input slots");
}
const IOutputSlot& Layer::GetOutputSlot(unsigned int index) const {
  return item_at(outputs, index, *this, "output slots");
}
IOutputSlot& Layer::GetOutputSlot(unsigned int index) {
  return item_at(outputs, index, *this, "output slots");
}

std::vector<TensorShape> Layer::InferOutputShapes(const std::vector<TensorShape>& shapes) const {
  return infer_output_shapes(*this, shapes);
}

std::string Layer::description() const {
  const char* kind = GetLayerTypeAsCString(type);
  return name.empty() ? fmt::format("{} layer", kind) : fmt::format("{} layer \"{}\"", kind, name);
}

Layer& Network::add(LayerType type, std::shared_ptr<const BaseDescriptor> descriptor,
                    const char* name, unsigned int inputs, unsigned int outputs,
                    std::vector<Held> held) {
  check<UnimplementedException>(!parsed, "layers cannot be added to a network that a parser made");
  Layer& layer = layers.emplace_back(*this);
  layer.type = type;
  layer.name = name != nullptr ? name : "";
  layer.guid = new_guid();
  layer.descriptor = std::move(descriptor);
  for (unsigned int i = 0; i < inputs; ++i) layer.inputs.emplace_back(layer, i);
  for (unsigned int i = 0; i < outputs; ++i) layer.outputs.emplace_back(layer, i);
  layer.held = std::move(held);
  return layer;
}

Layer& Network::append(LayerType type, std::shared_ptr<const BaseDescriptor> descriptor,
                       const std::string& name, const std::vector<OutputSlot*>& sources,
                       const std::vector<std::optional<TensorInfo>>& outputs,
                       std::vector<Held> held) {
  Layer& layer = add(type, std::move(descriptor), name.c_str(), sources.size(), outputs.size(),
                     std::move(held));
  for (InputSlot& slot : layer.inputs) sources[slot.index]->Connect(slot);
  for (OutputSlot& slot : layer.outputs) slot.info = outputs[slot.index];
  return layer;
}

OutputSlot& Network::append_constant(const Held& held, const std::string& name) {
  TensorInfo info = held.info;
  info.SetConstant();
  return append(LayerType::Constant, std::make_shared<NullDescriptor>(), name, {}, {info}, {held})
      .outputs[0];
}

LayerGuid new_guid() {
  static std::atomic<LayerGuid> last = 0;
  return ++last;
}

bool is_enabled(const std::vector<BackendOptions>& options, const char* group, const char* name) {
  bool found = false;
  ParseOptions(options, group, [&](const std::string& key, const BackendOptions::Var& value) {
    if (key == name) found = value.AsBool();
  });
  return found;
}

}  // namespace detail

const char* GetLayerTypeAsCString(LayerType type) {
#define X(name) #name,
  return detail::name_of(type, {LIST_OF_LAYER_TYPE});
#undef X
}

INetwork::INetwork(const NetworkOptions& options) : network_(std::make_unique<detail::Network>()) {
  network_->infers_shapes = detail::is_enabled(options, "ShapeInferenceMethod", "InferAndValidate");
  network_->allows_expanded_dims =
      detail::is_enabled(options, "AllowExpandedDims", "AllowExpandedDims");
}

INetwork::~INetwork() = default;
INetwork* INetwork::CreateRaw(const NetworkOptions& options) { return new INetwork(options); }
INetworkPtr INetwork::Create(const NetworkOptions& options) {
  return {CreateRaw(options), &Destroy};
}
void INetwork::Destroy(INetwork* network) { delete network; }

Status INetwork::PrintGraph() {
  for (const detail::Layer& layer : network_->layers) {
    std::string line = layer.description() + ":";
    for (const detail::OutputSlot& slot : layer.outputs) {
      line += " " + to_string(detail::to_junco(slot.GetTensorInfo().GetShape()));
    }
    ARMNN_LOG(info) << line;
  }
  return Status::Success;
}

}  // namespace armnn
