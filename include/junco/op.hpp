#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <type_traits>
#include <utility>

#include "junco/export.hpp"
#include "junco/ops/control.hpp"
#include "junco/ops/custom.hpp"
#include "junco/ops/elementwise.hpp"
#include "junco/ops/indexing.hpp"
#include "junco/ops/movement.hpp"
#include "junco/ops/neural.hpp"
#include "junco/ops/ordering.hpp"
#include "junco/ops/reduction.hpp"
#include "junco/ops/sampling.hpp"
#include "junco/ops/sequence.hpp"
#include "junco/ops/sources.hpp"

namespace junco {

template <class... Ts>
struct TypeList {
  template <class T>
  static constexpr bool contains = (std::is_same_v<T, Ts> || ...);

  template <class T>
  static constexpr std::size_t index_of() {
    std::size_t index = 0;
    static_cast<void>(((!std::is_same_v<T, Ts> && ++index > 0) && ...));
    return index;
  }
};

/// Every operator. The list is only ever appended to.
using Operators =
    TypeList<Unary, Binary, Multiply, Cast, Quantize, Dequantize, Conv, MatMul, Pool, Softmax,
             Resize, Reduce, NonZero, Reshape, Squeeze, Unsqueeze, Transpose, Concat, Pad, ShapeOf,
             Reinterpret, ArgMax, ArgMin, Slice, StridedSlice, ScatterNd, ScatterElements, Custom,
             Compare, Select, Broadcast, Range, Noise, Gather, GatherNd, GatherElements, Accumulate,
             TopK, Unique, NonMaxSuppression, Normalize, Determinant, ConvTranspose, GridSample,
             RoiAlign, Recurrent, Dft, If, Loop, BlockMatMul, Rotate, ExtendCache, Attend>;

/// Holds any operator's struct. Immutable, and cheap to copy.
class Op {
 public:
  template <class T>
    requires Operators::contains<T>
  Op(T attributes) : index_(Operators::index_of<T>()), attributes_(new T(std::move(attributes))) {}

  /// The struct, or null if this is another operator.
  template <class T>
  const T* as() const {
    return index_ == Operators::index_of<T>() ? static_cast<const T*>(attributes_.get()) : nullptr;
  }

  /// The operator's position in `Operators`.
  std::size_t index() const { return index_; }

 private:
  friend struct ir::Access;
  Op(std::size_t index, std::shared_ptr<const void> attributes)
      : index_(index), attributes_(std::move(attributes)) {}

  std::size_t index_;
  std::shared_ptr<const void> attributes_;
};

/// The name and the fields that are not at their defaults, such as "conv{strides=[2,2]}".
JUNCO_API std::string to_string(const Op& op);

}  // namespace junco
