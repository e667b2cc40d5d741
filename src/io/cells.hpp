#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

// The cells of CSV and its relatives, for tables of numbers and of labels.

namespace junco::io {

struct Cell {
  /// A view of the line, without the quotes or spaces around it.
  std::string_view text;
  bool is_quoted = false;

  bool is_blank() const { return text.empty(); }
};

/// A delimiter within double quotes is text. A space stands for any run of spaces and tabs.
std::vector<Cell> split_cells(std::string_view line, char delimiter);

/// Its text, with each doubled quote made single.
std::string text_of(const Cell& cell);

/// The strongest of `; | tab , :` that parts the lines' cells, or else a space. With
/// `has_decimal_commas`, a comma between two digits parts nothing.
char find_delimiter(std::span<const std::string_view> lines, bool has_decimal_commas = false);

/// Whether the comma at that place has a digit on each side.
bool is_between_digits(std::string_view text, std::size_t at);

}  // namespace junco::io
