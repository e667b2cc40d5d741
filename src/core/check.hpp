#pragma once

#include <string>
#include <string_view>
#include <utility>

#include <fmt/core.h>

#include "junco/error.hpp"
#include "junco/type.hpp"

namespace junco {

/// Formats a value through its `to_string`.
template <class T>
struct ToStringFormatter {
  constexpr auto parse(fmt::format_parse_context& context) { return context.begin(); }
  auto format(const T& value, fmt::format_context& context) const {
    return fmt::format_to(context.out(), "{}", to_string(value));
  }
};

template <class E = BadInput, class... Args>
[[noreturn]] void fail(fmt::format_string<Args...> message, Args&&... args) {
  throw E(fmt::format(message, std::forward<Args>(args)...));
}

template <class E = BadInput, class... Args>
void check(bool condition, fmt::format_string<Args...> message, Args&&... args) {
  if (!condition) fail<E>(message, std::forward<Args>(args)...);
}

/// Runs `body`, and puts `where()` before the message of any error. Rules that serve both models
/// and inputs throw BadInput; `Blame` is the type that such an error leaves with.
template <class Blame = BadInput, class Where, class Body>
decltype(auto) with_context(const Where& where, const Body& body) {
  try {
    return body();
  } catch (const BadInput& error) {
    fail<Blame>("{}: {}", where(), error.what());
  } catch (const InvalidModel& error) {
    fail<InvalidModel>("{}: {}", where(), error.what());
  } catch (const Unsupported& error) {
    fail<Unsupported>("{}: {}", where(), error.what());
  }
}

}  // namespace junco

template <>
struct fmt::formatter<junco::DType> : junco::ToStringFormatter<junco::DType> {};
template <>
struct fmt::formatter<junco::Shape> : junco::ToStringFormatter<junco::Shape> {};
template <>
struct fmt::formatter<junco::Encoding> : junco::ToStringFormatter<junco::Encoding> {};
template <>
struct fmt::formatter<junco::TensorType> : junco::ToStringFormatter<junco::TensorType> {};
