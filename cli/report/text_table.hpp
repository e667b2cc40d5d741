#pragma once

#include <string>
#include <vector>

namespace junco::cli {

using Row = std::vector<std::string>;

/// Rows of one length as columns. The first `numbers` columns are aligned to the right.
std::string lay_out(const std::vector<Row>& rows, std::size_t numbers);

}  // namespace junco::cli
