#pragma once

#include <string>
#include <string_view>
#include <type_traits>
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

/// Says which limit, and how to raise it. A reader stops at one, and looks for no more blockers.
class PastLimit : public Unsupported {
 public:
  using Unsupported::Unsupported;
};

/// Compiled once for each kind of error, which keeps thousands of checks small.
template <class E>
[[noreturn, gnu::noinline]] void throw_formatted(fmt::string_view message, fmt::format_args args) {
  throw E(fmt::vformat(message, args));
}

template <class E = BadInput, class... Args>
[[noreturn]] void fail(fmt::format_string<Args...> message, Args&&... args) {
  throw_formatted<E>(message, fmt::make_format_args(args...));
}

template <class E = BadInput, class... Args>
void check(bool condition, fmt::format_string<Args...> message, Args&&... args) {
  if (!condition) throw_formatted<E>(message, fmt::make_format_args(args...));
}

/// For a `catch` block: throws the error again, with `where` before its message.
[[noreturn]] void rethrow_from(std::string_view where, bool blames_model);

/// Runs `body`, and puts `where()` before the message of any error. Rules that serve both models
/// and inputs throw BadInput; `Blame` is the type that such an error leaves with.
template <class Blame = BadInput, class Where, class Body>
  requires std::is_same_v<Blame, BadInput> || std::is_same_v<Blame, InvalidModel>
decltype(auto) with_context(const Where& where, const Body& body) {
  try {
    return body();
  } catch (const Error&) {
    rethrow_from(where(), std::is_same_v<Blame, InvalidModel>);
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
