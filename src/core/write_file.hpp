#pragma once

#include <filesystem>
#include <string_view>

#include "junco/list.hpp"

namespace junco {

/// Writes the pieces as one file, whole or not at all, by renaming a temporary one. An existing
/// file keeps its permissions, a link is followed, and a pipe or device is written directly. Throws
/// FileError.
void write_file(const std::filesystem::path& path, List<std::string_view> pieces);

}  // namespace junco
