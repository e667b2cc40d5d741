#include "input/ports.hpp"

#include <algorithm>
#include <charconv>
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

Shape parse_shape(std::string_view text) {
  std::vector<std::int64_t> extents;
  for (const char* at = text.begin();; ++at) {
    const auto [end, error] = std::from_chars(at, text.end(), extents.emplace_back());
    if (error != std::errc() || extents.back() < 0) break;
    if (end == text.end()) return Shape(extents);
    if (*end != ',' && *end != 'x') break;
    at = end;
  }
  throw UsageError(
      fmt::format("--shape: expected extents such as 1,3,224,224, found \"{}\"", text));
}

bool can_take(const Shape& declared, const Shape& shape) {
  const auto fits = [](std::int64_t open, std::int64_t extent) {
    return open == Shape::unknown || open == extent;
  };
  return !declared.has_rank() || std::ranges::equal(declared, shape, fits);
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

std::vector<Port> with_shapes(std::span<const Port> inputs, const std::vector<std::string>& texts) {
  const Ports ports{inputs};
  std::vector<Port> shaped(inputs.begin(), inputs.end());
  for (const std::string& text : texts) {
    const std::size_t split = text.rfind('=');
    const bool is_named = split != std::string::npos;
    const Shape shape = parse_shape(is_named ? text.substr(split + 1) : text);
    const auto named = is_named ? ports.find(text.substr(0, split)) : std::nullopt;
    if (is_named && !named) ports.refuse_name(text.substr(0, split));

    std::string declared;
    bool is_taken = false;
    for (std::size_t i = 0; i < inputs.size(); ++i) {
      if (is_named && named != i) continue;
      declared += fmt::format("; \"{}\" is {}", inputs[i].name, to_string(shaped[i].type.shape));
      if (!can_take(shaped[i].type.shape, shape)) continue;
      shaped[i].type.shape = shape;
      is_taken = true;
    }
    if (!is_taken) throw BadInput(fmt::format("--shape {} fits no input{}", text, declared));
  }
  return shaped;
}

}  // namespace junco::cli
