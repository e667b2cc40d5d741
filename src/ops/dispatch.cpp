#include "ops/dispatch.hpp"

#include <algorithm>

#include "core/budget.hpp"
#include "core/check.hpp"
#include "core/tensor.hpp"
#include "core/type.hpp"
#include "junco/ops/names.hpp"
#include "ops/rules.hpp"
#include "ops/support/fields.hpp"
#include "ops/support/temporaries.hpp"

namespace junco::ops {
namespace {

/// Checks what a field's type alone demands, so that no operator has to.
template <class T>
void check_field(std::string_view name, const T& value) {
  if constexpr (HasFields<T>) {
    for_each_field(value, [](std::string_view inner, const auto& field, const auto&) {
      check_field(inner, field);
    });
  } else if constexpr (std::is_same_v<T, DType>) {
    validate({value});
  } else if constexpr (std::is_same_v<T, Encoding>) {
    validate(with_shape(value, Shape::unranked()));
  } else if constexpr (std::is_same_v<T, std::optional<Encoding>>) {
    if (value) check_field(name, *value);
  } else if constexpr (std::is_enum_v<T>) {
    check(!name_of(value).empty(), "{} must be from 0 to {}, not {}", name,
          names_of(value).size() - 1, static_cast<int>(value));
  }
}

/// What any operator does. Those that do more report that themselves.
void spend_on_elements(const Op& op, Tensors in, const Types& results) {
  constexpr std::int64_t work_of_a_call = 16;
  spend(work_of_a_call);
  if (op.as<ShapeOf>() != nullptr) return;
  // A selection reads no more than it writes.
  const bool selects = op.as<Slice>() || op.as<StridedSlice>() || op.as<Gather>();
  for (const Tensor& operand : in.subspan(selects ? 1 : 0)) spend(operand.elements());
  for (const TensorType& type : results) spend(std::max<std::int64_t>(type.shape.elements(), 0));
}

}  // namespace

Types infer(const Op& op, Operands in) {
  Types types = visit_op(op, [&]<class T>(const T& attributes) {
    check_field(T::name, attributes);
    return rules::infer(attributes, in);
  });
  for (const TensorType& type : types) validate(type);
  return types;
}

void reference(const Op& op, Tensors in, Tensors out) {
  if (std::ranges::all_of(out, [](const Tensor& result) { return result.elements() == 0; })) return;
  const Temporaries temporaries;
  visit_op(op, [&]<class T>(const T& attributes) {
    if constexpr (rules::depends_on_data<T>) {
      fail("{} cannot write to a given tensor, since its shape depends on data", T::name);
    } else {
      rules::reference(attributes, in, out);
    }
  });
}

std::vector<Tensor> evaluate(const Op& op, Tensors in) {
  const Types types = infer(op, operands_of(in));
  spend_on_elements(op, in, types);
  return visit_op(op, [&]<class T>([[maybe_unused]] const T& attributes) {
    if constexpr (rules::depends_on_data<T>) {
      const Temporaries temporaries;
      return rules::evaluate(attributes, in);
    } else {
      std::vector<Tensor> results(types.size());
      std::ranges::transform(types, results.begin(), uninitialized_tensor);
      reference(op, in, results);
      return results;
    }
  });
}

bool are_equal(const Op& a, const Op& b) {
  return a.index() == b.index() && visit_op(a, [&]<class T>([[maybe_unused]] const T& attributes) {
           if constexpr (std::is_same_v<T, Custom>) {
             return false;
           } else {
             return attributes.fields() == b.as<T>()->fields();
           }
         });
}

bool is_shape_operand(const Op& op, std::size_t index) {
  const auto bits = visit_op(op, [](const auto& held) { return rules::shape_operands(held); });
  return index < 32 && (bits >> index & 1) != 0;
}

bool depends_on_data(const Op& op) {
  return visit_op(op, []<class T>(const T&) { return rules::depends_on_data<T>; });
}

std::string_view label(const Op& op) {
  std::string_view kind;
  if (const auto* custom = op.as<Custom>()) kind = custom->op_name;
  if (const auto* unary = op.as<Unary>()) kind = name_of(unary->kind);
  if (const auto* binary = op.as<Binary>()) kind = name_of(binary->kind);
  if (const auto* compare = op.as<Compare>()) kind = name_of(compare->kind);
  return kind.empty() ? visit_op(op, []<class T>(const T&) { return T::name; }) : kind;
}

}  // namespace junco::ops
