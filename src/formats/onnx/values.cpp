#include "core/check.hpp"
#include "formats/common.hpp"
#include "formats/onnx/operation.hpp"

// Operators that name a value, and so add no node.

namespace junco::formats::onnx {
namespace {

Results identity(const Operation& op) { return op.inputs; }

Results constant(const Operation& op) {
  using enum proto::AttributeType;
  constexpr std::pair<std::string_view, proto::AttributeType> forms[] = {
      {"value", tensor},     {"value_int", integer},  {"value_ints", integers},
      {"value_float", real}, {"value_floats", reals},
  };
  check_count("attributes", op.source.attributes.size(), 1, 1);
  Results results;
  for (const auto& [name, kind] : forms) {
    if (const proto::Attribute* found = op.find(name, kind)) {
      results = {op.graph.add_constant(value_of(*found, op.files))};
    }
  }
  return results;
}

constexpr Converter converters[] = {
    {"Identity", 1, identity},
    {"Constant", 1, constant, "value value_int value_ints value_float value_floats", 0},
};

}  // namespace

std::span<const Converter> value_converters() { return converters; }

}  // namespace junco::formats::onnx
