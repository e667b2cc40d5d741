#include "formats/onnx/packed_integers.hpp"

#include <algorithm>

#include "core/check.hpp"
#include "formats/onnx/file/tensors.hpp"
#include "formats/onnx/operation.hpp"

namespace junco::formats::onnx {
namespace {

constexpr std::string_view movers[] = {"Flatten", "Gather",    "Reshape",
                                       "Squeeze", "Transpose", "Unsqueeze"};
constexpr std::string_view readers[] = {"Cast",
                                        "DequantizeLinear",
                                        "Shape",
                                        "Size",
                                        "com.microsoft.DequantizeLinear",
                                        "com.microsoft.GatherBlockQuantized"};

bool holds_packed(const proto::Attribute& attribute) {
  return attribute.type == proto::AttributeType::tensor &&
         is_packed(proto::parse_tensor(attribute.bytes));
}

}  // namespace

bool gives_packed(const proto::Node& node, bool takes_packed) {
  if (!takes_packed)
    return node.op_type == "Constant" && std::ranges::any_of(node.attributes, holds_packed);
  const std::string type = full_type(node);
  if (std::ranges::count(movers, type) > 0) return true;
  check<Unsupported>(std::ranges::count(readers, type) > 0,
                     "the operator is not supported for integers of 2 or 4 bits");
  return false;
}

}  // namespace junco::formats::onnx
