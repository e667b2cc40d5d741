#pragma once

#include <vector>

#include "io/pixel_range.hpp"
#include "report/classes.hpp"

namespace junco::cli {

/// Throws an Error that adds a line for each named range to `problem`. For a classifier, the line
/// has the class that comes first under that range.
[[noreturn]] void offer_ranges(const io::UnknownRange& problem, const ModelFile& file,
                               InputArguments arguments, const std::vector<Request>& requests,
                               const Labeller& labeller);

}  // namespace junco::cli
