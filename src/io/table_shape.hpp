#pragma once

#include "io/table.hpp"

namespace junco::io {

/// A text's numbers in a shape that suits `input`, without its headings and its index. They are
/// 64-bit integers if they are written as such, and else float64. Throws as `fit_table` does.
Tensor shaped_numbers(std::string_view text, const Shape& input, const TableOptions& options,
                      Notices& notices);

}  // namespace junco::io
