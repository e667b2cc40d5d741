#include "core/dtype.hpp"

#include <algorithm>
#include <array>
#include <limits>

namespace junco {

std::size_t size_of(DType dtype) {
  return visit_dtype(dtype, [](auto element) { return sizeof(element); });
}

IntegerRange range_of(DType dtype) {
  return visit_dtype(dtype, []<class T>(T) -> IntegerRange {
    if constexpr (std::is_integral_v<T>) {
      constexpr std::uint64_t largest = std::numeric_limits<std::int64_t>::max();
      const auto max = std::min<std::uint64_t>(std::numeric_limits<T>::max(), largest);
      return {std::numeric_limits<T>::min(), static_cast<std::int64_t>(max)};
    } else {
      return {0, 0};
    }
  });
}

std::string to_string(DType dtype) {
  static constexpr std::array names = {"float32", "float16", "bfloat16", "float64", "int8",
                                       "uint8",   "int16",   "uint16",   "int32",   "uint32",
                                       "int64",   "uint64",  "bool"};
  const auto index = static_cast<std::size_t>(dtype);
  return index < names.size() ? names[index] : "an unknown type";
}

}  // namespace junco
