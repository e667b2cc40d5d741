#include "armnn/src/held.hpp"

#include <numeric>

#include "armnn/TypesUtils.hpp"
#include "armnn/src/types.hpp"
#include "armnnUtils/Transpose.hpp"

namespace armnn::detail {
namespace {

/// The elements are read as `shape` and transposed, and are then `result`, with any list of scales
/// along `scale_axis`.
Held rearranged(const Held& weights, const TensorShape& shape, const PermutationVector& order,
                const TensorShape& result, unsigned int scale_axis) {
  Held moved = {weights.info, junco::Tensor(weights.bytes.type())};
  armnnUtils::Transpose(shape, order, weights.bytes.data(), moved.bytes.mutable_data(),
                        GetDataTypeSize(weights.info.GetDataType()));
  moved.info.SetShape(result);
  moved.info.SetConstant();
  if (moved.info.HasPerAxisQuantization()) moved.info.SetQuantizationDim(scale_axis);
  return moved;
}

/// Some gates of some groups, group by group.
struct Stretch {
  std::vector<LstmGroup> groups;
  std::vector<Gate> gates = {Gate::input};
};

std::vector<std::size_t> places_in(const std::vector<Stretch>& stretches) {
  std::vector<std::size_t> places;
  for (const auto& [groups, gates] : stretches) {
    for (const LstmGroup group : groups) {
      for (const Gate gate : gates) places.push_back(held_at(group, gate));
    }
  }
  return places;
}

/// The order of a strategy's list, or with `is_filed` that of a file.
std::vector<std::size_t> lstm_order(LayerType type, bool is_filed) {
  using enum LstmGroup;
  using enum Gate;
  const std::vector<LstmGroup> basic = {input_weights, hidden_weights, biases};
  const Stretch always = {basic, {forget, cell, output}};
  const Stretch projecting = {{projection, projection_bias}};
  const Stretch peeping = {{peepholes}, {input, forget, output}};
  const Stretch norms = {{norm_scales}, {input, forget, cell, output}};
  if (type == LayerType::QuantizedLstm) return places_in({{basic, norms.gates}});
  if (!is_filed) return places_in({always, {basic}, peeping, projecting, norms});
  if (type == LayerType::QLstm) return places_in({always, {basic}, projecting, peeping, norms});
  return places_in({always,
                    {{input_weights, hidden_weights, peepholes, biases}},
                    projecting,
                    {{peepholes}, {forget, output}},
                    norms});
}

template <class Descriptor>
bool is_enabled_by(const Descriptor& descriptor, std::size_t place) {
  if (place >= held_at(LstmGroup::projection)) return descriptor.m_ProjectionEnabled;
  if (static_cast<Gate>(place % 4) == Gate::input && descriptor.m_CifgEnabled) return false;
  if (place >= held_at(LstmGroup::norm_scales)) return descriptor.m_LayerNormEnabled;
  return place < held_at(LstmGroup::peepholes) || descriptor.m_PeepholeEnabled;
}

ConstTensor view_of(const Held& held) {
  TensorInfo info = held.info;
  info.SetConstant();
  return {info, held.bytes.data()};
}

}  // namespace

Held to_newer_depthwise(const Held& weights) {
  const TensorShape& shape = weights.info.GetShape();
  check(shape.GetNumDimensions() == 4, "depthwise weights must have 4 dimensions, not {}",
        shape.GetNumDimensions());
  return rearranged(weights, shape, {2, 3, 1, 0}, {1, shape[2], shape[3], shape[0] * shape[1]}, 3);
}

Held to_older_depthwise(const Held& weights, unsigned int input_channels) {
  const TensorShape& shape = weights.info.GetShape();
  const unsigned int multiplier = shape[3] / input_channels;
  return rearranged(weights, {shape[1], shape[2], input_channels, multiplier}, {3, 2, 0, 1},
                    {multiplier, input_channels, shape[1], shape[2]}, 0);
}

std::vector<std::size_t> file_order(LayerType lstm) { return lstm_order(lstm, true); }

bool is_lstm(LayerType type) {
  return type == LayerType::Lstm || type == LayerType::QLstm || type == LayerType::QuantizedLstm ||
         type == LayerType::UnidirectionalSequenceLstm;
}

bool is_in_use(LayerType type, const BaseDescriptor& descriptor, std::size_t place) {
  if (!is_lstm(type) || type == LayerType::QuantizedLstm) return true;
  return type == LayerType::QLstm
             ? is_enabled_by(static_cast<const QLstmDescriptor&>(descriptor), place)
             : is_enabled_by(static_cast<const LstmDescriptor&>(descriptor), place);
}

void Layer::ExecuteStrategy(IStrategy& strategy) const {
  std::vector<std::size_t> places(held.size());
  std::iota(places.begin(), places.end(), 0);
  if (is_lstm(type)) places = lstm_order(type, false);
  std::vector<ConstTensor> constants;
  for (const std::size_t place : places) {
    if (held[place].bytes && is_in_use(type, *descriptor, place)) {
      constants.push_back(view_of(held[place]));
    }
  }
  strategy.ExecuteStrategy(this, *descriptor, constants, name.c_str(), binding);
}

}  // namespace armnn::detail
