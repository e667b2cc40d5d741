#include "formats/onnx/operation.hpp"

#include <algorithm>

#include "core/check.hpp"
#include "formats/common.hpp"
#include "formats/onnx/file/tensors.hpp"
#include "formats/onnx/scope.hpp"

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

std::optional<float> Operation::real(std::string_view attribute) const {
  const proto::Attribute* found = find(attribute, AttributeType::real);
  return found ? std::optional(found->real) : std::nullopt;
}

std::optional<std::vector<float>> Operation::reals(std::string_view attribute) const {
  const proto::Attribute* found = find(attribute, AttributeType::reals);
  return found ? std::optional(found->reals) : std::nullopt;
}

std::optional<std::vector<std::string_view>> Operation::texts(std::string_view attribute) const {
  const proto::Attribute* found = find(attribute, AttributeType::strings);
  return found ? std::optional(found->strings) : std::nullopt;
}

Tensor Operation::tensor(std::string_view attribute) const {
  const proto::Attribute* found = find(attribute, AttributeType::tensor);
  return found ? value_of(*found, files) : Tensor();
}

void Operation::check_same_dtype(std::size_t first, std::size_t second) const {
  check(type(first).dtype == type(second).dtype, "operand {} is {}, but operand {} is {}", first,
        type(first).dtype, second, type(second).dtype);
}

std::span<const Converter> all_converters() {
  static const std::vector<Converter> all = [] {
    std::vector<Converter> list;
    for (const auto family :
         {arithmetic_converters(), unary_converters(), reduction_converters(),
          normalization_converters(), indexing_converters(), gather_converters(),
          movement_converters(), ordering_converters(), window_converters(), sampling_converters(),
          product_converters(), attention_converters(), recurrent_converters(), signal_converters(),
          quantization_converters(), integer_expert_converters(), microsoft_converters(),
          value_converters()}) {
      list.insert(list.end(), family.begin(), family.end());
    }
    for (const auto family : scoped_families()) {
      for (const ScopedConverter& converter : family) list.push_back(converter.form);
    }
    std::ranges::stable_sort(list, {}, &Converter::op_type);
    return list;
  }();
  return all;
}

std::string full_type(const proto::Node& node) {
  return fmt::format("{}{}{}", node.domain, node.domain.empty() ? "" : ".", node.op_type);
}

const Converter* find_converter(const proto::Node& node, std::int64_t opset) {
  const std::string type = full_type(node);
  for (const Converter& converter :
       std::ranges::equal_range(all_converters(), type, {}, &Converter::op_type)) {
    if (converter.since <= opset) return &converter;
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

Tensor value_of(const proto::Attribute& attribute, ExternalData& files) {
  const auto where = [&] { return fmt::format("attribute \"{}\"", attribute.name); };
  return with_context(where, [&] {
    switch (attribute.type) {
      case AttributeType::real: return Tensor::of<float>({}, {attribute.real});
      case AttributeType::integer: return Tensor::of<std::int64_t>({}, {attribute.integer});
      case AttributeType::reals: return list_of(attribute.reals);
      case AttributeType::integers: return list_of(attribute.integers);
      case AttributeType::string: return text_of(attribute.bytes);
      case AttributeType::tensor:
      case AttributeType::sparse_tensor: return read_constant(attribute, files);
      default: fail<Unsupported>("type {} is not supported", type_name(attribute.type));
    }
  });
}

}  // namespace junco::formats::onnx
