#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <functional>
#include <vector>

#include <armnn/ArmNN.hpp>

// Runs one layer. This is C++14, and uses only what Arm NN 20.08 has too.

namespace armnn {
namespace test {

using Numbers = std::vector<double>;

/// A tensor with its own memory.
struct Data {
  /// From stored values.
  Data(const TensorInfo& given, const Numbers& stored = {})
      : info(given), bytes(given.GetNumBytes()) {
    with_element_type([&](auto zero) {
      for (std::size_t i = 0; i < stored.size(); ++i) {
        const auto element = static_cast<decltype(zero)>(stored[i]);
        std::memcpy(&bytes.at(i * sizeof(element)), &element, sizeof(element));
      }
    });
  }

  Numbers stored() const {
    Numbers values(info.GetNumElements());
    with_element_type([&](auto element) {
      for (std::size_t i = 0; i < values.size(); ++i) {
        std::memcpy(&element, &bytes[i * sizeof(element)], sizeof(element));
        values[i] = static_cast<double>(element);
      }
    });
    return values;
  }

  operator ConstTensor() const { return {info, static_cast<const void*>(bytes.data())}; }

  /// A 16-bit float counts as its bits.
  template <class Body>
  void with_element_type(const Body& body) const {
    const DataType type = info.GetDataType();
    if (type == DataType::Float32) return body(float());
    if (type == DataType::QAsymmU8 || type == DataType::Boolean) return body(std::uint8_t());
    if (type == DataType::QSymmS16) return body(std::int16_t());
    const unsigned size = GetDataTypeSize(type);
    if (size == 1) return body(std::int8_t());
    if (size == 2) return body(std::uint16_t());
    if (size == 4) return body(std::int32_t());
    return body(std::int64_t());
  }

  TensorInfo info;
  std::vector<std::uint8_t> bytes;
};

inline TensorInfo float_info(const TensorShape& shape) { return {shape, DataType::Float32}; }
inline Data floats(const TensorShape& shape, const Numbers& values) {
  return {float_info(shape), values};
}
inline Data ints(const TensorShape& shape, const Numbers& values) {
  return {{shape, DataType::Signed32}, values};
}

/// Seeded real values from `low` to `high`, on a grid that float32 holds exactly.
inline Data noise(const TensorInfo& info, unsigned int seed, double low = -2, double high = 2) {
  Numbers values(info.GetNumElements());
  const bool is_scaled = info.GetDataType() != DataType::Float32 && info.GetQuantizationScale() > 0;
  for (double& value : values) {
    seed = seed * 1664525 + 1013904223;
    value = low + (high - low) * ((seed >> 16) % 256) / 256;
    if (is_scaled)
      value = std::round(value / info.GetQuantizationScale()) + info.GetQuantizationOffset();
  }
  return {info, values};
}

using AddLayer = std::function<IConnectableLayer*(INetwork&)>;

/// The layer, between inputs and outputs whose binding ids are its slots' indices.
inline INetworkPtr network_around(const AddLayer& add, const std::vector<Data>& inputs,
                                  const std::vector<TensorInfo>& outputs) {
  INetworkPtr network = INetwork::Create();
  IConnectableLayer* layer = add(*network);
  for (unsigned int i = 0; i < inputs.size(); ++i) {
    IOutputSlot& slot = network->AddInputLayer(static_cast<int>(i))->GetOutputSlot(0);
    slot.SetTensorInfo(inputs[i].info);
    slot.Connect(layer->GetInputSlot(i));
  }
  for (unsigned int i = 0; i < outputs.size(); ++i) {
    layer->GetOutputSlot(i).SetTensorInfo(outputs[i]);
    layer->GetOutputSlot(i).Connect(network->AddOutputLayer(static_cast<int>(i))->GetInputSlot(0));
  }
  return network;
}

/// A network in a runtime of its own.
struct Loaded {
  template <class Options = OptimizerOptions>
  Loaded(const INetwork& network, const BackendId& backend, const Options& options = {}) {
    IOptimizedNetworkPtr optimized =
        Optimize(network, {backend}, runtime->GetDeviceSpec(), options);
    if (!optimized || runtime->LoadNetwork(id, std::move(optimized)) != Status::Success) {
      throw InvalidArgumentException("the network does not load");
    }
  }

  std::vector<Data> run(const std::vector<Data>& inputs, int output_count = 1) const {
    InputTensors sources;
    for (const Data& input : inputs) sources.emplace_back(sources.size(), input);
    std::vector<Data> results;
    results.reserve(output_count);
    OutputTensors destinations;
    for (int i = 0; i < output_count; ++i) {
      results.emplace_back(runtime->GetOutputTensorInfo(id, i));
      destinations.emplace_back(i, Tensor(results.back().info, results.back().bytes.data()));
    }
    if (runtime->EnqueueWorkload(id, sources, destinations) != Status::Success)
      throw RuntimeException("the run failed");
    return results;
  }

  IRuntimePtr runtime = IRuntime::Create(IRuntime::CreationOptions());
  NetworkId id = 0;
};

inline std::vector<Data> run_layer(const BackendId& backend, const AddLayer& add,
                                   const std::vector<Data>& inputs,
                                   const std::vector<TensorInfo>& outputs) {
  return Loaded(*network_around(add, inputs, outputs), backend)
      .run(inputs, static_cast<int>(outputs.size()));
}

/// `ADD(Softmax, descriptor)` stands for a call of AddSoftmaxLayer.
#define ADD(Type, ...) \
  [&](armnn::INetwork& growing) { return growing.Add##Type##Layer(__VA_ARGS__); }

}  // namespace test
}  // namespace armnn
