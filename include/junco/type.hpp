#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <type_traits>
#include <vector>

#include "junco/export.hpp"
#include "junco/shape.hpp"

namespace junco {

/// How one element is stored. A boolean is one byte, 0 or 1.
enum class DType { f32, f16, bf16, f64, i8, u8, i16, u16, i32, u32, i64, u64, boolean };

/// The bits of an IEEE half-precision number.
struct Float16 {
  std::uint16_t bits;
};

/// The upper 16 bits of a float.
struct BFloat16 {
  std::uint16_t bits;
};

/// The DType that the C++ type `T` stores.
template <class T>
constexpr DType dtype_of() {
  if constexpr (std::is_same_v<T, bool>) {
    return DType::boolean;
  } else if constexpr (std::is_integral_v<T>) {
    constexpr bool is_signed = std::is_signed_v<T>;
    if (sizeof(T) == 1) return is_signed ? DType::i8 : DType::u8;
    if (sizeof(T) == 2) return is_signed ? DType::i16 : DType::u16;
    if (sizeof(T) == 4) return is_signed ? DType::i32 : DType::u32;
    return is_signed ? DType::i64 : DType::u64;
  } else if constexpr (std::is_same_v<T, Float16>) {
    return DType::f16;
  } else if constexpr (std::is_same_v<T, BFloat16>) {
    return DType::bf16;
  } else if constexpr (std::is_same_v<T, double>) {
    return DType::f64;
  } else {
    static_assert(std::is_same_v<T, float>, "no DType stores this type");
    return DType::f32;
  }
}

/// Bytes per element.
JUNCO_API std::size_t size_of(DType dtype);

/// Gives stored integers the meaning `(stored - zero_point) * scale`. Immutable, and cheap to copy.
/// Scales are positive, normal floats; the constructors throw BadInput otherwise.
class JUNCO_API Quantization {
 public:
  /// Not quantized: values mean what they store.
  Quantization() = default;
  /// One scale for the whole tensor.
  Quantization(float scale, std::int32_t zero_point);
  /// One scale for each index along `axis`. An empty `zero_points` means zeros.
  static Quantization per_axis(int axis, std::vector<float> scales,
                               std::vector<std::int32_t> zero_points = {});
  /// One scale for each run of `block_size` elements along `axis`. The scales are laid out like the
  /// tensor, with that axis divided by `block_size` and rounded up.
  static Quantization per_block(int axis, std::int64_t block_size, std::vector<float> scales,
                                std::vector<std::int32_t> zero_points = {});

  explicit operator bool() const { return parameters_ != nullptr; }
  /// Empty when one scale serves the whole tensor.
  std::optional<int> axis() const;
  /// Zero unless the scales are per block.
  std::int64_t block_size() const;
  std::span<const float> scales() const;
  /// As many as there are scales.
  std::span<const std::int32_t> zero_points() const;
  /// The first scale and zero point; 1 and 0 when not quantized.
  float scale() const;
  std::int32_t zero_point() const;

  bool operator==(const Quantization& other) const;

 private:
  struct Parameters;
  explicit Quantization(Parameters parameters);
  std::shared_ptr<const Parameters> parameters_;
};

/// How a tensor holds its numbers: its type without the shape.
struct Encoding {
  DType dtype = DType::f32;
  Quantization quantization = {};

  bool operator==(const Encoding&) const = default;
};

struct JUNCO_API TensorType {
  DType dtype = DType::f32;
  Shape shape = {};
  Quantization quantization = {};

  Encoding encoding() const { return {dtype, quantization}; }
  /// The size of a dense tensor. Throws BadInput if the shape is not static or the size overflows.
  std::size_t bytes() const;

  bool operator==(const TensorType&) const = default;
};

/// NumPy's names, such as "float32".
JUNCO_API std::string to_string(DType dtype);
/// Such as "int8 (scale 0.5, zero point -128)".
JUNCO_API std::string to_string(const Encoding& encoding);
/// Such as "float32[1,224,224,3]", followed by any quantization.
JUNCO_API std::string to_string(const TensorType& type);

}  // namespace junco
