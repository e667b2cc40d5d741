#include "kernels/families/depthwise_bytes.hpp"
#include "kernels/families/depthwise_floats.hpp"
#include "kernels/families/depthwise_walk.hpp"
#include "kernels/families/depthwise_zipped.hpp"
#include "kernels/families/dots.hpp"
#include "kernels/families/family.hpp"

namespace junco::kernels::JUNCO_ISA {

namespace {

#if JUNCO_HAS_BYTE_DOT

template <int Stride>
void add_zipped(Registry& registry) {
  add_kernel(registry,
             DepthwiseDescriptor{.size = 3, .stride = Stride, .merged = 1, .is_zipped = true},
             Int8Dot::dtype, walk_zipped<Stride>);
}

#else

template <int Size, int Stride, int Merged = 1>
void add_line_walk(Registry& registry) {
  add_kernel(registry, DepthwiseDescriptor{.size = Size, .stride = Stride, .merged = Merged},
             DType::f32, walk_lines<Size, Stride, Merged>);
}

#endif

}  // namespace

void add_depthwise(Registry& registry) {
#if JUNCO_HAS_BYTE_DOT
  add_kernel(registry, DepthwiseDescriptor{}, Int8Dot::dtype, Int8Depthwise<Int8Dot>::run);
  add_zipped<1>(registry);
  add_zipped<2>(registry);
#else
  add_kernel(registry, DepthwiseDescriptor{}, DType::i16, Int8Depthwise<Int16Dot>::run);
  add_line_walk<3, 1>(registry);
  add_line_walk<3, 2>(registry);
  add_line_walk<3, 1, 2>(registry);
  add_line_walk<5, 1>(registry);
  add_line_walk<5, 2>(registry);
  add_line_walk<5, 1, 2>(registry);
  add_line_walk<7, 1>(registry);
  add_kernel(registry, DepthwiseDescriptor{.merged = 1}, DType::f32, tile_lines);
#endif
}

}  // namespace junco::kernels::JUNCO_ISA
