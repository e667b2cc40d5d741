#pragma once

#include "kernels/simd/numbers.hpp"
#include "kernels/simd/pieces.hpp"

// Instructions for weights of a few bits.

namespace junco::kernels::JUNCO_ISA {

/// In each lane, a sum of up to 32 products of weights and signed bytes. `add<Word>` takes four
/// weights in each lane, and that word of `words` for all lanes. A weight has `weight_bits`, and is
/// signed only if `has_signed_weights`. `begin` and `total` are both given what the sum starts at,
/// and one of them adds it.
class SmallSum {
 public:
#if JUNCO_HAS_BYTE_DOT
  static constexpr int weight_bits = 8;
  static constexpr bool has_signed_weights = dot_byte_signed;

  JUNCO_INLINE void begin(I32 start) { sum_ = start; }
  JUNCO_INLINE I32 total(I32) const { return sum_; }

  template <int Word>
  JUNCO_INLINE void add(I32 weights, const std::int8_t* words) {
#if defined(JUNCO_NEON)
    const auto four = load<int8x16_t>(words + Word / 4 * 16);
    sum_ = vdotq_laneq_s32(sum_, bits_as<int8x16_t>(weights), four, Word % 4);
#else
    sum_ = dot_bytes(sum_, weights, splat<I32>(load<std::int32_t>(words + 4 * Word)));
#endif
  }

 private:
  I32 sum_;
#else
  // Sixteen products of such weights fit 16 bits.
  static constexpr int weight_bits = 4;
  static constexpr bool has_signed_weights = false;

  JUNCO_INLINE void begin(I32) {
    halves_ = I16{};
#if defined(JUNCO_NEON)
    upper_ = I16{};
#endif
  }

  JUNCO_INLINE I32 total(I32 start) const {
#if defined(JUNCO_NEON)
    return vpadalq_s16(start, vpaddq_s16(halves_, upper_));
#else
    return start + multiply_halves(bits_as<I32>(halves_), splat<I32>(0x00010001));
#endif
  }

  template <int Word>
  JUNCO_INLINE void add(I32 weights, const std::int8_t* words) {
    const auto bytes = splat<I32>(load<std::int32_t>(words + 4 * Word));
#if defined(__AVX2__)
    I16 products;
    asm("vpmaddubsw %3, %2, %1\n\tvpaddw %1, %0, %0"
        : "+v"(halves_), "=&v"(products)
        : "v"(weights), "v"(bytes));
#elif defined(JUNCO_NEON)
    const auto a = bits_as<int8x16_t>(weights);
    const auto b = bits_as<int8x16_t>(bytes);
    halves_ = vmlal_s8(halves_, vget_low_s8(a), vget_low_s8(b));
    upper_ = vmlal_high_s8(upper_, a, b);
#else
    const auto a = bits_as<I16>(weights);
    const I16 even = bits_as<I16>(bits_as<U16>(bytes) << 8) >> 8;
    halves_ += (a & 0xff) * even + (a >> 8) * (bits_as<I16>(bytes) >> 8);
#endif
  }

 private:
  I16 halves_;
#if defined(JUNCO_NEON)
  I16 upper_;
#endif
#endif
};

/// Sixteen floats, of which the low four bits of each lane choose one.
class FloatTable {
 public:
  static constexpr bool is_one_instruction = lanes == 16;

#if defined(__AVX512F__)
  explicit FloatTable(const float* entries) : all_(load<F32>(entries)) {}
  JUNCO_INLINE F32 operator[](U32 index) const { return _mm512_permutexvar_ps(raw(index), all_); }

 private:
  F32 all_;
#elif defined(__AVX2__)
  explicit FloatTable(const float* entries)
      : low_(load<F32>(entries)), high_(load<F32>(entries + lanes)) {}
  JUNCO_INLINE F32 operator[](U32 index) const {
    return _mm256_blendv_ps(_mm256_permutevar8x32_ps(low_, raw(index)),
                            _mm256_permutevar8x32_ps(high_, raw(index)), bits_as<F32>(index << 28));
  }

 private:
  F32 low_;
  F32 high_;
#elif defined(JUNCO_NEON)
  explicit FloatTable(const float* entries) : all_(load<uint8x16x4_t>(entries)) {}
  JUNCO_INLINE F32 operator[](U32 index) const {
    return bits_as<F32>(vqtbl4q_u8(all_, bits_as<U8>((index & 15) * 0x04040404 + 0x03020100)));
  }

 private:
  uint8x16x4_t all_;
#else
  explicit FloatTable(const float* entries) : all_(entries) {}
  JUNCO_INLINE F32 operator[](U32 index) const {
    return F32{all_[index[0] & 15], all_[index[1] & 15], all_[index[2] & 15], all_[index[3] & 15]};
  }

 private:
  const float* all_;
#endif
};

}  // namespace junco::kernels::JUNCO_ISA
