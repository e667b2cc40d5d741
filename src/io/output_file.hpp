#pragma once

#include <filesystem>
#include <functional>
#include <string_view>

namespace junco::io {

/// Holds back the signals that end a program, such as Ctrl-C's, until `write` is over, so that it
/// leaves no temporary file. They still interrupt a wait for a pipe.
void without_interruption(const std::function<void()>& write);

/// Whether it is the file that standard output was redirected to, as "/dev/stdout" may be.
bool is_standard_output(const std::filesystem::path& path);

/// Whether writing one would replace the other, by any spelling or link. Neither need exist.
/// A pipe or a device is never replaced.
bool are_one_file(const std::filesystem::path& a, const std::filesystem::path& b);

/// Throws the FileError that `write_whole_file` would, as far as that can be known beforehand.
void check_output(const std::filesystem::path& path);

/// Whole or not at all. Throws FileError.
void write_whole_file(const std::filesystem::path& path, std::string_view bytes);

}  // namespace junco::io
