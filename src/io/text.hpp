#pragma once

#include <cstdint>
#include <filesystem>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/printable.hpp"

namespace junco::io {

constexpr std::size_t nowhere = std::string_view::npos;

/// Whether it starts with UTF-16's byte-order mark.
bool is_utf16(std::span<const std::uint8_t> file);

/// A UTF-8 file, or a UTF-16 one with a byte-order mark, as UTF-8 without that mark.
std::string decode_text(std::span<const std::uint8_t> file);

/// They may end in LF, CRLF or CR, or in CR CR LF, as a CSV writer on Windows may leave them.
std::vector<std::string_view> split_lines(std::string_view text);

inline bool is_digit(char c) { return c >= '0' && c <= '9'; }

/// A view of it, without the spaces and tabs around it.
std::string_view trimmed(std::string_view text);

/// Changes only ASCII letters.
std::string lower_case(std::string_view text);

/// In lower case, such as ".csv".
std::string extension_of(const std::filesystem::path& path);

using junco::printable;

/// Such as `"a", "b"`, or `none`. A long list is cut short.
std::string quoted_list(const std::vector<std::string>& names);

}  // namespace junco::io
