#include "formats/onnx/saved/fields.hpp"

#include "core/check.hpp"
#include "junco/ops/names.hpp"
#include "ops/support/fields.hpp"

namespace junco::formats::onnx::saved {
namespace {

template <class T>
void add_field(std::vector<Field>& fields, std::string_view prefix, std::string_view name,
               T& value);

template <class T>
void add_fields(std::vector<Field>& fields, std::string_view prefix, T& attributes) {
  std::string_view names = T::field_names;
  std::apply(
      [&](auto&... value) { (add_field(fields, prefix, ops::take_name(names), value), ...); },
      attributes.fields());
}

template <class T>
void add_field(std::vector<Field>& fields, std::string_view prefix, std::string_view name,
               T& value) {
  std::string path = std::string(prefix).append(name);
  if constexpr (ops::HasFields<T>) {
    add_fields(fields, path + '.', value);
  } else if constexpr (std::is_enum_v<T> && !std::is_same_v<T, DType>) {
    static constexpr auto names = junco::names_of(T{});
    const auto get = [&value] { return static_cast<std::size_t>(value); };
    const auto set = [&value](std::size_t index) { value = static_cast<T>(index); };
    fields.push_back({std::move(path), EnumField{names, get, set}});
  } else {
    fields.push_back({std::move(path), &value});
  }
}

}  // namespace

Draft draft_of(const Op& op) {
  return ops::visit_op(op, []<class T>(const T& attributes) {
    const auto copy = std::make_shared<T>(attributes);
    Draft draft{T::name, {}, [copy] { return Op(*copy); }};
    add_fields(draft.fields, "", *copy);
    return draft;
  });
}

Op default_op(std::string_view op_type) {
  static const auto all = []<class... Ts>(TypeList<Ts...>) {
    return std::array{std::pair<std::string_view, Op>(Ts::name, Ts{})...};
  }(Operators{});
  for (const auto& [name, op] : all) {
    if (name == op_type) return op;
  }
  fail<Unsupported>("operator \"{}\" is not known to this release", op_type);
}

}  // namespace junco::formats::onnx::saved
