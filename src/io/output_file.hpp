#pragma once

#include <filesystem>
#include <string_view>

namespace junco::io {

/// Whole or not at all. Throws FileError.
void write_text_file(const std::filesystem::path& path, std::string_view text);

}  // namespace junco::io
