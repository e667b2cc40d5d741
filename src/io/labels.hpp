#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "io/convert.hpp"

namespace junco::io {

/// The name of each of `classes` classes, from the lines of a label file; a class may have an empty
/// one. Throws BadInput, which gives both counts, if the lines do not fit.
std::vector<std::string> fit_labels(std::vector<std::string> lines, std::size_t classes,
                                    Notices& notices);

}  // namespace junco::io
