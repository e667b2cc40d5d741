#include <algorithm>

#include <fmt/format.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

#include "binding.hpp"
#include "junco/ops/names.hpp"

// Each operator is bound from its struct's list of fields, so a new one needs nothing here.

namespace junco::python {
namespace {

template <class T>
concept HasFields = requires { T::field_names; };

template <class T>
concept HasNames = requires { names_of(T{}); };

/// Calls `body(name, field)` for each field.
template <HasFields T, class Body>
void for_each_field(T& attributes, const Body& body) {
  std::string_view names = T::field_names;
  [[maybe_unused]] const auto next_name = [&] {
    const std::string_view name = names.substr(0, names.find(','));
    names.remove_prefix(std::min(names.find_first_not_of(", ", name.size()), names.size()));
    return std::string(name);
  };
  std::apply([&](auto&... field) { (body(next_name(), field), ...); }, attributes.fields());
}

std::size_t find_name(nb::handle value, std::span<const char* const> names) {
  const auto found = std::ranges::find(names, text_from(value));
  if (found != names.end()) return found - names.begin();
  throw BadInput(
      fmt::format("expected one of {}, found {}", fmt::join(names, ", "), nb::repr(value).c_str()));
}

template <HasFields T>
T struct_from(nb::handle object);

template <class T>
void read(nb::handle value, T& field) {
  if constexpr (HasFields<T>) {
    field = struct_from<T>(value);
  } else if constexpr (HasNames<T>) {
    field = static_cast<T>(find_name(value, names_of(T{})));
  } else if constexpr (std::is_same_v<T, DType>) {
    field = dtype_from(value);
  } else if constexpr (std::is_same_v<T, Encoding>) {
    field = encoding_from(value);
  } else if constexpr (std::is_same_v<T, std::optional<Encoding>>) {
    if (!value.is_none()) field = encoding_from(value);
  } else if constexpr (std::is_same_v<T, Subgraph>) {
    if (!value.is_none()) field = nb::cast<const Graph&>(value.attr("_graph"));
  } else if (!nb::try_cast(value, field)) {
    throw BadInput(fmt::format("it cannot be {}", nb::repr(value).c_str()));
  }
}

template <class T>
void read_field(nb::handle object, const std::string& name, T& field) {
  try {
    read(object.attr(name.c_str()), field);
  } catch (const BadInput& error) {
    const nb::str owner(object.type().attr("__name__"));
    throw BadInput(fmt::format("{}.{}: {}", owner.c_str(), name, error.what()));
  }
}

template <HasFields T>
T struct_from(nb::handle object) {
  T attributes;
  for_each_field(attributes,
                 [&](const std::string& name, auto& field) { read_field(object, name, field); });
  return attributes;
}

/// A field's type and its default, as Python's source has them.
template <class T>
std::pair<std::string, std::string> describe(const T& field) {
  if constexpr (std::is_same_v<T, Activation>) {
    return {"Activation", fmt::format("Activation(\"{}\")", name_of(field.kind))};
  } else if constexpr (HasNames<T>) {
    return {fmt::format("Literal[\"{}\"]", fmt::join(names_of(field), "\", \"")),
            fmt::format("\"{}\"", name_of(field))};
  } else if constexpr (std::is_same_v<T, DType>) {
    return {"DTypeLike", fmt::format("\"{}\"", to_string(field))};
  } else if constexpr (std::is_same_v<T, Encoding>) {
    return {"Encoding | DTypeLike", fmt::format("\"{}\"", to_string(field.dtype))};
  } else if constexpr (std::is_same_v<T, std::optional<Encoding>>) {
    return {"Encoding | DTypeLike | None", "None"};
  } else if constexpr (std::is_same_v<T, Subgraph>) {
    return {"Graph | None", "None"};
  } else if constexpr (std::is_same_v<T, Ints>) {
    return {"Sequence[int]", "()"};
  } else if constexpr (std::is_same_v<T, bool>) {
    return {"bool", field ? "True" : "False"};
  } else {
    static_assert(std::is_arithmetic_v<T>);
    return {std::is_integral_v<T> ? "int" : "float", fmt::to_string(field)};
  }
}

template <HasFields T>
nb::list describe_fields(T attributes) {
  nb::list fields;
  for_each_field(attributes, [&](const std::string& name, const auto& field) {
    const auto [type, usual] = describe(field);
    fields.append(nb::make_tuple(name, type, usual));
  });
  return fields;
}

struct Entry {
  std::string_view name;
  Op (*read)(nb::handle);
  nb::list (*describe)();  ///< null for one that Python defines by hand
};

template <class T>
constexpr Entry entry_for() {
  if constexpr (std::is_same_v<T, Custom>) {
    return {T::name, [](nb::handle op) { return Op(custom_from(op)); }, nullptr};
  } else {
    return {T::name, [](nb::handle op) { return Op(struct_from<T>(op)); },
            [] { return describe_fields(T{}); }};
  }
}

template <class... Ts>
constexpr auto entries_for(TypeList<Ts...>) {
  return std::array{entry_for<Ts>()...};
}

constexpr auto entries = entries_for(Operators());

}  // namespace

Op op_from(nb::handle op) {
  if (nb::hasattr(op, "_name") && !op.is_type()) {
    const auto* entry = std::ranges::find(entries, text_from(op.attr("_name")), &Entry::name);
    if (entry != entries.end()) return entry->read(op);
  }
  throw BadInput(fmt::format("expected an operator of junco.ops, found {}", nb::repr(op).c_str()));
}

void bind_operators(nb::module_& module) {
  module.def("describe_activation", [] { return describe_fields(Activation{}); });
  module.def("describe_operators", [] {
    nb::dict all;
    for (const Entry& entry : entries) {
      if (entry.describe != nullptr) all[to_python(entry.name)] = entry.describe();
    }
    return all;
  });
}

}  // namespace junco::python
