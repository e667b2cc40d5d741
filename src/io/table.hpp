#pragma once

#include <cstddef>
#include <optional>
#include <string>

#include "io/convert.hpp"

// Tensors as text: numbers with separators between them.

namespace junco::io {

/// A text file, in UTF-8. It is parsed for an input, whose shape may settle what it leaves in
/// doubt.
struct Table {
  std::string text;
};

enum class Decimal { unknown, point, comma };

/// What text means to a quantized input.
enum class Numbers { unknown, stored, real };

/// What the user says of a table. The rest is found from the text, or else asked for.
struct TableOptions {
  std::optional<std::size_t> heading_lines = {};
  std::optional<std::size_t> index_columns = {};
  Decimal decimal = Decimal::unknown;
  /// What stands in for a missing value.
  std::optional<double> missing = {};
  bool skips_empty_rows = false;
  Numbers numbers = Numbers::unknown;
};

/// Gives the numbers the input's shape and type. Throws BadInput, which gives the line and the
/// column, and for a text that can be read in two ways, the flag that settles it.
Tensor fit_table(const Table& table, const TensorType& input, const TableOptions& options,
                 Guessing guessing, Notices& notices);

}  // namespace junco::io
