#include <fmt/format.h>

#include "core/check.hpp"
#include "junco/ops/names.hpp"
#include "ops/support/arguments.hpp"
#include "ops/support/fields.hpp"

namespace junco {
namespace {

std::string text_of(const Ints& list) { return ops::list_text(list); }
std::string text_of(DType dtype) { return to_string(dtype); }
std::string text_of(const Encoding& encoding) { return to_string(encoding); }

std::string text_of(const Subgraph&) { return "..."; }

std::string text_of(const std::vector<Attribute>& attributes) {
  std::string names;
  for (const Attribute& attribute : attributes)
    names += (names.empty() ? "" : ",") + attribute.name;
  return '[' + names + ']';
}

template <class T>
bool is_default(const T& field, const T& usual) {
  return field == usual;
}
bool is_default(const std::vector<Attribute>& field, const std::vector<Attribute>&) {
  return field.empty();
}

template <class T>
std::string text_of(const std::optional<T>& value) {
  return value ? text_of(*value) : "none";
}

template <class T>
std::string text_of(const T& value) {
  if constexpr (ops::HasFields<T>) {
    std::string text;
    ops::for_each_field(value, [&](std::string_view name, const auto& field, const auto& usual) {
      if (is_default(field, usual)) return;
      text += fmt::format("{}{}={}", text.empty() ? "" : ", ", name, text_of(field));
    });
    return '{' + text + '}';
  } else if constexpr (std::is_enum_v<T>) {
    const std::string_view name = junco::name_of(value);
    return name.empty() ? std::to_string(static_cast<int>(value)) : std::string(name);
  } else {
    return fmt::format("{}", value);
  }
}

}  // namespace

std::string to_string(const Op& op) {
  return ops::visit_op(op, []<class T>(const T& attributes) {
    const std::string fields = text_of(attributes);
    return std::string(T::name) + (fields == "{}" ? "" : fields);
  });
}

}  // namespace junco
