#include <algorithm>
#include <cctype>

#include "armnn/src/types.hpp"
#include "armnn/utility/StringUtils.hpp"

namespace armnn::stringUtils {

std::vector<std::string> StringTokenizer(const std::string& text, const char* delimiters,
                                         bool drops_empty) {
  std::vector<std::string> pieces(1);
  for (const char letter : text + '\n') {
    if (letter != '\n' && std::string_view(delimiters).find(letter) == std::string_view::npos) {
      pieces.back() += letter;
    } else if (!pieces.back().empty() || (!drops_empty && letter != '\n')) {
      pieces.emplace_back();
    }
  }
  pieces.pop_back();
  return pieces;
}

std::string& StringStartTrim(std::string& text, const std::string& letters) {
  while (!text.empty() && letters.find(text.front()) != std::string::npos) text.erase(0, 1);
  return text;
}

std::string& StringEndTrim(std::string& text, const std::string& letters) {
  while (!text.empty() && letters.find(text.back()) != std::string::npos) text.pop_back();
  return text;
}

std::string& StringTrim(std::string& text, const std::string& letters) {
  StringEndTrim(text, letters);
  return StringStartTrim(text, letters);
}

std::string StringTrimCopy(const std::string& text, const std::string& letters) {
  std::string copy = text;
  StringTrim(copy, letters);
  return copy;
}

std::string StringConcat(const std::vector<std::string>& pieces, const std::string& separator) {
  std::string text;
  for (const std::string& piece : pieces) text += piece + separator;
  return text;
}

void StringReplaceAll(std::string& text, const std::string& from, const std::string& to) {
  if (from.empty()) return;
  for (std::size_t at = text.find(from); at != std::string::npos;
       at = text.find(from, at + to.size())) {
    text.replace(at, from.size(), to);
  }
}

bool StringToBool(const std::string& text, bool throws) {
  std::string word = StringTrimCopy(text);
  std::ranges::transform(word, word.begin(),
                         [](unsigned char letter) { return std::tolower(letter); });
  const bool is_true = word == "1" || word == "true";
  detail::check(!throws || is_true || word == "0" || word == "false",
                "\"{}\" is not true, false, 1 or 0", text);
  return is_true;
}

}  // namespace armnn::stringUtils
