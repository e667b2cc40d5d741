#pragma once

#include <cstddef>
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

namespace armnnTfLiteParser {

using BindingPointInfo = armnn::BindingPointInfo;
class ITfLiteParser;
using ITfLiteParserPtr = std::unique_ptr<ITfLiteParser, void (*)(ITfLiteParser*)>;

/// Reads TFLite models, and answers for the last one. Throws FileNotFoundException or
/// ParseException.
class ITfLiteParser {
 public:
  /// None has an effect: shapes are always inferred, and an unknown operator is always an error.
  struct TfLiteParserOptions {
    bool m_AllowExpandedDims = false;
    bool m_StandInLayerForUnsupported = false;
    bool m_InferAndValidate = false;
  };

  static ITfLiteParser* CreateRaw(
      const armnn::Optional<TfLiteParserOptions>& options = armnn::EmptyOptional());
  static ITfLiteParserPtr Create(
      const armnn::Optional<TfLiteParserOptions>& options = armnn::EmptyOptional());
  static void Destroy(ITfLiteParser* parser);

  armnn::INetworkPtr CreateNetworkFromBinaryFile(const char* path);
  armnn::INetworkPtr CreateNetworkFromBinary(const std::vector<std::uint8_t>& bytes);

  /// 1 once a model has been read: its other subgraphs are parts of the first.
  std::size_t GetSubgraphCount() const;
  std::vector<std::string> GetSubgraphInputTensorNames(std::size_t subgraph) const;
  std::vector<std::string> GetSubgraphOutputTensorNames(std::size_t subgraph) const;
  BindingPointInfo GetNetworkInputBindingInfo(std::size_t subgraph, const std::string& name) const;
  BindingPointInfo GetNetworkOutputBindingInfo(std::size_t subgraph, const std::string& name) const;

 private:
  ITfLiteParser() = default;
  ~ITfLiteParser() = default;
  const armnn::detail::Parsed& parsed(std::size_t subgraph) const;

  std::shared_ptr<const armnn::detail::Parsed> parsed_;
};

}  // namespace armnnTfLiteParser
