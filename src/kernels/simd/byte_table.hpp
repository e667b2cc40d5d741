#pragma once

#include "kernels/simd/isa.hpp"
#include "kernels/simd/ops.hpp"

// A table of 256 bytes, in the form that an instruction set looks up fastest.

namespace junco::kernels::JUNCO_ISA {

#if defined(__AVX512F__)

class ByteTable {
 public:
  explicit ByteTable(const std::uint8_t* entries) {
    JUNCO_UNROLL
    for (std::ptrdiff_t i = 0; i < 4; ++i) parts_[i] = load<__m512i>(entries + i * vector_bytes);
  }

#if defined(__AVX512VNNI__)

  static bool suits_processor() { return host_has(Extra::byte_permutes); }

  /// In assembly, since the compiler must not use VBMI anywhere else.
  JUNCO_INLINE U8 operator()(U8 indices) const {
    const auto in_half = [&](int first) {
      __m512i entries = raw(indices);
      asm("vpermi2b %2, %1, %0" : "+v"(entries) : "v"(parts_[first]), "v"(parts_[first + 1]));
      return entries;
    };
    const __mmask64 is_upper = _mm512_movepi8_mask(raw(indices));
    return bits_as<U8>(_mm512_mask_blend_epi8(is_upper, in_half(0), in_half(2)));
  }

#else

  static bool suits_processor() { return true; }

  /// Each permute finds 32 pairs of entries in half of the table; a shift picks from each pair.
  JUNCO_INLINE U8 operator()(U8 indices) const {
    const auto pairs = [&](__m512i words) {
      const auto in_half = [&](int first) {
        return _mm512_permutex2var_epi16(parts_[first], _mm512_srli_epi16(words, 1),
                                         parts_[first + 1]);
      };
      const __mmask32 is_upper = _mm512_test_epi16_mask(words, _mm512_set1_epi16(128));
      const __m512i shift = _mm512_slli_epi16(words & _mm512_set1_epi16(1), 3);
      return _mm512_srlv_epi16(_mm512_mask_blend_epi16(is_upper, in_half(0), in_half(2)), shift);
    };
    const __m512i even = pairs(raw(indices));
    const __m512i odd = _mm512_slli_epi16(pairs(_mm512_srli_epi16(raw(indices), 8)), 8);
    return bits_as<U8>(_mm512_mask_blend_epi8(0xaaaaaaaaaaaaaaaa, even, odd));
  }

#endif

 private:
  __m512i parts_[4];
};

#elif defined(__AVX2__)

/// A shuffle looks in 16 entries, and gives zero for a negative index. Counting an index down by 16
/// thus takes it through every part up to its own, so a part is kept as its difference from the one
/// before.
class ByteTable {
 public:
  explicit ByteTable(const std::uint8_t* entries) {
    __m256i before{};
    JUNCO_UNROLL
    for (std::ptrdiff_t i = 0; i < 16; ++i) {
      const __m256i part = _mm256_broadcastsi128_si256(load<__m128i>(entries + i * 16));
      differences_[i] = i % 8 == 0 ? part : part ^ before;
      before = part;
    }
  }

  static bool suits_processor() { return true; }

  JUNCO_INLINE U8 operator()(U8 indices) const {
    __m256i lower{};
    __m256i upper{};
    U8 rest = indices & 0x7f;
    JUNCO_UNROLL
    for (int i = 0; i < 8; ++i, rest -= 16) {
      lower ^= _mm256_shuffle_epi8(differences_[i], raw(rest));
      upper ^= _mm256_shuffle_epi8(differences_[i + 8], raw(rest));
    }
    return bits_as<U8>(_mm256_blendv_epi8(lower, upper, raw(indices)));
  }

 private:
  __m256i differences_[16];
};

#elif defined(JUNCO_NEON)

/// A look-up reaches 64 entries in four adjacent registers, and leaves alone a byte whose index
/// lies beyond them. It is in assembly, since g++ 12 loads such a group anew for each use.
class ByteTable {
 public:
  JUNCO_INLINE explicit ByteTable(const std::uint8_t* entries) {
    JUNCO_UNROLL
    for (std::ptrdiff_t i = 0; i < 16; ++i) parts_[i] = load<U8>(entries + i * vector_bytes);
  }

  static bool suits_processor() { return true; }

// Looks in the registers A to D, which hold the entries from 16 * (A - 16) on.
#define JUNCO_LOOK_UP(instruction, result, A, B, C, D)                   \
  {                                                                      \
    register U8 a asm("v" #A) = parts_[(A)-16];                          \
    register U8 b asm("v" #B) = parts_[(B)-16];                          \
    register U8 c asm("v" #C) = parts_[(C)-16];                          \
    register U8 d asm("v" #D) = parts_[(D)-16];                          \
    asm(instruction " %0.16b, {%2.16b, %3.16b, %4.16b, %5.16b}, %1.16b"  \
        : result(found)                                                  \
        : "w"(indices ^ 16 * ((A)-16)), "w"(a), "w"(b), "w"(c), "w"(d)); \
  }

  JUNCO_INLINE U8 operator()(U8 indices) const {
    U8 found;
    JUNCO_LOOK_UP("tbl", "=w", 16, 17, 18, 19)
    JUNCO_LOOK_UP("tbx", "+w", 20, 21, 22, 23)
    JUNCO_LOOK_UP("tbx", "+w", 24, 25, 26, 27)
    JUNCO_LOOK_UP("tbx", "+w", 28, 29, 30, 31)
    return found;
  }

#undef JUNCO_LOOK_UP

 private:
  U8 parts_[16];
};

#else

class ByteTable {
 public:
  explicit ByteTable(const std::uint8_t* entries) : entries_(entries) {}

  static bool suits_processor() { return true; }

  JUNCO_INLINE U8 operator()(U8 indices) const {
    U8 found;
    for (int i = 0; i < vector_bytes; ++i) found[i] = entries_[indices[i]];
    return found;
  }

 private:
  const std::uint8_t* entries_;
};

#endif

}  // namespace junco::kernels::JUNCO_ISA
