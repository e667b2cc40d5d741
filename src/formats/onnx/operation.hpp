#pragma once

#include <optional>
#include <span>
#include <string_view>

#include "formats/onnx/file/external_data.hpp"
#include "formats/onnx/file/proto.hpp"
#include "formats/term.hpp"

namespace junco::formats::onnx {

/// One node of the file, as its converter sees it. No tensor in it is quantized.
struct Operation : Emitter {
  Operation(Emitter emitter, const proto::Node& node, std::int64_t version, ExternalData& data)
      : Emitter(std::move(emitter)), source(node), opset(version), files(data) {}

  const proto::Node& source;
  /// The version of the node's domain that the model imports.
  std::int64_t opset;
  ExternalData& files;

  /// Whether the node names this result. A converter may give `ir::no_value` for any other.
  bool wants(std::size_t result) const {
    return result < source.outputs.size() && !source.outputs[result].empty();
  }

  // Each is empty if the node lacks the attribute, and throws BadInput if it has another type.
  std::optional<std::int64_t> integer(std::string_view attribute) const;
  std::optional<Ints> integers(std::string_view attribute) const;
  std::optional<std::string_view> text(std::string_view attribute) const;
  std::optional<float> real(std::string_view attribute) const;
  std::optional<std::vector<float>> reals(std::string_view attribute) const;
  std::optional<std::vector<std::string_view>> texts(std::string_view attribute) const;
  /// Converts to false likewise.
  Tensor tensor(std::string_view attribute) const;
  /// Null likewise.
  const proto::Attribute* find(std::string_view attribute, proto::AttributeType type) const;

  /// Throws BadInput unless two operands have one element type.
  void check_same_dtype(std::size_t first, std::size_t second) const;
};

/// How one operator becomes nodes. `convert` throws Unsupported for what it
/// cannot express, and leaves the checks of its operands to the nodes that it adds.
struct Converter {
  /// Outside the default domain, such as "com.microsoft.Gelu".
  std::string_view op_type;
  /// The first opset that it serves. An operator's converters are listed from the newest.
  int since;
  Results (*convert)(const Operation&);
  /// The names of those that it implements, between spaces. Any other is a blocker.
  std::string_view attributes = {};
  /// This many operands come first and must be given.
  int required_inputs = 1;
  int max_inputs = required_inputs;
  int max_outputs = 1;
};

// One table for each family of operators.
std::span<const Converter> arithmetic_converters();
std::span<const Converter> unary_converters();
std::span<const Converter> reduction_converters();
std::span<const Converter> normalization_converters();
std::span<const Converter> indexing_converters();
std::span<const Converter> gather_converters();
std::span<const Converter> movement_converters();
std::span<const Converter> ordering_converters();
std::span<const Converter> window_converters();
std::span<const Converter> sampling_converters();
std::span<const Converter> product_converters();
std::span<const Converter> attention_converters();
std::span<const Converter> recurrent_converters();
std::span<const Converter> signal_converters();
std::span<const Converter> quantization_converters();
std::span<const Converter> integer_expert_converters();
std::span<const Converter> microsoft_converters();
std::span<const Converter> value_converters();

/// All of them.
std::span<const Converter> all_converters();

/// Such as "Add" or "com.microsoft.Gelu".
std::string full_type(const proto::Node& node);

/// Null if there is none.
const Converter* find_converter(const proto::Node& node, std::int64_t opset);

/// Throws BadInput if the node's operands or results are too few or too many, and Unsupported if it
/// has attributes that the converter does not implement.
void check_form(const Converter& converter, const proto::Node& node);

/// An attribute's numbers, text or tensor. Throws Unsupported for any other type.
Tensor value_of(const proto::Attribute& attribute, ExternalData& files);

}  // namespace junco::formats::onnx
