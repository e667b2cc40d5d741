#include "kernels/copy.hpp"

#include "kernels/families/family.hpp"

namespace junco::kernels::JUNCO_ISA {
namespace {

// From here on the C library's copy repays its call.
constexpr std::ptrdiff_t long_chunk = 1024;

template <class CopyChunk>
JUNCO_INLINE void for_each_chunk(CopyArgs args, const CopyChunk& copy_chunk) {
  for (std::int64_t i = 0; i < args.count; ++i) {
    copy_chunk(args.output + i * args.output_stride, args.input + i * args.input_stride);
  }
}

template <int Bytes>
void copy_elements(const CopyArgs& args) {
  for_each_chunk(args,
                 [](std::byte* to, const std::byte* from) { __builtin_memcpy(to, from, Bytes); });
}

void copy_chunks(const CopyArgs& args) {
  const std::ptrdiff_t bytes = args.chunk_bytes;
  if (bytes == 1) return copy_elements<1>(args);
  if (bytes == 2) return copy_elements<2>(args);
  if (bytes == 4) return copy_elements<4>(args);
  if (bytes == 8) return copy_elements<8>(args);
  if (bytes < vector_bytes) {
    for_each_chunk(args,
                   [=](std::byte* to, const std::byte* from) { copy_short(to, from, bytes); });
  } else if (bytes < long_chunk) {
    for_each_chunk(args, [last = bytes - vector_bytes](std::byte* to, const std::byte* from) {
      for (std::ptrdiff_t i = 0; i < last; i += vector_bytes) store(to + i, load<U8>(from + i));
      store(to + last, load<U8>(from + last));
    });
  } else {
    for_each_chunk(
        args, [=](std::byte* to, const std::byte* from) { __builtin_memcpy(to, from, bytes); });
  }
}

}  // namespace

void add_copy(Registry& registry) { add_kernel(registry, "chunks", DType::u8, copy_chunks); }

}  // namespace junco::kernels::JUNCO_ISA
