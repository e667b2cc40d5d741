#pragma once

#include <string>
#include <string_view>
#include <vector>

// The text in which a profile lists a step's nodes, such as `conv "stem", add "sum"`.

namespace junco::cli {

struct StepNode {
  std::string_view label;
  std::string_view name;
};

/// Views of `nodes`.
std::vector<StepNode> parse_nodes(std::string_view nodes);

/// For a terminal: the first few labels, and the end of the first name.
std::string short_nodes(std::string_view nodes);

}  // namespace junco::cli
