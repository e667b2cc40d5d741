#pragma once

#include <cstdint>
#include <type_traits>

#include "junco/type.hpp"

namespace junco {

constexpr bool is_float(DType dtype) {
  return dtype == DType::f32 || dtype == DType::f16 || dtype == DType::bf16 || dtype == DType::f64;
}

constexpr bool is_integer(DType dtype) { return !is_float(dtype) && dtype != DType::boolean; }

constexpr bool is_8_bit(DType dtype) { return dtype == DType::i8 || dtype == DType::u8; }

struct IntegerRange {
  std::int64_t min;
  std::int64_t max;
};

/// The values of an integer or boolean type; uint64's stop at the largest int64.
IntegerRange range_of(DType dtype);

/// Calls `body(T{})` with the C++ type that stores `dtype`.
template <class Body>
decltype(auto) visit_dtype(DType dtype, const Body& body) {
  switch (dtype) {
    case DType::f32: return body(float{});
    case DType::f16: return body(Float16{});
    case DType::bf16: return body(BFloat16{});
    case DType::f64: return body(double{});
    case DType::i8: return body(std::int8_t{});
    case DType::u8: return body(std::uint8_t{});
    case DType::i16: return body(std::int16_t{});
    case DType::u16: return body(std::uint16_t{});
    case DType::i32: return body(std::int32_t{});
    case DType::u32: return body(std::uint32_t{});
    case DType::i64: return body(std::int64_t{});
    case DType::u64: return body(std::uint64_t{});
    case DType::boolean: break;
  }
  return body(bool{});
}

}  // namespace junco
