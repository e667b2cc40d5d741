#pragma once

#include <charconv>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

// How numbers are spelled in text.

namespace junco::io {

/// What may stand between two numbers.
constexpr std::string_view word_ends = ",;:| \t[](){}\"'";

/// Views of `text`, none of them empty.
std::vector<std::string_view> split_words(std::string_view text, std::string_view ends = word_ends);

/// Empty unless the whole word is such a number.
template <class T>
std::optional<T> parse_as(std::string_view word) {
  if (word.size() > 1 && word[0] == '+' && word[1] != '-') word.remove_prefix(1);
  T value{};
  const auto [end, error] = std::from_chars(word.begin(), word.end(), value);
  return end == word.end() && error == std::errc() ? std::optional(value) : std::nullopt;
}

/// Also reads "true" and "false".
std::optional<double> parse_real(std::string_view word);

/// Whether it is empty, or what a program writes where it has no value, such as "NA" or "#DIV/0!".
bool is_missing(std::string_view word);

/// "1234.5" of "1,234.5", or of "1.234,5" if the `decimal` mark is a comma. Empty if the other mark
/// does not part thousands.
std::optional<std::string> with_plain_marks(std::string_view word, char decimal);

}  // namespace junco::io
