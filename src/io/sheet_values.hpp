#pragma once

#include "io/sheet.hpp"

namespace junco::io {

struct SheetValues {
  /// All of them, in a list: 64-bit integers if they are written as such, and else float64.
  Tensor numbers;
  std::int64_t rows = 0;
  /// 0 if the rows differ in length.
  std::int64_t columns = 0;
};

/// Reads each cell after the index columns. Throws BadInput, which gives the line and the column.
SheetValues read_values(const Sheet& sheet, const TableOptions& options);

/// Such as "line 2, column 5", for a character of the row's line.
std::string place_of(const Row& row, const char* at);

/// The first comma between two digits, or null.
const char* find_tight_comma(std::string_view text);

}  // namespace junco::io
