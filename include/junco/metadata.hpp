#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>

namespace junco {

/// What a model's file says besides its graph. What it leaves out is empty.
struct Metadata {
  std::string format = {};  ///< "onnx" or "tflite"
  std::string description = {};

  // Of an ONNX file.
  std::string producer = {};
  std::string producer_version = {};
  std::string domain = {};
  std::optional<std::int64_t> version = {};  ///< the model's own, not the format's
  std::string graph_name = {};
  std::string graph_description = {};
  std::map<std::string, std::string> properties = {};  ///< its `metadata_props`

  // Of a TFLite file.
  /// The bytes of each named buffer, such as "min_runtime_version" or "TFLITE_METADATA".
  std::map<std::string, std::string> buffers = {};
  /// For each signature that Junco cannot run, the message that its use throws. A first subgraph
  /// without a signature has the empty name.
  std::map<std::string, std::string> unsupported_signatures = {};
};

}  // namespace junco
