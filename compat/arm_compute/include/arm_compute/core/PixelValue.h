#pragma once

#include <cstdint>
#include <cstring>
#include <type_traits>

#include "arm_compute/core/Types.h"

namespace arm_compute {

/// The bits of one element. A function reads them as its tensor's type, and converts nothing.
class PixelValue {
 public:
  PixelValue() = default;
  template <class T, class = detail::if_numbers<T>>
  PixelValue(T element) {
    static_assert(sizeof element <= sizeof value, "no data type is this wide");
    std::memcpy(&value, &element, sizeof element);
  }
  /// The element of that type that means `number`.
  PixelValue(double number, DataType type, const QuantizationInfo& quantization = {});

  template <class T>
  T get() const {
    T element;
    std::memcpy(static_cast<void*>(&element), &value, sizeof element);
    return element;
  }
  template <class T>
  void get(T& element) const {
    element = get<T>();
  }

  union {
    uint64_t u64;
    int64_t s64;
    uint32_t u32;
    int32_t s32;
    uint16_t u16;
    int16_t s16;
    uint8_t u8;
    int8_t s8;
    double f64;
    float f32;
  } value = {0};
};

}  // namespace arm_compute
