#include "armnn/src/lowering.hpp"

#include <algorithm>

#include "common/src/any_quantization.hpp"

namespace armnn::detail {
namespace {

using junco::Shape;

junco::TensorType stored_type(const TensorInfo& info) {
  junco::TensorType type = to_junco(info);
  type.shape = shape_in_memory(info.GetShape());
  require(type.shape.is_static(), "the tensor needs a whole shape, not {}", to_string(type.shape));
  if (type.dtype == DType::boolean) type.dtype = DType::u8;
  return type;
}

Term with_meaning(const Term& stored, const TensorInfo& info) {
  return info.GetDataType() == DataType::Boolean ? stored.as({DType::boolean}) : stored;
}

/// The bytes of `x` as another tensor.
Term reinterpreted(const Term& x, const TensorInfo& info) {
  const junco::TensorType type = to_junco(info);
  return x.then(junco::Reinterpret{{x.dtype()}})
      .reshape(junco::compat::ints_of(type.shape))
      .then(junco::Reinterpret{type.encoding()});
}

Ints without_ones(const Shape& shape) {
  Ints extents = junco::compat::ints_of(shape);
  std::erase(extents, 1);
  return extents;
}

/// Arm NN has no rank 0, so a scalar agrees with one dimension of size 1.
bool agree(const Shape& a, const Shape& b, bool ignores_ones) {
  if (!a.has_rank() || !b.has_rank()) return true;
  if (a.is_static() && b.is_static() && (ignores_ones || a.rank() + b.rank() == 1)) {
    return without_ones(a) == without_ones(b);
  }
  return std::ranges::equal(a, b, [](std::int64_t x, std::int64_t y) {
    return x == y || x == Shape::unknown || y == Shape::unknown;
  });
}

}  // namespace

Term add_input(const Emitter& emitter, const std::string& name, const TensorInfo& info) {
  return with_meaning(emitter.input(name, stored_type(info)), info);
}

Term add_constant(const Emitter& emitter, const Held& held) {
  if (!held.bytes) return {};
  const junco::TensorType type = stored_type(held.info);
  const junco::Tensor elements = held.bytes.reinterpret(junco::compat::storable(type));
  return with_meaning(emitter.term_of(emitter.graph.constant(elements), type), held.info);
}

Call call_of(const Layer& layer, const Emitter& emitter, const std::vector<Term>& inputs,
             std::vector<std::string>& warnings) {
  Call call = {*layer.descriptor, {}, {}, layer.inputs.size(), {}, warnings};
  for (const InputSlot& slot : layer.inputs) {
    const Term& x = inputs[slot.index];
    call.operands.push_back(slot.own_info ? reinterpreted(x, *slot.own_info) : x);
    call.operand_infos.push_back(slot.GetTensorInfo());
  }
  for (const Held& held : layer.held) {
    call.operands.push_back(add_constant(emitter, held));
    call.operand_infos.push_back(held.info);
  }
  if (layer.type == LayerType::Output) return call;
  std::ranges::transform(call.operands, call.operand_infos, call.operands.begin(), turned);
  for (const OutputSlot& slot : layer.outputs) call.outputs.push_back(slot.info);
  return call;
}

Term conform(const Term& result, const Rule& rule, const Call& call, std::size_t index,
             ShapeRules rules) {
  const std::optional<TensorInfo>& info = call.outputs[index];
  require(info || rules.infers, "the TensorInfo of output slot {} is not set", index);
  if (!info) return result;
  const junco::TensorType declared = to_junco(*info);
  require(declared.shape.is_static() || rules.infers,
          "output slot {} has the shape {}, and only InferAndValidate fills one in", index,
          to_string(declared.shape));
  require(agree(declared.shape, result.known_shape(), rules.ignores_ones),
          "output slot {} is set to the shape {}, but the layer gives {}", index,
          to_string(declared.shape), to_string(result.known_shape()));

  const bool reshapes = declared.shape.is_static() && declared.shape != result.known_shape();
  const Term shaped = reshapes ? result.reshape(junco::compat::ints_of(declared.shape)) : result;
  if (!rule.copies_bytes || declared.dtype != result.dtype())
    return turned(shaped.as(declared.encoding()), *info);
  const Term bytes = turned(shaped, call.operand_infos[0]);
  return declared.encoding() == bytes.encoding()
             ? bytes
             : bytes.then(junco::Reinterpret{declared.encoding()});
}

TensorInfo inferred_info(const Term& result, const std::optional<TensorInfo>& declared) {
  if (declared && to_junco(declared->GetShape()).is_static()) return *declared;
  require(result.rank() <= static_cast<int>(MaxNumOfTensorDimensions),
          "the result {} has too many dimensions", to_string(result.known_shape()));
  TensorInfo info = declared ? *declared : to_armnn(result.type()).value();
  info.SetShape(to_armnn(result.known_shape()));
  return info;
}

}  // namespace armnn::detail
