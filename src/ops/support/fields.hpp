#pragma once

#include <algorithm>
#include <array>
#include <string_view>
#include <tuple>
#include <utility>

#include "junco/op.hpp"

// Reading the lists that describe the operators: `Operators`, and each struct's JUNCO_FIELDS.

namespace junco::ops {

template <class T>
concept HasFields = requires { T::field_names; };

/// Calls `body(attributes)` with the struct that `op` holds.
template <class Body>
decltype(auto) visit_op(const Op& op, const Body& body) {
  return [&]<class... Ts>(TypeList<Ts...>) -> decltype(auto) {
    static constexpr std::array table = {
        +[](const Op& held, const Body& call) { return call(*held.as<Ts>()); }...};
    return table[op.index()](op, body);
  }(Operators{});
}

/// Removes the first name from a list such as "strides, dilations".
constexpr std::string_view take_name(std::string_view& names) {
  const std::string_view name = names.substr(0, names.find(','));
  names.remove_prefix(std::min(names.find_first_not_of(", ", name.size()), names.size()));
  return name;
}

/// Calls `body(name, value, default_value)` for each field, in order.
template <HasFields T, class Body>
void for_each_field(const T& attributes, const Body& body) {
  const T defaults{};
  [[maybe_unused]] std::string_view names = T::field_names;
  [&]<std::size_t... i>(std::index_sequence<i...>) {
    (body(take_name(names), std::get<i>(attributes.fields()), std::get<i>(defaults.fields())), ...);
  }(std::make_index_sequence<std::tuple_size_v<decltype(defaults.fields())>>{});
}

}  // namespace junco::ops
