#include "io/number_text.hpp"

#include <algorithm>
#include <array>

#include "io/text.hpp"

namespace junco::io {

std::vector<std::string_view> split_words(std::string_view text, std::string_view ends) {
  std::vector<std::string_view> words;
  for (std::size_t end = 0, start = 0;
       (start = text.find_first_not_of(ends, end)) != std::string_view::npos;) {
    end = std::min(text.find_first_of(ends, start), text.size());
    words.push_back(text.substr(start, end - start));
  }
  return words;
}

std::optional<double> parse_real(std::string_view word) {
  if (const auto number = parse_as<double>(word)) return number;
  const std::string lower = lower_case(word);
  if (lower == "true" || lower == "false") return lower == "true" ? 1 : 0;
  return {};
}

bool is_missing(std::string_view word) {
  constexpr auto marks = std::to_array<std::string_view>(
      {"", "na", "n/a", "#n/a", "#na", "#nv", "<na>", "null", "none", "missing", "?", "-", "."});
  const std::string lower = lower_case(word);
  const bool is_spreadsheet_error =
      lower.starts_with("err:") ||
      (word.starts_with('#') && word.find(' ') == std::string_view::npos &&
       (word.ends_with('!') || word.ends_with('?')));
  return is_spreadsheet_error || std::ranges::count(marks, lower) > 0;
}

std::optional<std::string> with_plain_marks(std::string_view word, char decimal) {
  const char thousands = decimal == ',' ? '.' : ',';
  const std::size_t whole_end = std::min(word.find(decimal), word.size());
  const std::size_t whole_start = word.starts_with('-') || word.starts_with('+') ? 1 : 0;
  const bool is_grouped = word.find(thousands) != std::string_view::npos;
  if (is_grouped && word.substr(whole_start).starts_with('0')) return {};
  std::string plain;
  for (std::size_t at = 0; at < word.size(); ++at) {
    const bool ends_group =
        is_grouped && at > whole_start && at < whole_end && (whole_end - at) % 4 == 0;
    if (ends_group != (word[at] == thousands)) return {};
    if (!ends_group) plain += word[at] == decimal ? '.' : word[at];
  }
  return plain;
}

}  // namespace junco::io
