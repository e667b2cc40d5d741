#pragma once

#include "junco/type.hpp"

// Most kernels of a family are told apart by the name of their function, such as "add". Where they
// are one function in several configurations, each has a descriptor instead. The backend selects by
// its fields and lays data out by them, and the name that a profile shows is made from them.

namespace junco::kernels {

/// A GEMM kernel's tile of sums, and the panel of weights that it reads (gemm.hpp).
struct GemmDescriptor {
  int rows;
  int columns;
  int vector_columns;  ///< in one vector of sums
  int chunk_bytes;     ///< how much of a column's depth lies together in the panel
  /// Whether two neighbouring lanes share a column, each for one word of a chunk. That wastes no
  /// lane where the columns end in half a vector.
  bool is_paired = false;
};

/// The filters that a depthwise kernel takes, and the order of its weights (depthwise.hpp).
struct DepthwiseDescriptor {
  static constexpr int any = 0;
  int size = any;    ///< of a square filter. A kernel of any size takes any shape and dilation.
  int stride = any;  ///< along a line
  int merged = any;  ///< the adjacent pixels that it takes as one
  /// Whether channels lie in runs of four vectors, in the zipped order of simd/lines.hpp.
  bool is_zipped = false;
};

/// The tile of outputs and the filter that a set of Winograd's transforms is for (winograd.hpp).
struct WinogradDescriptor {
  int tile_height;
  int tile_width;
  int filter_height;
  int filter_width;
  bool is_segmented = false;

  bool operator==(const WinogradDescriptor&) const = default;
};

/// A product of plain integers, times an IntegerScale (elementwise.hpp). The kernel's dtype is that
/// of the first operand.
struct ScaledProductDescriptor {
  enum class Divisor { one, power_of_two, by_255 };
  DType second;
  DType result;
  Divisor divisor;

  bool operator==(const ScaledProductDescriptor&) const = default;
};

}  // namespace junco::kernels
