#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

namespace junco::io {

/// Labels as a spreadsheet, pandas or R saves them.
struct LabelTable {
  std::vector<std::string> names;
  /// The class of each name, from 0. Empty if the table does not say.
  std::vector<std::size_t> indices;
};

/// Empty unless the lines have several columns, and a heading or a column of indices to show it.
std::optional<LabelTable> parse_label_table(const std::vector<std::string>& lines);

/// Whether a column of names may be called so.
bool is_name_heading(std::string_view text);

}  // namespace junco::io
