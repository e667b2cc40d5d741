#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

// Protobuf's text format, which is turned into its binary one for the model readers.

namespace armnn::detail {

struct ProtoField {
  enum class Kind { integer, float32, float64, bytes, message };

  std::string_view owner;  ///< the message that it is in
  std::string_view name;
  std::uint32_t number;
  Kind kind;
  /// A message's type; or the names of an integer's values from 0 on, with spaces between them.
  std::string_view detail = {};
};

/// The binary form of `text`, which is a message of the type `root`. Throws ParseException, with
/// the line of the fault.
std::string encode_protobuf(std::string_view text, std::span<const ProtoField> schema,
                            std::string_view root);

/// The same for an ONNX model, which gets an operator set if it names none.
std::string encode_onnx(std::string_view text);

}  // namespace armnn::detail
