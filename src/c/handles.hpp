#pragma once

#include <charconv>
#include <string>
#include <vector>

#include <fmt/core.h>

#include "junco/junco.h"
#include "junco/junco.hpp"

// NOLINTBEGIN(readability-identifier-naming): C's names
struct junco_options {
  junco::Options options;
};

struct junco_model {
  junco::Model model;
  std::vector<std::string> signatures = model.signatures();
  std::vector<std::string> warnings = model.warnings();
};

struct junco_tensor {
  junco::Tensor tensor;
};

struct junco_session {
  junco::Model model;
  junco::Session session{model};
  // Kept for their capacity.
  std::vector<junco::Tensor> inputs = {};
  std::vector<junco::Tensor> outputs = {};
};
// NOLINTEND(readability-identifier-naming)

namespace junco::c {

/// A `junco_type` is a TensorType under another name.
inline const junco_type* handle_of(const TensorType& type) {
  return reinterpret_cast<const junco_type*>(&type);
}

/// For a `catch` block: keeps the message of what was thrown, and gives its status.
junco_status status_of_exception() noexcept;

template <class Body>
junco_status attempt(const Body& body) noexcept {
  try {
    body();
    return JUNCO_OK;
  } catch (...) {
    return status_of_exception();
  }
}

template <class T>
T* required(T* pointer, const char* name) {
  if (pointer == nullptr) throw BadInput(std::string(name) + " is NULL");
  return pointer;
}

template <class T = int>
T parse_number(std::string_view key, std::string_view text) {
  T number = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
  if (error == std::errc() && end == text.end()) return number;
  throw BadInput(fmt::format("{}: expected a {}number, found \"{}\"", key,
                             std::is_integral_v<T> ? "whole " : "", text));
}

inline Options or_defaults(const junco_options* options) {
  return options ? options->options : Options();
}

}  // namespace junco::c
