#pragma once

#include <filesystem>
#include <string_view>

namespace junco::io {

/// Writes a file whole or not at all, by renaming a temporary one. An existing file keeps its
/// permissions, a link is followed, and a pipe or device is written directly. Throws FileError.
void write_file(const std::filesystem::path& path, std::string_view bytes);

}  // namespace junco::io
