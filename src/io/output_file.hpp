#pragma once

#include <filesystem>
#include <string_view>

namespace junco::io {

/// Whether writing one would replace the other, by any spelling or link. Neither need exist.
/// A pipe or a device is never replaced.
bool are_one_file(const std::filesystem::path& a, const std::filesystem::path& b);

/// Throws the FileError that `write_whole_file` would, as far as that can be known beforehand.
void check_output(const std::filesystem::path& path);

/// Whole or not at all. Throws FileError.
void write_whole_file(const std::filesystem::path& path, std::string_view bytes);

}  // namespace junco::io
