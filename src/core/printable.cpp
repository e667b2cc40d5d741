#include "core/printable.hpp"

#include <cstdint>

#include <fmt/core.h>
#include <utf8.h>

namespace junco {
namespace {

bool is_shown_as_is(char32_t code) {
  const auto within = [&](char32_t first, char32_t last) { return code >= first && code <= last; };
  const bool is_control = code < 0x20 || within(0x7f, 0x9f);
  const bool moves_text = within(0x2028, 0x202e) || within(0x2066, 0x2069);
  return !is_control && !moves_text;
}

}  // namespace

std::string printable(std::string_view text) {
  std::string result;
  const auto escape = [&](const char* first, const char* last) {
    for (; first != last; ++first) result += fmt::format("\\x{:02x}", std::uint8_t(*first));
  };
  const char* end = text.data() + text.size();
  for (const char* at = text.data(); at != end;) {
    for (const char* invalid = utf8::find_invalid(at, end); at != invalid;) {
      const char* start = at;
      if (is_shown_as_is(utf8::unchecked::next(at))) {
        result.append(start, at);
      } else {
        escape(start, at);
      }
    }
    if (at == end) break;
    escape(at, at + 1);
    ++at;
  }
  return result;
}

}  // namespace junco
