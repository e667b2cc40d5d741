#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "armnn/INetwork.hpp"

namespace armnn {
namespace detail {
struct Parsed;
}
}  // namespace armnn

namespace armnnOnnxParser {

using BindingPointInfo = armnn::BindingPointInfo;
class IOnnxParser;
using IOnnxParserPtr = std::unique_ptr<IOnnxParser, void (*)(IOnnxParser*)>;

/// Reads ONNX models, and answers for the last one. Throws FileNotFoundException or ParseException.
class IOnnxParser {
  /// For inputs whose extents the model leaves open. Any that stay open are taken from each run.
  using Shapes = std::map<std::string, armnn::TensorShape>;

 public:
  static IOnnxParser* CreateRaw();
  static IOnnxParserPtr Create();
  static void Destroy(IOnnxParser* parser);

  armnn::INetworkPtr CreateNetworkFromBinaryFile(const char* path, const Shapes& inputs = {});
  armnn::INetworkPtr CreateNetworkFromBinary(const std::vector<std::uint8_t>& bytes,
                                             const Shapes& inputs = {});
  /// In protobuf's text format.
  armnn::INetworkPtr CreateNetworkFromTextFile(const char* path, const Shapes& inputs = {});
  armnn::INetworkPtr CreateNetworkFromString(const std::string& text, const Shapes& inputs = {});

  BindingPointInfo GetNetworkInputBindingInfo(const std::string& name) const;
  BindingPointInfo GetNetworkOutputBindingInfo(const std::string& name) const;

 private:
  IOnnxParser() = default;
  ~IOnnxParser() = default;
  const armnn::detail::Parsed& parsed() const;

  std::shared_ptr<const armnn::detail::Parsed> parsed_;
};

}  // namespace armnnOnnxParser
