#include "report/step_nodes.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "io/text.hpp"

namespace junco::cli {
namespace {

constexpr std::size_t longest_name = 28;
constexpr std::size_t most_nodes = 4;

/// Keeps the end, since exporters write names as paths.
std::string shortened(std::string_view name) {
  if (name.size() <= longest_name) return std::string(name);
  name.remove_prefix(name.size() - longest_name + 2);
  const auto continues_character = [](char byte) { return (byte & 0xc0) == 0x80; };
  while (!name.empty() && continues_character(name.front())) name.remove_prefix(1);
  return ".." + std::string(name);
}

}  // namespace

std::vector<StepNode> parse_nodes(std::string_view nodes) {
  std::vector<StepNode> list;
  while (!nodes.empty()) {
    StepNode& node = list.emplace_back();
    node.label = nodes.substr(0, nodes.find_first_of(" ,"));
    nodes.remove_prefix(node.label.size());
    if (nodes.starts_with(" \"")) {
      const std::size_t end = std::min(nodes.find("\", ", 2), nodes.size() - 1);
      node.name = nodes.substr(2, end - 2);
      nodes.remove_prefix(end + 1);
    }
    nodes.remove_prefix(std::min(nodes.find_first_not_of(", "), nodes.size()));
  }
  return list;
}

std::string short_nodes(std::string_view nodes) {
  const std::vector<StepNode> list = parse_nodes(nodes);
  std::string text;
  for (std::size_t i = 0; i < std::min(list.size(), most_nodes); ++i) {
    text.append(i > 0 ? ", " : "").append(list[i].label);
    if (i == 0 && !list[i].name.empty()) text += fmt::format(" \"{}\"", shortened(list[i].name));
  }
  if (list.size() > most_nodes) text += fmt::format(" and {} more", list.size() - most_nodes);
  return io::printable(text);
}

}  // namespace junco::cli
