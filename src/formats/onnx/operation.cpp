#include "formats/onnx/operation.hpp"

#include <algorithm>

#include "core/check.hpp"
#include "formats/common.hpp"
#include "formats/onnx/tensors.hpp"

namespace junco::formats::onnx {
namespace {

using proto::AttributeType;

std::string type_name(AttributeType type) {
  constexpr std::string_view names[] = {
      "UNDEFINED",      "FLOAT",      "INT",        "STRING",  "TENSOR", "GRAPH",
      "FLOATS",         "INTS",       "STRINGS",    "TENSORS", "GRAPHS", "SPARSE_TENSOR",
      "SPARSE_TENSORS", "TYPE_PROTO", "TYPE_PROTOS"};
  const auto number = static_cast<int>(type);
  const bool is_named = number >= 0 && number < std::ssize(names);
  return is_named ? std::string(names[number]) : fmt::format("number {}", number);
}

bool has_word(std::string_view words, std::string_view word) {
  return !word.empty() && word.find(' ') == std::string_view::npos &&
         fmt::format(" {} ", words).find(fmt::format(" {} ", word)) != std::string::npos;
}

}  // namespace

const proto::Attribute* Operation::find(std::string_view attribute, AttributeType type) const {
  const auto found = std::ranges::find(source.attributes, attribute, &proto::Attribute::name);
  if (found == source.attributes.end()) return nullptr;
  check(found->type == type, "attribute \"{}\" must be {}, but is {}", attribute, type_name(type),
        type_name(found->type));
  return &*found;
}

std::optional<std::int64_t> Operation::integer(std::string_view attribute) const {
  const proto::Attribute* found = find(attribute, AttributeType::integer);
  return found ? std::optional(found->integer) : std::nullopt;
}

std::optional<Ints> Operation::integers(std::string_view attribute) const {
  const proto::Attribute* found = find(attribute, AttributeType::integers);
  return found ? std::optional(found->integers) : std::nullopt;
}

std::optional<std::string_view> Operation::text(std::string_view attribute) const {
  const proto::Attribute* found = find(attribute, AttributeType::string);
  return found ? std::optional(found->bytes) : std::nullopt;
}

int Operation::rank(std::size_t index) const {
  check<Unsupported>(type(index).shape.has_rank(), "the rank of operand {} must be known", index);
  return type(index).shape.rank();
}

void Operation::check_same_dtype(std::size_t first, std::size_t second) const {
  check(type(first).dtype == type(second).dtype, "operand {} is {}, but operand {} is {}", first,
        type(first).dtype, second, type(second).dtype);
}

const Converter* find_converter(const proto::Node& node, std::int64_t opset) {
  if (!node.domain.empty()) return nullptr;
  for (const auto family : {elementwise_converters(), indexing_converters(),
                            quantization_converters(), value_converters()}) {
    for (const Converter& converter : family) {
      if (converter.op_type == node.op_type && converter.since <= opset) return &converter;
    }
  }
  return nullptr;
}

void check_form(const Converter& converter, const proto::Node& node) {
  std::string unknown;
  for (const proto::Attribute& attribute : node.attributes) {
    if (has_word(converter.attributes, attribute.name)) continue;
    unknown += fmt::format("{}\"{}\"", unknown.empty() ? "" : ", ", attribute.name);
  }
  check<Unsupported>(unknown.empty(), "attribute {} is not supported", unknown);

  check_count("operands", node.inputs.size(), converter.required_inputs, converter.max_inputs);
  for (int i = 0; i < converter.required_inputs; ++i) {
    check(!node.inputs[i].empty(), "operand {} is required, but is left out", i);
  }
  check_count("results", node.outputs.size(), 1, converter.max_outputs);
}

Tensor value_of(const proto::Attribute& attribute) {
  const auto where = [&] { return fmt::format("attribute \"{}\"", attribute.name); };
  return with_context(where, [&] {
    switch (attribute.type) {
      case AttributeType::real: return Tensor::of<float>({}, {attribute.real});
      case AttributeType::integer: return Tensor::of<std::int64_t>({}, {attribute.integer});
      case AttributeType::reals: return list_of(attribute.reals);
      case AttributeType::integers: return list_of(attribute.integers);
      case AttributeType::string: return text_of(attribute.bytes);
      case AttributeType::tensor: return read_constant(proto::parse_tensor(attribute.bytes));
      default: fail<Unsupported>("type {} is not supported", type_name(attribute.type));
    }
  });
}

}  // namespace junco::formats::onnx
