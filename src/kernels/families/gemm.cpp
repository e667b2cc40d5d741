#include "kernels/gemm.hpp"

#include "kernels/families/dots.hpp"
#include "kernels/families/family.hpp"

#if defined(JUNCO_NEON)
#include "kernels/families/gemm_by_element.hpp"
#include "kernels/families/gemm_by_matrix.hpp"
#include "kernels/families/gemm_float16.hpp"
#else
#include "kernels/families/gemm_by_splat.hpp"
#endif

// Each instruction set adds the tiles that it does better than the one it extends.

namespace junco::kernels::JUNCO_ISA {
namespace {

template <class Tile>
void add_tile(Registry& registry) {
  if constexpr (Tile::most_rows >= 6) {
    add_kernel(registry, Tile::descriptor, Tile::dtype, multiply_in_tiles<Tile>);
  }
}

/// For panels of one to four vectors.
template <template <class, int> class Tile, class Product>
void add_tiles(Registry& registry) {
  add_tile<Tile<Product, 1>>(registry);
  add_tile<Tile<Product, 2>>(registry);
  add_tile<Tile<Product, 3>>(registry);
  add_tile<Tile<Product, 4>>(registry);
}

#if defined(JUNCO_NEON)

template <class Product, int Vectors>
using PlainElementTile = ElementTile<Product, Vectors>;

#else

template <class Dot, int Vectors>
using WordTile = SplatTile<Dot, Vectors, 1>;

template <class Dot>
void add_splat_tiles(Registry& registry) {
  add_tiles<WordTile, Dot>(registry);
  add_tile<SplatTile<Dot, 1, 2>>(registry);
  add_tile<SplatTile<Dot, 3, 2>>(registry);
}

#endif

}  // namespace

void add_gemm(Registry& registry) {
#if defined(__ARM_FEATURE_MATMUL_INT8)
  add_tiles<MatrixTile, Int8ByMatrix>(registry);
  if (host_has(Extra::bfloat16)) {
    add_tiles<MatrixTile, Bfloat16ByMatrix>(registry);
  }
#elif defined(JUNCO_NEON) && JUNCO_HAS_BYTE_DOT
  add_tiles<PlainElementTile, Int8ByElement>(registry);
  if (host_has(Extra::float16)) {
    add_tiles<Float16Tile, Float16ByElement>(registry);
  }
#elif defined(JUNCO_NEON)
  add_tiles<PlainElementTile, FloatByElement>(registry);
  add_tiles<PlainElementTile, Int16ByElement>(registry);
#elif JUNCO_HAS_BYTE_DOT
  add_splat_tiles<Int16Dot>(registry);
  add_splat_tiles<Int8Dot>(registry);
#if JUNCO_HAS_BFLOAT16
  if (host_has(Extra::bfloat16)) {
    add_tiles<WordTile, Bfloat16Dot>(registry);
  }
#endif
#else
  add_splat_tiles<Int16Dot>(registry);
  add_splat_tiles<FloatDot>(registry);
#endif
}

}  // namespace junco::kernels::JUNCO_ISA
