#include "armnn/src/files/layer_reader.hpp"

#include <algorithm>

#include "armnn/TypesUtils.hpp"
#include "armnn/src/files/kinds.hpp"
#include "armnn/src/files/transposed_span.hpp"
#include "armnn/src/held.hpp"

namespace armnn::detail::files {
namespace {

using schema::Kind;

/// Refuses a number of slots that the file does not back, before so many are made.
template <class Descriptor>
const Descriptor& with_backed_slots(const Descriptor& descriptor, const StoredLayer& stored) {
  if constexpr (requires { descriptor.m_NumInputs; }) {
    const std::size_t slots = flatbuffers::VectorLength(stored.base->inputs());
    check<ParseException>(descriptor.m_NumInputs == slots,
                          "m_NumInputs is {}, but it has {} input slots", descriptor.m_NumInputs,
                          slots);
  }
  if constexpr (requires { descriptor.m_NumOutputs; }) {
    check<ParseException>(descriptor.m_NumOutputs == stored.outputs.size(),
                          "m_NumOutputs is {}, but it has {} output slots", descriptor.m_NumOutputs,
                          stored.outputs.size());
  }
  return descriptor;
}

TensorInfo& first_output(StoredLayer& stored) {
  check<ParseException>(!stored.outputs.empty(), "it has no output slot");
  return stored.outputs[0];
}

}  // namespace

// NOLINTNEXTLINE(bugprone-macro-parentheses)
#define JUNCO_DESCRIPTOR(Name) \
  values_.descriptor<Name##Descriptor>(stored.entry->layer_as_##Name()->descriptor())

IConnectableLayer* LayerReader::add(StoredLayer& stored, const TensorInfo* input) {
  const char* name = stored.name.c_str();
  switch (stored.entry->layer_type()) {
#define X(Name) \
  case Kind::Name: return network_.Add##Name##Layer(name);
    JUNCO_BARE_LAYERS(X)
#undef X
#define X(Name, operation) \
  case Kind::Name: return network_.AddElementwiseBinaryLayer(BinaryOperation::operation, name);
    JUNCO_ARITHMETIC_LAYERS(X)
#undef X
#define X(Name)    \
  case Kind::Name: \
    return network_.Add##Name##Layer(with_backed_slots(JUNCO_DESCRIPTOR(Name), stored), name);
    JUNCO_DESCRIBED_LAYERS(X)
#undef X
    case Kind::Input:
      return network_.AddInputLayer(stored.entry->layer_as_Input()->binding()->id(), name);
    case Kind::Output:
      return network_.AddOutputLayer(stored.entry->layer_as_Output()->binding()->id(), name);
    case Kind::Constant: return add_constant(stored);
    default: return add_elaborate(stored, input);
  }
}

IConnectableLayer* LayerReader::add_elaborate(StoredLayer& stored, const TensorInfo* input) {
  const schema::Entry& entry = *stored.entry;
  const char* name = stored.name.c_str();
  switch (entry.layer_type()) {
#define X(Name)                                                                  \
  case Kind::Name:                                                               \
    return with_weights(network_.Add##Name##Layer(JUNCO_DESCRIPTOR(Name), name), \
                        entry.layer_as_##Name()->weights(), entry.layer_as_##Name()->bias());
    X(Convolution2d)
    X(DepthwiseConvolution2d)
    X(FullyConnected)
#undef X
#define X(Name)                                                                      \
  case Kind::Name:                                                                   \
    return with_tensors(network_.Add##Name##Layer(JUNCO_DESCRIPTOR(Name), {}, name), \
                        entry.layer_as_##Name()->tensors());
    X(Lstm)
    X(QLstm)
    X(UnidirectionalSequenceLstm)
#undef X
    case Kind::BatchNormalization: {
      const auto& layer = *entry.layer_as_BatchNormalization();
      return network_.AddBatchNormalizationLayer(JUNCO_DESCRIPTOR(BatchNormalization),
                                                 values_.tensor(layer.mean(), "its mean"),
                                                 values_.tensor(layer.variance(), "its variance"),
                                                 values_.tensor(layer.beta(), "its beta"),
                                                 values_.tensor(layer.gamma(), "its gamma"), name);
    }
    case Kind::DetectionPostProcess:
      return network_.AddDetectionPostProcessLayer(
          JUNCO_DESCRIPTOR(DetectionPostProcess),
          values_.tensor(entry.layer_as_DetectionPostProcess()->anchors(), "its table of anchors"),
          name);
    case Kind::Gather:  // it has had a descriptor since 20.08
      if (entry.layer_as_Gather()->descriptor() == nullptr) return network_.AddGatherLayer(name);
      return network_.AddGatherLayer(JUNCO_DESCRIPTOR(Gather), name);
    case Kind::QuantizedLstm:
      return with_tensors(network_.AddQuantizedLstmLayer({}, name),
                          entry.layer_as_QuantizedLstm()->tensors());
    case Kind::Reshape: return add_reshape(stored, input);
    case Kind::TransposeConvolution2d: return add_transposed(stored, input);
    default: return add_older(stored);
  }
}

/// Arm NN copies the bytes, so the slot's type counts where it is of the same size.
IConnectableLayer* LayerReader::add_constant(StoredLayer& stored) {
  TensorInfo& slot = first_output(stored);
  slot.SetConstant();
  ConstTensor tensor = values_.tensor(stored.entry->layer_as_Constant()->tensor(), "its tensor");
  if (GetDataTypeSize(slot.GetDataType()) == GetDataTypeSize(tensor.GetDataType())) {
    tensor.GetInfo().SetDataType(slot.GetDataType());
  }
  return network_.AddConstantLayer(tensor, stored.name.c_str());
}

/// The layers that Arm NN no longer writes.
IConnectableLayer* LayerReader::add_older(const StoredLayer& stored) {
  const char* name = stored.name.c_str();
  switch (stored.entry->layer_type()) {
    case Kind::Abs: return network_.AddAbsLayer(name);
    case Kind::Equal: return network_.AddEqualLayer(name);
    case Kind::Greater: return network_.AddGreaterLayer(name);
    case Kind::Rsqrt: return network_.AddRsqrtLayer(name);
    case Kind::Merger: return network_.AddMergerLayer(JUNCO_DESCRIPTOR(Merger), name);
    case Kind::ResizeBilinear:
      return network_.AddResizeBilinearLayer(JUNCO_DESCRIPTOR(ResizeBilinear), name);
    default: fail<ParseException>("no such layer can be read");
  }
}

/// Gives an LSTM that was added without tensors those that its descriptor has use for.
IConnectableLayer* LayerReader::with_tensors(IConnectableLayer* added,
                                             const schema::LstmTensors* stored) {
  auto& layer = static_cast<Layer&>(*added);
  const auto& table =
      reinterpret_cast<const flatbuffers::Table&>(required(stored, "the table of its tensors"));
  const std::vector<std::size_t> order = file_order(layer.type);
  for (std::size_t field = 0; field < order.size(); ++field) {
    if (!is_in_use(layer.type, *layer.descriptor, order[field])) continue;
    const auto* found = table.GetPointer<const schema::Tensor*>(place_of(field));
    const bool is_optional = order[field] == held_at(LstmGroup::projection_bias);
    if (found == nullptr && is_optional) continue;
    const ConstTensor tensor = values_.tensor(found, fmt::format("its tensor {}", field).c_str());
    layer.held[order[field]] = hold(&tensor);
  }
  return added;
}

/// The file has no m_OutputShape, so the output slot says whether there was one.
IConnectableLayer* LayerReader::add_transposed(const StoredLayer& stored, const TensorInfo* input) {
  const auto& layer = *stored.entry->layer_as_TransposeConvolution2d();
  auto descriptor = JUNCO_DESCRIPTOR(TransposeConvolution2d);
  const ConstTensor weights = values_.tensor(layer.weights(), "its tensor of weights");
  Optional<ConstTensor> bias;
  if (descriptor.m_BiasEnabled) bias = values_.tensor(layer.bias(), "its bias");
  if (input != nullptr && !stored.outputs.empty()) {
    const TensorShape& output = stored.outputs[0].GetShape();
    const auto surplus = surplus_of(descriptor, input->GetShape(), weights.GetShape(), output);
    descriptor.m_OutputShapeEnabled =
        surplus != Surplus{} && is_within_strides(surplus, descriptor);
    if (descriptor.m_OutputShapeEnabled) {
      descriptor.m_OutputShape = {output[0], output[1], output[2], output[3]};
    }
  }
  return network_.AddTransposeConvolution2dLayer(descriptor, weights, bias, stored.name.c_str());
}

/// One extent may be stored as -1, for whatever keeps the number of elements. As in Arm NN, the
/// descriptor's shape overrules the output slot's.
IConnectableLayer* LayerReader::add_reshape(StoredLayer& stored, const TensorInfo* input) {
  ReshapeDescriptor descriptor = JUNCO_DESCRIPTOR(Reshape);
  TensorShape& target = descriptor.m_TargetShape;
  for (unsigned int i = 0; i < target.GetNumDimensions(); ++i) {
    if (target[i] != static_cast<unsigned int>(-1)) continue;
    check<ParseException>(input != nullptr, "it has no input slot");
    target[i] = 1;
    target[i] = input->GetNumElements() / std::max(target.GetNumElements(), 1U);
  }
  TensorInfo& output = first_output(stored);
  const bool is_scalar = output.GetShape().GetDimensionality() == Dimensionality::Scalar;
  if (target.GetNumDimensions() > 0 && !is_scalar) output.SetShape(target);
  return network_.AddReshapeLayer(descriptor, stored.name.c_str());
}

#undef JUNCO_DESCRIPTOR

IConnectableLayer* LayerReader::with_weights(IConnectableLayer* layer,
                                             const schema::Tensor* weights,
                                             const schema::Tensor* bias) {
  if (weights == nullptr) return layer;
  const bool is_depthwise = layer->GetType() == LayerType::DepthwiseConvolution2d;
  constant(weights, "its tensor of weights", is_depthwise).Connect(layer->GetInputSlot(1));
  if (layer->GetNumInputSlots() > 2) {
    constant(bias, "its bias", false).Connect(layer->GetInputSlot(2));
  }
  return layer;
}

IOutputSlot& LayerReader::constant(const schema::Tensor* stored, const char* what,
                                   bool is_depthwise) {
  IOutputSlot*& slot = constants_[{stored, is_depthwise}];
  if (slot != nullptr) return *slot;
  auto& layer = static_cast<Layer&>(*network_.AddConstantLayer(values_.tensor(stored, what)));
  layer.outputs[0].info = layer.held[0].info;
  slot = &layer.outputs.front();
  return *slot;
}

}  // namespace armnn::detail::files
