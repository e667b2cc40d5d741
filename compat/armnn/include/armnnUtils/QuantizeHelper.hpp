#pragma once

#include <cstdint>
#include <initializer_list>
#include <type_traits>
#include <vector>

#include "armnn/TypesUtils.hpp"
#include "armnn/utility/IgnoreUnused.hpp"
#include "armnn/utility/NumericCast.hpp"
#include "half/half.hpp"

// These quantize to an integer type, and only convert to any other.

namespace armnnUtils {

template <class T>
std::enable_if_t<std::is_integral<T>::value, T> SelectiveQuantize(float value, float scale,
                                                                  std::int32_t offset) {
  return armnn::Quantize<T>(value, scale, offset);
}
template <class T>
std::enable_if_t<!std::is_integral<T>::value, T> SelectiveQuantize(float value, float,
                                                                   std::int32_t) {
  return T(value);
}

template <class T>
std::enable_if_t<std::is_integral<T>::value, float> SelectiveDequantize(T value, float scale,
                                                                        std::int32_t offset) {
  return armnn::Dequantize(value, scale, offset);
}
template <class T>
std::enable_if_t<!std::is_integral<T>::value, float> SelectiveDequantize(T value, float,
                                                                         std::int32_t) {
  return value;
}

template <class T, class Iterator, class = decltype(*std::declval<Iterator>())>
std::vector<T> QuantizedVector(Iterator first, Iterator last, float scale, std::int32_t offset) {
  std::vector<T> stored;
  for (; first != last; ++first) stored.push_back(SelectiveQuantize<T>(*first, scale, offset));
  return stored;
}

template <class T>
std::vector<T> QuantizedVector(const std::vector<float>& values, float scale = 1,
                               std::int32_t offset = 0) {
  return QuantizedVector<T>(values.begin(), values.end(), scale, offset);
}

template <class T>
std::vector<T> QuantizedVector(std::initializer_list<float> values, float scale = 1,
                               std::int32_t offset = 0) {
  return QuantizedVector<T>(values.begin(), values.end(), scale, offset);
}

}  // namespace armnnUtils
