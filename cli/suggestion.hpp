#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace junco::cli {

/// Such as `; did you mean "bench"?`, to end a message. Empty unless a name is close to `typed`.
std::string suggestion(std::string_view typed, const std::vector<std::string>& names);

}  // namespace junco::cli
