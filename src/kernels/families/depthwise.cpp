#include "kernels/families/depthwise_bytes.hpp"
#include "kernels/families/depthwise_floats.hpp"
#include "kernels/families/depthwise_walk.hpp"
#include "kernels/families/depthwise_zipped.hpp"
#include "kernels/families/dots.hpp"
#include "kernels/families/family.hpp"

namespace junco::kernels::JUNCO_ISA {

void add_depthwise(Registry& registry) {
#if JUNCO_HAS_BYTE_DOT
  add_kernel(registry, "any", Int8Dot::dtype, Int8Depthwise<Int8Dot>::run);
  add_kernel(registry, "3s1", Int8Dot::dtype, walk_zipped<1>);
  add_kernel(registry, "3s2", Int8Dot::dtype, walk_zipped<2>);
#else
  add_kernel(registry, "any", DType::i16, Int8Depthwise<Int16Dot>::run);
  add_kernel(registry, "3s1", DType::f32, walk_lines<3, 1, 1>);
  add_kernel(registry, "3s2", DType::f32, walk_lines<3, 2, 1>);
  add_kernel(registry, "3m2", DType::f32, walk_lines<3, 1, 2>);
  add_kernel(registry, "5s1", DType::f32, walk_lines<5, 1, 1>);
  add_kernel(registry, "5s2", DType::f32, walk_lines<5, 2, 1>);
  add_kernel(registry, "5m2", DType::f32, walk_lines<5, 1, 2>);
  add_kernel(registry, "7s1", DType::f32, walk_lines<7, 1, 1>);
  add_kernel(registry, "any", DType::f32, tile_lines);
#endif
}

}  // namespace junco::kernels::JUNCO_ISA
