#include "core/check.hpp"
#include "formats/common.hpp"
#include "formats/onnx/file/tensors.hpp"
#include "formats/onnx/operation.hpp"

// Operators that name a value, and so add no node.

namespace junco::formats::onnx {
namespace {

Results identity(const Operation& op) { return op.inputs; }

Tensor constant_value(const Operation& op) {
  using enum proto::AttributeType;
  if (const proto::Attribute* found = op.find("value", tensor)) {
    return read_constant(proto::parse_tensor(found->bytes), op.files);
  }
  constexpr std::pair<std::string_view, proto::AttributeType> forms[] = {
      {"sparse_value", sparse_tensor}, {"value_int", integer},  {"value_ints", integers},
      {"value_float", real},           {"value_floats", reals},
  };
  for (const auto& [name, kind] : forms) {
    if (const proto::Attribute* found = op.find(name, kind)) return value_of(*found, op.files);
  }
  fail<Unsupported>("strings are not supported");
}

Results constant(const Operation& op) {
  check_count("attributes", op.source.attributes.size(), 1, 1);
  return {op.graph.add_constant(constant_value(op))};
}

constexpr Converter value_table[] = {
    {"Identity", 1, identity},
    {"Constant", 1, constant,
     "value sparse_value value_int value_ints value_float value_floats value_string value_strings",
     0},
};

}  // namespace

std::span<const Converter> value_converters() { return value_table; }

}  // namespace junco::formats::onnx
