#pragma once

#include "kernels/gemm.hpp"

namespace junco::kernels {

/// A GEMM for weights that come from main memory. It takes a panel of the widest GemmArgs kernel of
/// the same dtype and instruction set, and gives that kernel's results bit for bit.
///
/// Up to `tile_rows` rows read the panel once, and meanwhile fetch what lies a little further on.
/// More rows fetch `next_panel`.
///
/// The variant says how the panel is stored. With "words" it is that kernel's. With any other it is
/// *narrow*: each element is in the same place, in a type of half the size.
///
///   dtype f32   "bfloat16", "float16"
///   dtype i16   "int8"
///
/// An instruction set lacks those that it would widen too slowly.
struct GemmStreamArgs : GemmArgs {
  static constexpr const char* family = "gemm_stream";
};

}  // namespace junco::kernels
