#pragma once

#include <cstdint>
#include <type_traits>

#include "armnn/TypesUtils.hpp"

namespace half_float {
class half;
}

namespace armnnUtils {

/// Whether `T` is how a tensor of that type stores its elements.
template <class T>
bool CompatibleTypes(armnn::DataType type) {
  using armnn::DataType;
  switch (type) {
    case DataType::Float32: return std::is_same<T, float>::value;
    case DataType::Float16: return std::is_same<T, half_float::half>::value;
    case DataType::Boolean:
    case DataType::QAsymmU8: return std::is_same<T, std::uint8_t>::value;
    case DataType::QSymmS8:
    case DataType::QAsymmS8: return std::is_same<T, std::int8_t>::value;
    case DataType::QSymmS16: return std::is_same<T, std::int16_t>::value;
    case DataType::Signed32: return std::is_same<T, std::int32_t>::value;
    case DataType::Signed64: return std::is_same<T, std::int64_t>::value;
    default: return false;
  }
}

/// Raw memory suits every type.
template <>
inline bool CompatibleTypes<void>(armnn::DataType) {
  return true;
}

}  // namespace armnnUtils
