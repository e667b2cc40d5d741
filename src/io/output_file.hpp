#pragma once

#include <filesystem>
#include <functional>
#include <string_view>

namespace junco::io {

/// Holds back the signals that end a program, such as Ctrl-C's, until `write` is over, so that it
/// leaves no temporary file. They still interrupt a wait for a pipe.
void without_interruption(const std::function<void()>& write);

/// Whole or not at all. Throws FileError.
void write_whole_file(const std::filesystem::path& path, std::string_view bytes);

}  // namespace junco::io
