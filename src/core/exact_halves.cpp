#include "core/exact_halves.hpp"

#include <bit>
#include <cstdint>

namespace junco {
namespace {

std::int32_t magnitude_bits(float value) { return std::bit_cast<std::int32_t>(value) & INT32_MAX; }

// These give zero for a value that fits, and have no branches.

std::int32_t bfloat16_misfit(float value) {
  constexpr std::int32_t infinity = 0x7f800000;
  const std::int32_t bits = magnitude_bits(value);
  return (bits & 0xffff) | -static_cast<std::int32_t>(bits > infinity);
}

std::int32_t float16_misfit(float value) {
  const std::int32_t bits = magnitude_bits(value);
  // Adding a half rounds a small number to a multiple of 2^-24, as float16's subnormals are.
  const float rounded = (std::bit_cast<float>(bits) + 0.5F) - 0.5F;
  return (bits & 0x1fff) | (std::bit_cast<std::int32_t>(rounded) ^ bits) |
         -static_cast<std::int32_t>(bits > magnitude_bits(65504.0F));
}

template <std::int32_t (*Misfit)(float)>
bool all_fit(std::span<const float> values) {
  constexpr std::size_t block = 256;  // a loop of a fixed length, which compilers vectorize at -O2
  std::int32_t misfits = 0;
  for (; misfits == 0 && values.size() >= block; values = values.subspan(block)) {
    for (std::size_t i = 0; i < block; ++i) misfits |= Misfit(values.data()[i]);
  }
  for (std::size_t i = 0; misfits == 0 && i < values.size(); ++i) misfits = Misfit(values[i]);
  return misfits == 0;
}

}  // namespace

std::optional<DType> exact_half_type(std::span<const float> values, std::span<const DType> halves) {
  for (const DType half : halves) {
    const auto fit = half == DType::bf16 ? all_fit<bfloat16_misfit> : all_fit<float16_misfit>;
    if (fit(values)) return half;
  }
  return std::nullopt;
}

}  // namespace junco
