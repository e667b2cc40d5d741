#pragma once

#include <string>
#include <string_view>

namespace junco {

/// `text` made safe for a terminal: each byte of a control character, of a mark that reorders
/// text, or of invalid UTF-8 becomes an escape such as `\x1b`.
std::string printable(std::string_view text);

}  // namespace junco
