#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "io/convert.hpp"

// Tensors as text: numbers with separators between them.

namespace junco::io {

struct Table {
  /// All of them, in a list: 64-bit integers if they are written as such, and else float64.
  Tensor numbers;
  std::int64_t rows = 0;
  /// 0 if the rows differ in length.
  std::int64_t columns = 0;
  /// Where a comma first stands between two digits, such as "line 1, column 2"; else empty.
  std::string first_tight_comma;
  /// How many numbers there would be if those were decimal commas.
  std::int64_t count_with_decimal_commas = 0;
  /// What was skipped.
  Notices notices;
};

/// Throws BadInput, which gives the line and the column.
Table parse_table(std::string_view text);

/// What text means to a quantized input.
enum class Numbers { stored_if_whole, stored, real };

/// Gives the numbers the input's shape and type, or throws BadInput.
Tensor fit_table(const Table& table, const TensorType& input, Numbers meaning, Notices& notices);

}  // namespace junco::io
