#pragma once

#include <cstddef>
#include <cstdint>

// The vector type, for files that are compiled once for each instruction set. All that such a file
// defines or instantiates must lie in the namespace JUNCO_ISA: the linker keeps one copy of a
// shared inline function, and might keep one with instructions that the processor lacks. So these
// files use no function or class template of the standard library.

#define JUNCO_INLINE inline __attribute__((always_inline))
#define JUNCO_INLINE_LAMBDA __attribute__((always_inline))
#ifdef JUNCO_SANITIZED
#define JUNCO_UNROLL  // with a check at each access, unrolled tiles take three times as long to
                      // build
#else
#define JUNCO_UNROLL _Pragma("GCC unroll 32")
#endif

namespace junco::kernels::JUNCO_ISA {

#if defined(__AVX512F__)
constexpr int vector_bytes = 64;
constexpr int vector_registers = 32;
#elif defined(__AVX2__)
constexpr int vector_bytes = 32;
constexpr int vector_registers = 16;
#elif defined(JUNCO_NEON)  // the build says so, since "portable" has these instructions too
constexpr int vector_bytes = 16;
constexpr int vector_registers = 32;
#else
constexpr int vector_bytes = 16;
constexpr int vector_registers = 16;
#endif

/// Whether copying a register takes no turn in a vector unit. Where it does, a loop that passes
/// values from one variable to the next is unrolled until they are back in place.
#if defined(JUNCO_NEON)
constexpr bool copies_are_free = false;
#else
constexpr bool copies_are_free = true;
#endif

/// The 32-bit elements in a vector.
constexpr std::ptrdiff_t lanes = vector_bytes / 4;

template <class T, std::size_t Count>
struct VectorOf {
  using Type __attribute__((vector_size(Count * sizeof(T)))) = T;
};

template <class T, std::size_t Count = vector_bytes / sizeof(T)>
using Vec = typename VectorOf<T, Count>::Type;

using F32 = Vec<float>;
using I32 = Vec<std::int32_t>;
using U32 = Vec<std::uint32_t>;
using I16 = Vec<std::int16_t>;
using U8 = Vec<std::uint8_t>;

template <class To, class From>
JUNCO_INLINE To bits_as(From from) {
  return __builtin_bit_cast(To, from);
}

/// Converts each element.
template <class To, class From>
JUNCO_INLINE To convert(From from) {
  return __builtin_convertvector(from, To);
}

template <class V, class T>
JUNCO_INLINE V splat(T value) {
  return value - V{};  // unlike adding zero, this keeps a negative zero
}

template <class V>
JUNCO_INLINE V load(const void* from) {
  V value;
  __builtin_memcpy(&value, from, sizeof value);
  return value;
}

template <class V>
JUNCO_INLINE void store(void* to, V value) {
  __builtin_memcpy(to, &value, sizeof value);
}

/// NaN if `b` is. If only `a` is, either.
template <class V>
JUNCO_INLINE V min(V a, V b) {
  return a < b ? a : b;
}

template <class V>
JUNCO_INLINE V max(V a, V b) {
  return a > b ? a : b;
}

/// Copies up to `Most` bytes, a power of two, as two moves that may overlap.
template <int Most = vector_bytes>
JUNCO_INLINE void copy_short(void* to, const void* from, std::ptrdiff_t bytes) {
  constexpr int half = Most / 2;
  if (bytes >= half) {
    const std::ptrdiff_t rest = bytes - half;
    __builtin_memcpy(to, from, half);
    __builtin_memcpy(static_cast<char*>(to) + rest, static_cast<const char*>(from) + rest, half);
  } else if constexpr (half > 1) {
    copy_short<half>(to, from, bytes);
  }
}

}  // namespace junco::kernels::JUNCO_ISA
