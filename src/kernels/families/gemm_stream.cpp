#include "kernels/gemm_stream.hpp"

#include "kernels/families/dots.hpp"
#include "kernels/families/family.hpp"
#include "kernels/simd/widening.hpp"

#if defined(JUNCO_NEON)
#include "kernels/families/gemm_by_element.hpp"
#include "kernels/families/gemm_by_matrix.hpp"
#else
#include "kernels/families/gemm_by_splat.hpp"
#endif

// The tiles of gemm.cpp, which here fetch weights as fast as they multiply them.

namespace junco::kernels::JUNCO_ISA {
namespace {

/// A panel whose elements `Load` widens.
template <auto Load>
struct NarrowPanel {
  template <class Weights>
  static constexpr std::ptrdiff_t bytes = sizeof(Weights) / 2;

  template <class Weights>
  static JUNCO_INLINE Weights read(const std::byte* from) {
    return bits_as<Weights>(Load(from));
  }
};

/// For a tile that calls `prefetch` once for every `Bytes` of the panel.
template <int Bytes>
class StreamWalk : public GemmWalk {
 public:
  JUNCO_INLINE StreamWalk(const GemmArgs& given, std::int64_t tiles) : GemmWalk(given, 1, 0) {
    // About what the memory delivers while it answers one request.
    constexpr std::ptrdiff_t distance = 4096;
    if (tiles == 1) {
      ahead_ = given.panel + distance;
    } else if (given.next_panel != nullptr) {
      ahead_ = given.next_panel;
    } else {
      return;
    }
    ahead_step_ = (Bytes / lines + tiles - 1) / tiles;
  }

  JUNCO_INLINE void prefetch() {
    JUNCO_UNROLL
    for (int line = 0; line < lines; ++line) GemmWalk::prefetch();
  }

 private:
  static constexpr int lines = (Bytes + 63) / 64;
};

template <class Tile, int Rows = Tile::most_rows, class Walk>
JUNCO_INLINE void compute_rows(std::int64_t rows, Walk& walk) {
  if constexpr (Rows > 1) {
    if (rows < Rows) return compute_rows<Tile, Rows - 1>(rows, walk);
  }
  Tile::template compute<Rows>(walk);
  walk.row += Rows;
}

/// A tile would otherwise wait for these, and fetch no weights meanwhile: the scales that it ends
/// with, and the bias that the next panel starts with.
template <int Columns>
JUNCO_INLINE void prefetch_channels(const GemmArgs& args) {
  JUNCO_UNROLL
  for (int column = 0; column < Columns; column += 16) {
    const std::int64_t channel = args.first_channel + column;
    __builtin_prefetch(static_cast<const float*>(args.epilogue.bias) + channel + Columns);
    if (args.scaling == nullptr) continue;
    __builtin_prefetch(args.scaling->weight_sums + channel);
    __builtin_prefetch(args.scaling->channel_scales + channel);
  }
}

/// In the fewest tiles, of nearly equal height, so that each asks as much of the memory.
template <class Tile>
void stream_in_tiles(const GemmStreamArgs& args) {
  prefetch_channels<Tile::descriptor.columns>(args);
  const std::int64_t count = args.rows.count;
  std::int64_t tiles = (count + Tile::most_rows - 1) / Tile::most_rows;
  StreamWalk<Tile::prefetch_bytes> walk(args, tiles);
  const std::int64_t height = (count + tiles - 1) / tiles;
  for (; tiles > 0; --tiles) {
    compute_rows<Tile>(count - walk.row > tiles * (height - 1) ? height : height - 1, walk);
  }
}

template <class Tile>
void add_stream(Registry& registry, const char* storage = "words") {
  add_kernel(registry, storage, Tile::dtype, stream_in_tiles<Tile>, Tile::most_rows);
}

#if defined(JUNCO_NEON)
template <class Product, class Panel = PlainPanel>
using WidestTile = ElementTile<Product, 4, Panel>;
using FloatProduct = FloatByElement;
using Int16Product = Int16ByElement;
using Int8Product = Int8ByElement;
#else
template <class Dot, class Panel = PlainPanel>
using WidestTile = SplatTile<Dot, vector_registers / 8, 1, Panel>;
using FloatProduct = FloatDot;
using Int16Product = Int16Dot;
#if JUNCO_HAS_BYTE_DOT
using Int8Product = Int8Dot;
#endif
#endif

}  // namespace

void add_gemm_stream(Registry& registry) {
#if defined(__ARM_FEATURE_MATMUL_INT8)
  add_stream<MatrixTile<Int8ByMatrix, 4>>(registry);
#elif JUNCO_HAS_BYTE_DOT
  add_stream<WidestTile<Int8Product>>(registry);
#else
  add_stream<WidestTile<Int16Product>>(registry);
  add_stream<WidestTile<Int16Product, NarrowPanel<load_int8>>>(registry, "int8");
  add_stream<WidestTile<FloatProduct>>(registry);
  add_stream<WidestTile<FloatProduct, NarrowPanel<load_bfloat16>>>(registry, "bfloat16");
#if JUNCO_HAS_FLOAT16_LOAD
  add_stream<WidestTile<FloatProduct, NarrowPanel<load_float16>>>(registry, "float16");
#endif
#endif
}

}  // namespace junco::kernels::JUNCO_ISA
