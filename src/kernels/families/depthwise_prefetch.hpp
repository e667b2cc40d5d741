#pragma once

#include "kernels/depthwise.hpp"
#include "kernels/simd/vec.hpp"

// Kernels that take a few channels along a line read memory in an order that processors do not
// foresee. Addresses are integers here, since they may lie beyond a buffer.

namespace junco::kernels::JUNCO_ISA {

template <int Locality>
JUNCO_INLINE void prefetch_bytes(std::uintptr_t first, std::ptrdiff_t bytes) {
  JUNCO_UNROLL
  for (std::ptrdiff_t i = 0; i < bytes; i += 64) {
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    __builtin_prefetch(reinterpret_cast<const void*>(first + i), 0, Locality);
  }
}

/// Asks for as many bytes as are about to be read, a page further on.
JUNCO_INLINE void prefetch_weights(const std::byte* weights, std::ptrdiff_t bytes) {
  prefetch_bytes<3>(reinterpret_cast<std::uintptr_t>(weights) + 4096, bytes);
}

/// Fetches the lines of the outputs from `next_line` on into the second cache, in the order of
/// their addresses and at the pace of the work on the lines before.
class LinePrefetcher {
 public:
  JUNCO_INLINE LinePrefetcher(const DepthwiseArgs& args, std::int64_t next_line)
      : is_on_(args.outgrows_cache),
        input_(reinterpret_cast<std::uintptr_t>(args.input) +
               ((next_line - 1) * args.y.stride + args.y.size - args.y.pad_before) *
                   args.input_line_stride),
        output_(reinterpret_cast<std::uintptr_t>(args.destination.output) +
                next_line * args.output_line_stride) {}

  /// For each step that writes `Vectors`.
  template <int Vectors, int Stride>
  JUNCO_INLINE void advance() {
    if (__builtin_expect(!is_on_, true)) return;
    constexpr std::ptrdiff_t bytes = std::ptrdiff_t{Vectors} * vector_bytes;
    prefetch_bytes<2>(input_, bytes * Stride * Stride);
    prefetch_bytes<2>(output_, bytes);
    input_ += bytes * Stride * Stride;
    output_ += bytes;
  }

 private:
  bool is_on_;
  std::uintptr_t input_;
  std::uintptr_t output_;
};

}  // namespace junco::kernels::JUNCO_ISA
