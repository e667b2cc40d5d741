#pragma once

#include <filesystem>
#include <string_view>

#include "junco/list.hpp"

namespace junco {

/// Writes the pieces as one file, whole or not at all, by renaming a temporary one. An existing
/// file keeps its permissions, a link is followed, and a pipe or device is written directly. Throws
/// FileError.
void write_file(const std::filesystem::path& path, List<std::string_view> pieces);

/// Throws the FileError that `write_file` would for a missing folder or a lack of permission.
void check_writable(const std::filesystem::path& path);

/// Unlike std::filesystem::canonical, this also follows a link to a file that does not exist yet.
/// The links must not form a cycle.
std::filesystem::path follow_links(std::filesystem::path path);

}  // namespace junco
