#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "junco/graph.hpp"

// A model's inputs or outputs, as flags name them.

namespace junco::cli {

struct Ports {
  std::span<const Port> all;
  std::string_view role = "input";

  /// By name, or else by alias.
  std::optional<std::size_t> find(std::string_view name) const;
  /// Such as `the model's inputs are "a", "b"`.
  std::string listing() const;
  /// Throws BadInput, with a suggestion.
  [[noreturn]] void refuse_name(std::string_view name) const;
  std::vector<std::string> names() const;
};

/// A file or folder, and the port that it is for, if that was said.
struct Request {
  std::optional<std::size_t> port;
  std::string path;
};

/// From `[NAME=]FILE`.
std::vector<Request> parse_requests(const Ports& ports, const std::vector<std::string>& texts);

}  // namespace junco::cli
