#include "io/text.hpp"

#include <algorithm>
#include <array>
#include <bit>

#include <iconv.h>

#include "core/check.hpp"
#include "io/bytes.hpp"

namespace junco::io {
namespace {

std::string from_utf16(std::string source) {
  std::string text(source.size() * 2, '\0');
  char* in = source.data();
  char* out = text.data();
  std::size_t in_left = source.size();
  std::size_t out_left = text.size();
  iconv_t converter = iconv_open("UTF-8", "UTF-16");
  check<Unsupported>(reinterpret_cast<std::intptr_t>(converter) != -1,
                     "this system cannot read UTF-16; save the file as UTF-8");
  iconv(converter, &in, &in_left, &out, &out_left);
  iconv_close(converter);
  check(in_left == 0, "invalid UTF-16 at byte {}", source.size() - in_left);
  text.resize(text.size() - out_left);
  return text;
}

bool is_shown_as_is(char32_t code) {
  const auto within = [&](char32_t first, char32_t last) { return code >= first && code <= last; };
  const bool is_control = code < 0x20 || within(0x7f, 0x9f);
  const bool moves_text = within(0x2028, 0x202e) || within(0x2066, 0x2069);
  const bool is_character = code <= 0x10ffff && !within(0xd800, 0xdfff);
  return is_character && !is_control && !moves_text;
}

// The size of the printable UTF-8 character that starts `text`, or 0 if there is none.
std::size_t printable_size(Bytes text) {
  const auto size = static_cast<std::size_t>(std::countl_one(text[0]));
  if (size == 0) return is_shown_as_is(text[0]) ? 1 : 0;
  if (size == 1 || size > 4 || size > text.size()) return 0;
  char32_t code = text[0] & (0x7fU >> size);
  for (const std::uint8_t byte : text.subspan(1, size - 1)) {
    if (std::countl_one(byte) != 1) return 0;
    code = code << 6 | (byte & 0x3fU);
  }
  constexpr std::array<char32_t, 5> least_code_by_size = {0, 0, 0x80, 0x800, 0x10000};
  return code >= least_code_by_size[size] && is_shown_as_is(code) ? size : 0;
}

}  // namespace

bool is_utf16(Bytes file) {
  return as_text(file).starts_with("\xff\xfe") || as_text(file).starts_with("\xfe\xff");
}

std::string decode_text(Bytes file) {
  if (as_text(file).starts_with("\xef\xbb\xbf")) file = file.subspan(3);
  std::string text(as_text(file));
  if (is_utf16(file)) text = from_utf16(text);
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

std::string printable(std::string_view text) {
  std::string result;
  while (!text.empty()) {
    const std::size_t size = printable_size(as_bytes(text));
    if (size > 0) {
      result += text.substr(0, size);
    } else {
      result += fmt::format("\\x{:02x}", static_cast<std::uint8_t>(text[0]));
    }
    text.remove_prefix(std::max<std::size_t>(size, 1));
  }
  return result;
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
