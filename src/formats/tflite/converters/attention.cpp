#include "formats/tflite/converters/attention.hpp"

#include <algorithm>
#include <cmath>

#include "formats/tflite/file/custom.hpp"

namespace junco::formats::tflite {
namespace {

/// Empty unless there is a scale, and nothing else but a cap.
std::optional<Attend> attend_of_attributes(std::span<const std::uint8_t> bytes) {
  Attend attend;
  const std::vector<Attribute> all = custom_attributes(bytes);
  for (const auto& [name, value] : std::span(all).subspan(1)) {
    if ((name != "scale" && name != "logit_cap") || value.type() != TensorType{DType::f32})
      return {};
    const float number = value.values<float>()[0];
    if (!std::isfinite(number) || number <= 0) return {};
    (name == "scale" ? attend.scale : attend.soft_cap) = number;
  }
  return attend.scale > 0 ? std::optional(attend) : std::nullopt;
}

/// A query [B, S, H, D], keys and values [B, T, G, D], and a mask that broadcasts to [B, H, S, T].
bool has_attention_operands(const Operation& op) {
  const auto is_plain = [](const TensorType& type) {
    return type.dtype == DType::f32 && type.shape.rank() == 4 && type.shape.elements() > 0;
  };
  const auto is_plain_operand = [&](ir::ValueId id) {
    return id != ir::no_value && is_plain(op.graph.type(id));
  };
  if (op.inputs.size() != 4 || !std::ranges::all_of(op.inputs, is_plain_operand)) return false;
  const Shape query = op.type(0).shape;
  const Shape keys = op.type(1).shape;
  const Shape mask = op.type(3).shape;
  const auto repeats_to = [&](int axis, std::int64_t extent) {
    return mask[axis] == 1 || mask[axis] == extent;
  };
  return op.outputs.size() == 1 && op.outputs[0] == op.type(0) && op.type(2).shape == keys &&
         keys[0] == query[0] && query[2] % keys[2] == 0 && keys[3] == query[3] &&
         repeats_to(0, query[0]) && repeats_to(1, query[2]) && repeats_to(2, query[1]) &&
         mask[3] == keys[1];
}

}  // namespace

Term attention_composite(const Operation& op) {
  const auto& options = op.options<schema::StableHLOCompositeOptions>();
  const auto* bytes = options.composite_attributes();
  if (options.name() == nullptr ||
      options.name()->string_view() != "odml.scaled_dot_product_attention" || bytes == nullptr ||
      !has_attention_operands(op)) {
    return {};
  }
  const std::optional<Attend> attend = attend_of_attributes({bytes->data(), bytes->size()});
  if (!attend) return {};
  const auto heads = [&](std::size_t index) { return op[index].transpose({0, 2, 1, 3}); };
  return heads(0).then(*attend, {heads(1), heads(2), ir::no_value, ir::no_value, op[3]});
}

}  // namespace junco::formats::tflite
