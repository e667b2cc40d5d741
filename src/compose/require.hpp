#pragma once

#include <utility>

#include <fmt/core.h>

#include "junco/error.hpp"
#include "junco/type.hpp"

// The engine has these in core/, which code outside the library cannot reach.

namespace junco::compose {

template <class E = BadInput, class... Arguments>
void require(bool holds, fmt::format_string<Arguments...> message, Arguments&&... arguments) {
  if (!holds) throw E(fmt::format(message, std::forward<Arguments>(arguments)...));
}

constexpr bool is_float(DType dtype) {
  return dtype == DType::f32 || dtype == DType::f16 || dtype == DType::bf16 || dtype == DType::f64;
}

}  // namespace junco::compose
