#pragma once

#include <cstdint>
#include <istream>
#include <map>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "armnn/INetwork.hpp"

namespace armnnDeserializer {

struct BindingPointInfo {
  armnn::LayerBindingId m_BindingId;
  armnn::TensorInfo m_TensorInfo;
};

class IDeserializer;
using IDeserializerPtr = std::unique_ptr<IDeserializer, void (*)(IDeserializer*)>;

/// Reads the .armnn files of any release of Arm NN, and answers for the last one. Throws
/// ParseException, and InvalidArgumentException for a file of no bytes.
class IDeserializer {
 public:
  static IDeserializer* CreateRaw();
  static IDeserializerPtr Create();
  static void Destroy(IDeserializer* deserializer);

  armnn::INetworkPtr CreateNetworkFromBinary(const std::vector<std::uint8_t>& bytes);
  armnn::INetworkPtr CreateNetworkFromBinary(std::istream& stream);

  /// By the name of an Input or Output layer. `layer` has no effect.
  BindingPointInfo GetNetworkInputBindingInfo(unsigned int layer, const std::string& name) const;
  BindingPointInfo GetNetworkOutputBindingInfo(unsigned int layer, const std::string& name) const;

 private:
  IDeserializer() = default;
  ~IDeserializer() = default;

  std::vector<std::pair<std::string, BindingPointInfo>> inputs_;
  std::vector<std::pair<std::string, BindingPointInfo>> outputs_;
};

}  // namespace armnnDeserializer
