#include "io/cells.hpp"

#include <algorithm>

#include "io/text.hpp"

namespace junco::io {
namespace {

/// The place of the quote that closes the one which `text` starts with.
std::size_t closing_quote(std::string_view text) {
  std::size_t at = text.find('"', 1);
  while (at != nowhere && text.substr(at).starts_with("\"\"")) at = text.find('"', at + 2);
  return at;
}

/// Takes the first cell off `rest`, up to its delimiter. Quotes count only around a whole cell.
Cell take_cell(std::string_view& rest, std::string_view ends) {
  const auto take_until = [&](std::size_t from) {
    const std::string_view taken = rest.substr(0, rest.find_first_of(ends, from));
    rest.remove_prefix(taken.size());
    return trimmed(taken);
  };
  while (rest.starts_with(' ')) rest.remove_prefix(1);
  const std::size_t close = rest.starts_with('"') ? closing_quote(rest) : nowhere;
  if (close == nowhere) return {take_until(0)};
  const std::string_view text = take_until(close);
  return text.size() == close + 1 ? Cell{trimmed(text.substr(1, close - 1)), true} : Cell{text};
}

}  // namespace

std::vector<Cell> split_cells(std::string_view line, char delimiter) {
  const bool is_spaced = delimiter == ' ';
  const std::string_view ends = is_spaced ? " \t" : std::string_view(&delimiter, 1);
  std::vector<Cell> cells;
  for (;; line.remove_prefix(1)) {
    if (is_spaced) line = trimmed(line);
    cells.push_back(take_cell(line, ends));
    if (line.empty()) return cells;
  }
}

std::string text_of(const Cell& cell) {
  std::string text;
  for (std::size_t i = 0; i < cell.text.size(); ++i) {
    text += cell.text[i];
    if (cell.is_quoted && cell.text[i] == '"') ++i;
  }
  return text;
}

bool is_between_digits(std::string_view text, std::size_t at) {
  return at > 0 && at + 1 < text.size() && is_digit(text[at - 1]) && is_digit(text[at + 1]);
}

char find_delimiter(std::span<const std::string_view> lines, bool has_decimal_commas) {
  constexpr std::string_view by_strength = ";|\t,:";
  // One at the edge of a line may only indent or end it, so it counts if there is no other.
  std::size_t within = nowhere;
  std::size_t at_edge = nowhere;
  for (const std::string_view line : lines) {
    const std::size_t first = line.find_first_not_of(";|\t,: ");
    const std::size_t last = line.find_last_not_of(";|\t,: ");
    if (first == nowhere) continue;
    bool is_quoted = false;
    for (std::size_t at = 0; at < line.size(); ++at) {
      const char c = line[at];
      is_quoted ^= c == '"';
      const bool is_decimal = c == ',' && has_decimal_commas && is_between_digits(line, at);
      const bool is_padding = c == '\t' && at > 0 && line[at - 1] == ',';
      if (is_quoted || is_decimal || is_padding) continue;
      std::size_t& strongest = at > first && at < last ? within : at_edge;
      strongest = std::min(strongest, by_strength.find(c));
    }
  }
  const std::size_t found = within != nowhere ? within : at_edge;
  return found == nowhere ? ' ' : by_strength[found];
}

}  // namespace junco::io
