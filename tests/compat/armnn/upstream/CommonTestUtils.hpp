#pragma once

#include <cmath>
#include <map>
#include <vector>

#include <armnn/ArmNN.hpp>
#include <armnnUtils/QuantizeHelper.hpp>
#include <doctest/doctest.h>

#include "ResolveType.hpp"

// What Arm NN's end-to-end test headers expect to be declared.

inline void Connect(armnn::IConnectableLayer* from, armnn::IConnectableLayer* to,
                    const armnn::TensorInfo& info, unsigned int from_slot = 0,
                    unsigned int to_slot = 0) {
  from->GetOutputSlot(from_slot).Connect(to->GetInputSlot(to_slot));
  from->GetOutputSlot(from_slot).SetTensorInfo(info);
}

template <armnn::DataType InputType, armnn::DataType OutputType>
void EndToEndLayerTestImpl(
    armnn::INetworkPtr network,
    const std::map<int, std::vector<armnn::ResolveType<InputType>>>& inputs,
    const std::map<int, std::vector<armnn::ResolveType<OutputType>>>& expected,
    const std::vector<armnn::BackendId>& backends, float tolerance = 1e-6F) {
  using Element = armnn::ResolveType<OutputType>;
  const armnn::IRuntimePtr runtime = armnn::IRuntime::Create({});
  armnn::NetworkId id = 0;
  REQUIRE(runtime->LoadNetwork(id, armnn::Optimize(*network, backends, runtime->GetDeviceSpec())) ==
          armnn::Status::Success);

  armnn::InputTensors sources;
  for (const auto& input : inputs) {
    sources.emplace_back(
        input.first,
        armnn::ConstTensor(runtime->GetInputTensorInfo(id, input.first), input.second));
    CHECK(sources.back().second.GetInfo().IsConstant());
  }
  std::map<int, std::vector<Element>> results;
  armnn::OutputTensors destinations;
  for (const auto& output : expected) {
    const armnn::TensorInfo info = runtime->GetOutputTensorInfo(id, output.first);
    REQUIRE(info.GetNumElements() == output.second.size());
    results[output.first].resize(output.second.size(), Element(77));
    destinations.emplace_back(output.first, armnn::Tensor(info, results[output.first].data()));
  }
  REQUIRE(runtime->EnqueueWorkload(id, sources, destinations) == armnn::Status::Success);

  for (const auto& output : expected) {
    for (std::size_t i = 0; i < output.second.size(); ++i) {
      CHECK(std::fabs(static_cast<float>(results[output.first][i]) -
                      static_cast<float>(output.second[i])) <= tolerance);
    }
  }
}
