#include "report/text_table.hpp"

#include <algorithm>

namespace junco::cli {

std::string lay_out(const std::vector<Row>& rows, std::size_t numbers) {
  // A column grows no wider for one long cell, which pushes the rest of its own line instead.
  constexpr std::size_t widest_column = 48;
  std::vector<std::size_t> widths(rows.front().size());
  for (const Row& row : rows) {
    for (std::size_t i = 0; i < row.size(); ++i) {
      widths[i] = std::clamp(row[i].size(), widths[i], widest_column);
    }
  }
  std::string text;
  for (const Row& row : rows) {
    for (std::size_t i = 0; i < row.size(); ++i) {
      const std::string padding(widths[i] - std::min(widths[i], row[i].size()), ' ');
      text += (i < numbers ? padding + row[i] : row[i] + padding) + "  ";
    }
    text.erase(text.find_last_not_of(' ') + 1);
    text += '\n';
  }
  return text;
}

}  // namespace junco::cli
