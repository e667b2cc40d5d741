#pragma once

#include <optional>
#include <span>
#include <string_view>

#include "formats/emitter.hpp"
#include "formats/onnx/proto.hpp"

namespace junco::formats::onnx {

/// One node of the file, as its converter sees it. No tensor in it is quantized.
struct Operation : Emitter {
  const proto::Node& source;

  // Each is empty if the node lacks the attribute, and throws BadInput if it has another type.
  std::optional<std::int64_t> integer(std::string_view attribute) const;
  std::optional<Ints> integers(std::string_view attribute) const;
  std::optional<std::string_view> text(std::string_view attribute) const;
  /// Null likewise.
  const proto::Attribute* find(std::string_view attribute, proto::AttributeType type) const;

  /// An operand's rank. Throws Unsupported if that is unknown.
  int rank(std::size_t index) const;
  /// Throws BadInput unless two operands have one element type.
  void check_same_dtype(std::size_t first, std::size_t second) const;
};

/// How one operator of the default domain becomes nodes. `convert` throws Unsupported for what it
/// cannot express, and leaves the checks of its operands to the nodes that it adds.
struct Converter {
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
std::span<const Converter> elementwise_converters();
std::span<const Converter> indexing_converters();
std::span<const Converter> quantization_converters();
std::span<const Converter> value_converters();

/// Null if there is none.
const Converter* find_converter(const proto::Node& node, std::int64_t opset);

/// Throws BadInput if the node's operands or results are too few or too many, and Unsupported if it
/// has attributes that the converter does not implement.
void check_form(const Converter& converter, const proto::Node& node);

/// An attribute's numbers, text or tensor. Throws Unsupported for any other type.
Tensor value_of(const proto::Attribute& attribute);

}  // namespace junco::formats::onnx
