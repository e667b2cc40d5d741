#include "armnn/src/files/storable.hpp"

#include <algorithm>
#include <map>

#include "armnn/TypesUtils.hpp"
#include "armnn/src/copying.hpp"
#include "armnn/src/files/kinds.hpp"
#include "armnn/src/files/transposed_span.hpp"
#include "armnn/src/held.hpp"
#include "armnn/src/program.hpp"
#include "armnn/src/queries.hpp"

namespace armnn::detail::files {
namespace {

/// Whether its weights may be held, or come on slots.
bool takes_weights(const Layer& layer) {
  return layer.type == LayerType::Convolution2d || layer.type == LayerType::FullyConnected ||
         layer.type == LayerType::DepthwiseConvolution2d;
}

bool is_depthwise(const Layer& layer) { return layer.type == LayerType::DepthwiseConvolution2d; }

bool is_weight_slot(const InputSlot* slot) { return takes_weights(slot->owner) && slot->index > 0; }

/// Whether it is a Constant that the older form moves into the layers which read it.
bool is_only_weights(const Layer& layer) {
  if (layer.type != LayerType::Constant) return false;
  const auto& readers = layer.outputs[0].destinations;
  return !readers.empty() && std::ranges::all_of(readers, is_weight_slot);
}

/// What a Constant layer gives, if its slot describes the bytes that it holds.
std::optional<Held> given_by(const Layer& layer) {
  if (layer.type != LayerType::Constant) return {};
  const Held& held = layer.held[0];
  const TensorInfo info = layer.outputs[0].info.value_or(held.info);
  const bool fits = info.GetDataType() == held.info.GetDataType() &&
                    to_junco(info.GetShape()).elements() == held.info.GetNumElements();
  return fits ? std::optional(Held{info, held.bytes}) : std::nullopt;
}

std::optional<LayerType> older_arithmetic(const Layer& layer) {
  if (layer.type != LayerType::ElementwiseBinary) return {};
  switch (layer.parameters<ElementwiseBinaryDescriptor>().m_Operation) {
#define X(Name, operation) \
  case BinaryOperation::operation: return LayerType::Name;
    JUNCO_ARITHMETIC_LAYERS(X)
#undef X
    default: return {};
  }
}

/// 0 unless the input and the weights, which are [1, H, W, I * M], agree on it.
unsigned int depthwise_channels(const Layer& layer, const TensorInfo& weights) {
  const junco::Shape x = to_junco(layer.inputs[0].GetTensorInfo().GetShape());
  const junco::Shape w = to_junco(weights.GetShape());
  if (x.rank() != 4 || w.rank() != 4 || w[0] != 1) return 0;
  const DataLayout layout = layer.parameters<DepthwiseConvolution2dDescriptor>().m_DataLayout;
  const std::int64_t channels = x[layout == DataLayout::NCHW ? 1 : 3];
  const bool has_axis = !weights.HasMultipleQuantizationScales() ||
                        weights.GetQuantizationDim() == Optional<unsigned int>(3);
  return channels > 0 && w[3] % channels == 0 && has_axis ? static_cast<unsigned int>(channels) : 0;
}

/// For a layer in today's form.
bool has_older_form(const Layer& layer) {
  for (const InputSlot& slot : layer.inputs) {
    if (slot.own_info || (is_weight_slot(&slot) && !given_by(slot.source->owner))) return false;
  }
  for (const OutputSlot& slot : layer.outputs) {
    if (slot.GetTensorInfo().GetDataType() == DataType::Signed64) return false;
  }
  switch (layer.type) {
    case LayerType::Constant:
      return is_only_weights(layer) ||
             (given_by(layer) && !given_by(layer)->info.HasPerAxisQuantization());
    case LayerType::DepthwiseConvolution2d:
      return depthwise_channels(layer, given_by(layer.inputs[1].source->owner)->info) > 0;
    case LayerType::ElementwiseBinary: return older_arithmetic(layer).has_value();
    case LayerType::LogicalBinary:
    case LayerType::Reduce: return false;
    default: return layer.type < LayerType::Cast;  // the later ones were appended to the enum
  }
}

void append_reshape(Network& network, OutputSlot*& slot, const TensorInfo& info) {
  slot = &network
              .append(LayerType::Reshape, std::make_shared<ReshapeDescriptor>(info.GetShape()), "",
                      {slot}, {info})
              .outputs.front();
}

/// Puts the layer's weights on slots.
void release_weights(const Layer& layer, Draft& draft, Network& network) {
  if (is_depthwise(layer) && holds_older_depthwise(layer)) {
    draft.held[0] = to_newer_depthwise(draft.held[0]);
  }
  for (const Held& held : std::exchange(draft.held, {})) {
    if (held.bytes) draft.sources.push_back(&network.append_constant(held));
  }
}

/// The format has no BroadcastTo.
void broadcast_by_tiling(const Layer& layer, Draft& draft, Network& network) {
  TensorInfo input = layer.inputs[0].GetTensorInfo();
  const junco::Shape from = to_junco(input.GetShape());
  const junco::Shape to = to_junco(layer.parameters<BroadcastToDescriptor>().m_BroadcastToShape);
  check(from.is_static() && to.is_static() && from.rank() <= to.rank() && !layer.inputs[0].own_info,
        "{}: it is stored as a Tile, which needs whole shapes, and has {} and {}",
        layer.description(), to_string(from), to_string(to));
  junco::Shape padded;
  TileDescriptor tile;
  for (int axis = from.rank() - to.rank(), i = 0; i < to.rank(); ++axis, ++i) {
    padded.push_back(axis < 0 ? 1 : from[axis]);
    tile.m_Multiples.push_back(padded[i] == 1 ? static_cast<std::uint32_t>(to[i]) : 1);
  }
  input.SetShape(to_armnn(padded));
  if (padded != from) append_reshape(network, draft.sources[0], input);
  draft.type = LayerType::Tile;
  draft.descriptor = std::make_shared<TileDescriptor>(tile);
}

/// The format has no m_OutputShape, but the pads at the far ends can often say the same.
void pad_to_output(const Layer& layer, Draft& draft) {
  auto descriptor = layer.parameters<TransposeConvolution2dDescriptor>();
  const auto& extents = descriptor.m_OutputShape;
  if (!descriptor.m_OutputShapeEnabled || extents.size() != 4) return;
  const Surplus surplus = surplus_of(descriptor, layer.inputs[0].GetTensorInfo().GetShape(),
                                     layer.held[0].info.GetShape(), {4, extents.data()});
  const auto [rows, columns] = surplus;
  if (rows > descriptor.m_PadBottom || columns > descriptor.m_PadRight) {
    check(is_within_strides(surplus, descriptor),
          "{}: the file format has no m_OutputShape, and this one is a stride or more too long",
          layer.description());
    return;
  }
  descriptor.m_PadBottom = static_cast<std::uint32_t>(descriptor.m_PadBottom - rows);
  descriptor.m_PadRight = static_cast<std::uint32_t>(descriptor.m_PadRight - columns);
  draft.descriptor = std::make_shared<TransposeConvolution2dDescriptor>(descriptor);
}

/// Arm NN's reader demands two tensors that its API does not: the bias of a projection, and the
/// peephole of an Lstm's input gate, even where there are no peepholes. Zeros stand for them.
void complete_lstm(const Layer& layer, std::vector<Held>& held) {
  if (layer.type == LayerType::QuantizedLstm) return;
  for (std::size_t place = 0; place < held.size(); ++place) {
    if (!is_in_use(layer.type, *layer.descriptor, place)) held[place] = {};
  }
  const Held& some_bias = held[held_at(LstmGroup::biases, Gate::output)];
  const auto supply = [&](std::size_t place, const Held& with_its_length) {
    if (held[place].bytes || !with_its_length.bytes) return;
    const TensorInfo info({with_its_length.info.GetShape()[0]}, some_bias.info.GetDataType());
    held[place] = {info, junco::Tensor({junco::DType::u8, {info.GetNumBytes()}})};
  };
  supply(held_at(LstmGroup::projection_bias), held[held_at(LstmGroup::projection)]);
  if (layer.type == LayerType::Lstm && !layer.parameters<LstmDescriptor>().m_PeepholeEnabled) {
    supply(held_at(LstmGroup::peepholes, Gate::input),
           held[held_at(LstmGroup::biases, Gate::input)]);
  }
}

std::unique_ptr<Network> in_todays_form(const Network& source) {
  Copier copier(source);
  for (const Layer* layer : in_running_order(source)) {
    if (source.infers_shapes) infer_output_infos(*layer);
    Draft draft = copier.draft_of(*layer);
    if (takes_weights(*layer) && !layer->held.empty()) {
      release_weights(*layer, draft, copier.target());
    }
    if (is_lstm(layer->type)) complete_lstm(*layer, draft.held);
    if (layer->type == LayerType::BroadcastTo) broadcast_by_tiling(*layer, draft, copier.target());
    if (layer->type == LayerType::TransposeConvolution2d) pad_to_output(*layer, draft);
    if (layer->type == LayerType::Constant && !draft.outputs[0]) {
      draft.outputs[0] = layer->held[0].info;
    }
    copier.add(*layer, std::move(draft));
  }
  return std::move(copier).finish();
}

/// Copies a Constant as [1, 1, 1, N], with a Reshape after it.
void copy_flat(const Layer& constant, Copier& copier) {
  const Held whole = given_by(constant).value();
  Held flat = whole;
  flat.info.SetShape({1, 1, 1, whole.info.GetNumElements()});
  OutputSlot* slot = &copier.target().append_constant(flat, constant.name);
  const auto is_reshape = [](const InputSlot* reader) {
    return reader->owner.type == LayerType::Reshape;
  };
  if (!std::ranges::all_of(constant.outputs[0].destinations, is_reshape)) {
    append_reshape(copier.target(), slot, whole.info);
  }
  copier.replace(constant.outputs[0], *slot);
}

std::unique_ptr<Network> in_older_form(const Network& source, bool flattens_constants) {
  Copier copier(source);
  for (const Layer& layer : source.layers) {
    if (is_only_weights(layer)) continue;
    if (layer.type == LayerType::Constant && flattens_constants) {
      copy_flat(layer, copier);
      continue;
    }
    Draft draft = copier.draft_of(layer);
    if (const auto type = older_arithmetic(layer)) {
      draft.type = *type;
      draft.descriptor = std::make_shared<NullDescriptor>();
    }
    if (takes_weights(layer)) {
      for (std::size_t i = 1; i < layer.inputs.size(); ++i) {
        draft.held.push_back(given_by(layer.inputs[i].source->owner).value());
      }
      draft.sources.resize(1);
    }
    if (is_depthwise(layer)) {
      draft.held[0] =
          to_older_depthwise(draft.held[0], depthwise_channels(layer, draft.held[0].info));
    }
    copier.add(layer, std::move(draft));
  }
  return std::move(copier).finish();
}

}  // namespace

Storable storable_form(const Network& network) {
  std::unique_ptr<Network> newer = in_todays_form(network);
  if (!std::ranges::all_of(newer->layers, has_older_form)) return {std::move(newer), true, true};
  const bool has_depthwise = std::ranges::any_of(newer->layers, is_depthwise);
  return {in_older_form(*newer, has_depthwise), !has_depthwise, false};
}

}  // namespace armnn::detail::files
