#include "armnn/src/layers/layers.hpp"

#include <algorithm>

#include "common/src/any_quantization.hpp"

namespace armnn::detail {
namespace {

/// Passes a list of extents on, if it is `expected`.
junco::Custom check_extents(const junco::Shape& expected) {
  using junco::List;
  return {.op_name = "check extents",
          .infer = [](List<junco::TensorType> types, auto) { return std::vector{types[0]}; },
          .run =
              [expected](List<junco::Tensor> given, List<junco::Tensor> results, auto) {
                const auto extents = given[0].values<std::int32_t>();
                for (int axis = 0; axis < expected.rank(); ++axis) {
                  if (extents[axis] == expected[axis]) continue;
                  throw junco::BadInput(
                      fmt::format("the shape tensor holds {} at index {}, but the output is {}",
                                  extents[axis], axis, to_string(expected)));
                }
                std::ranges::copy(extents, results[0].mutable_values<std::int32_t>().begin());
              }};
}

}  // namespace

Term Call::operator[](std::size_t index) const {
  require(static_cast<bool>(optional(index)), "operand {} is missing", index);
  return operands[index];
}

junco::Encoding Call::encoding() const {
  return outputs[0] ? encoding_of(*outputs[0]) : (*this)[0].encoding();
}

junco::Shape Call::shape() const {
  return outputs[0] ? to_junco(outputs[0]->GetShape()) : junco::Shape::unranked();
}

Results Call::alike(std::size_t count) const {
  const junco::Encoding result = encoding();
  Results values;
  bool suit = true;
  for (std::size_t i = 0; i < count; ++i) {
    values.push_back((*this)[i]);
    const junco::Encoding given = values[i].encoding();
    suit = suit && (result.quantization ? static_cast<bool>(given.quantization) : given == result);
  }
  for (Term& value : values) value = suit ? value : value.real();
  return values;
}

std::optional<junco::Encoding> Call::output_for(const Term& x) const {
  if (!x.encoding().quantization || !encoding().quantization) return {};
  return encoding();
}

Term Call::extents() const {
  const Term list = (*this)[0];
  const junco::Shape declared = shape();
  require(list.dtype() == DType::i32 && list.rank() == 1,
          "the shape tensor must be a list of Signed32, and is {}", to_string(list.type()));
  require(!declared.has_rank() || list.known_extent(0) == declared.rank(),
          "the shape tensor has {} elements, but the output has {} dimensions",
          list.known_extent(0), declared.rank());
  if (list.constant() != nullptr) return list;
  require(declared.is_static(),
          "the output's shape must be set, since the shape tensor is not a constant");
  return list.then(check_extents(declared));
}

Term turned(const Term& x, const TensorInfo& info) {
  const bool is_negative = info.IsQuantized() && !info.HasMultipleQuantizationScales() &&
                           info.GetQuantizationScale() < 0;
  return x && is_negative ? junco::compat::inverted(x) : x;
}

const Rule& rule_for(LayerType type) {
  for (const auto rules :
       {elementwise_rules(), product_rules(), statistics_rules(), movement_rules(),
        indexing_rules(), recurrent_rules(), detection_rules()}) {
    const auto found = std::ranges::find(rules, type, &Rule::type);
    if (found != rules.end()) return *found;
  }
  throw junco::Unsupported("no backend supports this kind of layer");
}

}  // namespace armnn::detail
