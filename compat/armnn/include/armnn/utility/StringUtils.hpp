#pragma once

#include <algorithm>
#include <iostream>
#include <string>
#include <vector>

#include "armnn/Exceptions.hpp"

namespace armnn {
namespace stringUtils {

constexpr const char* white_space = " \t\n\v\f\r";

/// Cuts at each of the delimiters, and at the ends of lines. An empty piece counts only before a
/// delimiter, and only without `drops_empty`.
std::vector<std::string> StringTokenizer(const std::string& text, const char* delimiters,
                                         bool drops_empty = true);

std::string& StringStartTrim(std::string& text, const std::string& letters = white_space);
std::string& StringEndTrim(std::string& text, const std::string& letters = white_space);
std::string& StringTrim(std::string& text, const std::string& letters = white_space);
std::string StringTrimCopy(const std::string& text, const std::string& letters = white_space);

/// The separator also follows the last piece.
std::string StringConcat(const std::vector<std::string>& pieces, const std::string& separator = {});
void StringReplaceAll(std::string& text, const std::string& from, const std::string& to);

/// Takes 0, 1, or "true" or "false" in any case. Other text throws InvalidArgumentException, or
/// else is false.
bool StringToBool(const std::string& text, bool throws = true);

}  // namespace stringUtils
}  // namespace armnn
