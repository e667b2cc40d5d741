#pragma once

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <map>
#include <optional>

#include <CLI/CLI.hpp>
#include <fmt/format.h>

#include "io/text.hpp"
#include "suggestion.hpp"

// The kinds of value that flags take. They are inline, since each file with CLI11 is slow to build.

namespace junco::cli {

inline CLI::Validator number(const std::string& expected, bool (*accepts)(float)) {
  const auto validate = [=](const std::string& text) -> std::string {
    char* end = nullptr;
    const float value = std::strtof(text.c_str(), &end);
    if (!text.empty() && *end == '\0' && std::isfinite(value) && accepts(value)) return {};
    return fmt::format("expected {}, found \"{}\"", expected, text);
  };
  return {validate, ""};
}

inline CLI::Validator positive_number() {
  return number("a number above 0", [](float value) { return value > 0; });
}

inline CLI::Validator zero_or_more() {
  return number("0 or more", [](float value) { return value >= 0; });
}

inline std::optional<std::size_t> parse_size(const std::string& text) {
  char* end = nullptr;
  const double count = std::strtod(text.c_str(), &end);
  const std::string unit = io::lower_case(end);
  const std::size_t power = unit.empty() ? 0 : std::string_view(" kmg").find(unit[0]);
  const bool has_unit = unit.size() <= 1 || unit.substr(1) == "b" || unit.substr(1) == "ib";
  if (power == std::string_view::npos || !has_unit) return {};
  const double bytes = std::ldexp(count, 10 * static_cast<int>(power));
  return bytes >= 1 && bytes < 0x1p63 ? std::optional(static_cast<std::size_t>(bytes))
                                      : std::nullopt;
}

inline CLI::Validator one_of(const std::vector<std::string>& names) {
  const auto validate = [names](const std::string& text) -> std::string {
    if (std::ranges::count(names, text) > 0) return {};
    return fmt::format("expected one of {}, found \"{}\"{}", io::quoted_list(names), text,
                       suggestion(text, names));
  };
  return {validate, fmt::format("{{{}}}", fmt::join(names, ","))};
}

inline CLI::Option* add_file(CLI::App& app, const std::string& flag, std::string& path,
                             const std::string& help) {
  const auto validate = [](const std::string& text) -> std::string {
    return text.empty() ? "expected a file name, found an empty one" : "";
  };
  return app.add_option(flag, path, help)->type_name("FILE")->check(validate);
}

// A list takes one word at a time, so that it cannot swallow the model's path.
template <class T>
CLI::Option* add_list(CLI::App& app, const std::string& flag, std::vector<T>& values,
                      const std::string& help) {
  return app.add_option(flag, values, help)->allow_extra_args(false);
}

template <class T>
CLI::Option* add_choice(CLI::App& app, const std::string& flag, T& value,
                        const std::map<std::string, T>& choices, const std::string& help) {
  const auto choose = [&value, choices](const std::string& name) { value = choices.at(name); };
  std::vector<std::string> names(choices.size());
  std::ranges::transform(choices, names.begin(), [](const auto& choice) { return choice.first; });
  return app.add_option_function<std::string>(flag, choose, help)
      ->type_name("NAME")
      ->check(one_of(names));
}

/// For a value that is empty unless the flag is given.
template <class T>
CLI::Option* add_optional(CLI::App& app, const std::string& flag, std::optional<T>& value,
                          const std::string& help) {
  return app.add_option_function<T>(
      flag, [&value](const T& given) { value = given; }, help);
}

/// Takes bytes, or a number with K, M or G, which are powers of 1024.
inline void add_size(CLI::App& app, const std::string& flag, std::size_t& bytes,
                     const std::string& help) {
  const auto validate = [](const std::string& text) -> std::string {
    if (parse_size(text)) return {};
    return fmt::format("expected a size such as 4096, 500M or 2G, found \"{}\"", text);
  };
  const auto set = [&bytes](const std::string& text) { bytes = parse_size(text).value_or(0); };
  app.add_option_function<std::string>(flag, set, help)
      ->type_name("SIZE")
      ->check(validate)
      ->group("Limits");
}

}  // namespace junco::cli
