#pragma once

#include <cstddef>
#include <string_view>
#include <vector>

#include "io/cells.hpp"
#include "io/table.hpp"

// A text's headings, rows and columns, before any cell is read as a number.

namespace junco::io {

struct Row {
  /// Of its line, from 1.
  std::size_t number;
  std::string_view line;
  std::vector<Cell> cells;

  /// Whether it holds nothing. A lone `""` is something: pandas's missing value in one column.
  bool is_empty() const;
};

/// Views of a text.
struct Sheet {
  /// Titles and the names of columns.
  std::vector<Row> headings;
  /// An empty one is among them only where it may stand for missing values.
  std::vector<Row> rows;
  /// As for `split_cells`. For nested lists it is a line end, since brackets show their rows.
  char delimiter = ' ';
  /// The most cells in a row.
  std::size_t width = 0;

  bool is_nested() const { return delimiter == '\n'; }
  /// The heading that has a cell for each column, or null.
  const Row* column_names() const;
};

Sheet read_sheet(std::string_view text, const TableOptions& options);

/// How many of the first columns the headings show to be an index, as pandas and R write it.
std::size_t count_index_columns(const Sheet& sheet);

/// Whether the cells are integers that go up by one from `first`.
bool counts_from(std::int64_t first, std::span<const Cell> cells);

/// Of the rows that are not empty, from `first_row` on. A row that is too short gives a blank cell.
std::vector<Cell> column_of(const Sheet& sheet, std::size_t column, std::size_t first_row = 0);

}  // namespace junco::io
