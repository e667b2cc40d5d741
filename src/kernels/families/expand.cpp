#include "kernels/elementwise.hpp"
#include "kernels/families/family.hpp"

namespace junco::kernels::JUNCO_ISA {
namespace {

/// Calls `body(from, to)` for each row.
template <class Body>
JUNCO_INLINE void for_each_row(const ExpandArgs& given, const Body& body) {
  const ExpandArgs args = given;
  std::byte* to = args.output;
  for (std::int64_t row = 0; row < args.rows; ++row, to += args.row_bytes) {
    body(args.input + args.offsets[row], to);
  }
}

/// In the largest pieces that a row holds, the last of which overlaps the one before.
template <int Piece = vector_bytes>
void expand_rows(const ExpandArgs& args) {
  const std::ptrdiff_t last = args.row_bytes - Piece;
  if constexpr (Piece > 1) {
    if (last < 0) return expand_rows<Piece / 2>(args);
  }
  for_each_row(args, [&](const std::byte* from, std::byte* to) {
    __builtin_memcpy(to, from, Piece);
    if constexpr (Piece == vector_bytes) {
      for (std::ptrdiff_t i = Piece; i < last; i += Piece) store(to + i, load<U8>(from + i));
    }
    __builtin_memcpy(to + last, from + last, Piece);
  });
}

/// Each row runs on into the next, which then overwrites it. Short rows take short stores, fewer of
/// which straddle two cache lines.
template <class T>
void repeat_rows(const ExpandArgs& args) {
  const std::ptrdiff_t bytes = args.row_bytes;
  if (bytes <= 16) {
    return for_each_row(args, [](const std::byte* from, std::byte* to) {
      store(to, splat<Vec<T, 16 / sizeof(T)>>(load<T>(from)));
    });
  }
  for_each_row(args, [&](const std::byte* from, std::byte* to) {
    const auto repeated = splat<Vec<T>>(load<T>(from));
    for (std::ptrdiff_t i = 0; i < bytes; i += vector_bytes) store(to + i, repeated);
  });
}

}  // namespace

void add_expand(Registry& registry) {
  add_kernel(registry, "copy", DType::u8, expand_rows<>);
  add_kernel(registry, "repeat", DType::u8, repeat_rows<std::uint8_t>);
  add_kernel(registry, "repeat", DType::u16, repeat_rows<std::uint16_t>);
  add_kernel(registry, "repeat", DType::u32, repeat_rows<std::uint32_t>);
  add_kernel(registry, "repeat", DType::u64, repeat_rows<std::uint64_t>);
}

}  // namespace junco::kernels::JUNCO_ISA
