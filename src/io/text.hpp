#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

namespace junco::io {

/// The lines of a UTF-8 file, or of a UTF-16 one with a byte-order mark, in UTF-8 and without the
/// white space around them. They may end in LF, CRLF or CR.
std::vector<std::string> read_lines(const std::filesystem::path& path);

/// `text` made safe for a terminal: each byte of a control character, of a mark that reorders
/// text, or of invalid UTF-8 becomes an escape such as `\x1b`.
std::string printable(std::string_view text);

/// Such as `"a", "b"`, or `none`. A long list is cut short.
std::string quoted_list(const std::vector<std::string>& names);

}  // namespace junco::io
