#pragma once

#include <cassert>
#include <memory>
#include <sstream>
#include <string>

namespace arm_compute {
namespace support {
namespace cpp11 {

enum class NumericBase { BASE_10, BASE_16 };

inline int stoi(const std::string& text, std::size_t* used = nullptr,
                NumericBase base = NumericBase::BASE_10) {
  return std::stoi(text, used, base == NumericBase::BASE_16 ? 16 : 10);
}
inline unsigned long stoul(const std::string& text, std::size_t* used = nullptr,
                           NumericBase base = NumericBase::BASE_10) {
  return std::stoul(text, used, base == NumericBase::BASE_16 ? 16 : 10);
}
using std::stof;

template <class T>
std::string to_string(const T& number) {
  return std::to_string(number);
}
inline std::string to_string(const std::string& text) { return text; }
inline std::string to_string(bool flag) { return flag ? "true" : "false"; }

}  // namespace cpp11
}  // namespace support
}  // namespace arm_compute
