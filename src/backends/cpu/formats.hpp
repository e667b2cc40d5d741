#pragma once

#include <initializer_list>

#include "junco/op.hpp"
#include "kernels/formats.hpp"

// From tensors' types to the terms that kernels take.

namespace junco::backends::cpu {

/// Whether a type is 8-bit with one scale, and one so moderate that no product of two overflows.
bool is_per_tensor_int8(const TensorType& type);

/// Whether the types are all float32 or all `is_per_tensor_int8`.
bool are_float32_or_int8(std::initializer_list<TensorType> types);

/// The table's name for the elements: u8 for bytes of either sign.
inline DType kernel_dtype(const TensorType& type) {
  return type.dtype == DType::i8 ? DType::u8 : type.dtype;
}

/// Whether the kernels that write `type` can apply the activation on their way.
bool kernels_end_in(const Activation& activation, const TensorType& type);

/// What the pool and rows kernels take as the scale of a mean of `count` elements.
double pooling_scale(const TensorType& from, const TensorType& to, std::int64_t count);

/// For a kernel of the dtype `kernel`.
kernels::InputFormat input_format(const TensorType& type, DType kernel = DType::u8);

/// The activation is identity or a clamp.
kernels::OutputFormat output_format(const TensorType& type, const Activation& activation = {});

}  // namespace junco::backends::cpu
