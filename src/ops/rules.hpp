#pragma once

#include "junco/op.hpp"
#include "ops/operand.hpp"

// What an operator is. Its file specializes `infer` and `reference` for its struct, and the rest of
// the engine reaches them through ops/dispatch.hpp.

namespace junco::ops::rules {

/// The only validation: throws BadInput or Unsupported, or gives the results' types. It accepts
/// unknown extents, ranks and values. The shapes are static if the operands' shapes are and the
/// shape operands' values are known, unless the operator `depends_on_data`. Each enum, DType and
/// Encoding among the fields has already been found valid in itself.
template <class T>
Types infer(const T& op, Operands in);

/// The oracle: slow, obvious, and the definition of each rounding. `infer` has accepted `in`, and
/// `out` has the types that it gave, not all empty. Writes every element, or throws before it
/// writes any.
template <class T>
void reference(const T& op, Tensors in, Tensors out);

/// A bit for each operand whose values decide a shape.
template <class T>
std::uint32_t shape_operands([[maybe_unused]] const T& op) {
  using ByOneList = TypeList<Reshape, Squeeze, Unsqueeze, Transpose, Pad, Broadcast, Reduce,
                             Accumulate, ArgMax, ArgMin, TopK, Dft>;
  if constexpr (TypeList<Noise, If>::contains<T>) return 0b1;
  if constexpr (std::is_same_v<T, Range>) return 0b111;
  if constexpr (std::is_same_v<T, Resize>) return 0b1110;
  if constexpr (TypeList<ConvTranspose, ExtendCache>::contains<T>) return 0b1000;
  if constexpr (std::is_same_v<T, ScatterNd>) return op.onto_zeros ? 0b1 : 0;
  if constexpr (TypeList<Slice, StridedSlice>::contains<T>) return 0b11110;
  return ByOneList::contains<T> ? 0b10 : 0;
}

/// Whether a result's shape is known only by running. Such an operator ends a stage, and has
/// `evaluate` in place of `reference`.
template <class T>
constexpr bool depends_on_data =
    TypeList<NonZero, Unique, NonMaxSuppression, If, Loop>::contains<T>;

template <class T>
std::vector<Tensor> evaluate(const T& op, Tensors in);

}  // namespace junco::ops::rules
