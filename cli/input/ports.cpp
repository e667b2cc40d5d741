#include "input/ports.hpp"

#include <algorithm>
#include <filesystem>

#include <fmt/core.h>

#include "io/text.hpp"
#include "messages.hpp"
#include "suggestion.hpp"

namespace junco::cli {
namespace {

bool file_exists(const std::string& path) {
  std::error_code ignored;
  return std::filesystem::exists(path, ignored);
}

// Names and paths may both hold '=', so the split is where a port and a file really exist.
Request parse_request(const std::string& text, const Ports& ports) {
  Request likeliest{{}, text};
  std::optional<std::string> unknown_name;
  for (std::size_t at = text.find('='); at != std::string::npos; at = text.find('=', at + 1)) {
    Request split{ports.find(text.substr(0, at)), text.substr(at + 1)};
    if (split.port && file_exists(split.path)) return split;
    if (split.port) likeliest = split;
    if (file_exists(split.path)) unknown_name = text.substr(0, at);
  }
  if (file_exists(text)) return {{}, text};
  if (unknown_name) ports.refuse_name(*unknown_name);
  return likeliest;
}

}  // namespace

std::optional<std::size_t> Ports::find(std::string_view name) const {
  auto port = std::ranges::find(all, name, &Port::name);
  if (port == all.end() && !name.empty()) port = std::ranges::find(all, name, &Port::alias);
  if (port == all.end()) return {};
  return port - all.begin();
}

std::vector<std::string> Ports::names() const {
  std::vector<std::string> names;
  for (const Port& port : all) {
    names.push_back(port.name);
    if (!port.alias.empty() && port.alias != port.name) names.push_back(port.alias);
  }
  return names;
}

std::string Ports::listing() const {
  return fmt::format("the model's {}s are {}", role, io::quoted_list(names()));
}

void Ports::refuse_name(std::string_view name) const {
  throw BadInput(
      fmt::format("there is no {} \"{}\"; {}{}", role, name, listing(), suggestion(name, names())));
}

std::vector<Request> parse_requests(const Ports& ports, const std::vector<std::string>& texts) {
  std::vector<Request> requests(texts.size());
  std::ranges::transform(texts, requests.begin(),
                         [&](const std::string& text) { return parse_request(text, ports); });
  return requests;
}

}  // namespace junco::cli
