#pragma once

#include <cstdint>
#include <memory>
#include <ostream>
#include <vector>

#include "armnn/INetwork.hpp"

namespace armnnSerializer {

class ISerializer;
using ISerializerPtr = std::unique_ptr<ISerializer, void (*)(ISerializer*)>;

/// Writes .armnn files, of networks that were built by hand, parsed or deserialized.
class ISerializer {
 public:
  static ISerializer* CreateRaw();
  static ISerializerPtr Create();
  static void Destroy(ISerializer* serializer);

  /// Makes the file in memory, in place of any earlier one. Throws InvalidArgumentException for
  /// what the format cannot hold, and as Optimize does for a slot that is not connected.
  void Serialize(const armnn::INetwork& network);
  /// False if the stream fails, or there is no file yet.
  bool SaveSerializedToStream(std::ostream& stream);

 private:
  ISerializer() = default;
  ~ISerializer() = default;

  std::vector<std::uint8_t> file_;
};

}  // namespace armnnSerializer
