#include "io/text.hpp"

#include <algorithm>
#include <iterator>

#include <utf8.h>

#include "core/check.hpp"
#include "io/bytes.hpp"

namespace junco::io {
namespace {

/// The file starts with its byte-order mark.
std::string from_utf16(Bytes file) {
  const std::size_t high = file[0] == 0xff ? 1 : 0;
  std::u16string units;
  for (std::size_t at = 2; at + 1 < file.size(); at += 2) {
    units += static_cast<char16_t>(file[at + high] << 8 | file[at + 1 - high]);
  }
  std::string text;
  try {
    utf8::utf16to8(units.begin(), units.end(), std::back_inserter(text));
  } catch (const utf8::invalid_utf16&) {
    fail("invalid UTF-16 at byte {}", 2 + 2 * utf8::utf8to16(text).size());
  }
  check(file.size() % 2 == 0, "invalid UTF-16 at byte {}", file.size() - 1);
  return text;
}

}  // namespace

bool is_utf16(Bytes file) {
  return as_text(file).starts_with("\xff\xfe") || as_text(file).starts_with("\xfe\xff");
}

std::string decode_text(Bytes file) {
  if (as_text(file).starts_with("\xef\xbb\xbf")) file = file.subspan(3);
  std::string text = is_utf16(file) ? from_utf16(file) : std::string(as_text(file));
  check(text.find('\0') == std::string::npos,
        "expected UTF-8 text, or UTF-16 with a byte-order mark, but found zero bytes");
  return text;
}

std::vector<std::string_view> split_lines(std::string_view text) {
  std::vector<std::string_view> lines;
  while (!text.empty()) {
    lines.push_back(text.substr(0, text.find_first_of("\r\n")));
    text.remove_prefix(lines.back().size());
    if (text.starts_with("\r\r\n")) text.remove_prefix(1);
    if (text.starts_with('\r')) text.remove_prefix(1);
    if (text.starts_with('\n')) text.remove_prefix(1);
  }
  return lines;
}

std::string_view trimmed(std::string_view text) {
  const std::size_t first = text.find_first_not_of(" \t");
  if (first == std::string_view::npos) return text.substr(text.size());
  return text.substr(first, text.find_last_not_of(" \t") + 1 - first);
}

std::string lower_case(std::string_view text) {
  std::string lower(text);
  for (char& c : lower) c = c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
  return lower;
}

std::string extension_of(const std::filesystem::path& path) {
  return lower_case(path.extension().string());
}

std::string quoted_list(const std::vector<std::string>& names) {
  constexpr std::size_t most_shown = 20;
  std::string list;
  for (std::size_t i = 0; i < std::min(names.size(), most_shown); ++i) {
    list += fmt::format("{}\"{}\"", i > 0 ? ", " : "", printable(names[i]));
  }
  if (names.size() > most_shown) list += fmt::format(" and {} more", names.size() - most_shown);
  return names.empty() ? "none" : list;
}

}  // namespace junco::io
