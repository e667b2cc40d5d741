#pragma once

#include "backends/opencl/kernels/params.h"
#include "backends/opencl/lowering.hpp"
#include "core/arithmetic.hpp"
#include "core/dtype.hpp"
#include "ops/support/indexing.hpp"
#include "ops/support/window.hpp"

// What the operators' files share: the kernels' terms, and launches that several are made of. The
// result comes first.

namespace junco::backends::opencl {

/// The elements that an item takes at once, outside convolutions.
constexpr int run_length = 4;

/// `Lowering` has checked the tensors' sizes, which bound every such number.
template <class T>
int to_int(T value) {
  return static_cast<int>(value);
}

/// -1 for one that is left out.
inline int type_of(const Operand& x) { return x ? to_int(x.type.dtype) : -1; }

/// Whether kernels compute with it as a float.
inline bool is_narrow_float(const TensorType& type) {
  return is_float(type.dtype) && type.dtype != DType::f64;
}

/// Whether it is quantized with one scale, in at most 16 bits.
bool is_plainly_quantized(const TensorType& type);

/// The activation counts only if it is a clamp.
params::Format format_of(const TensorType& type, const Activation& activation = {});

struct JoinedAxes {
  Shape shape;  ///< with at least one axis
  std::vector<ops::Strides> strides;
};

/// The same walk over each tensor, on as few axes as can be.
JoinedAxes join_axes(const Shape& shape, List<ops::Strides> strides);
/// The items that cover it, if each takes up to `length` elements of the last axis.
int count_runs(const Shape& shape, int length);
/// Over `shape`, for up to four tensors. It joins the axes that it can.
params::Layout layout_of(const Shape& shape, List<ops::Strides> strides, int length = run_length);
/// Of a dense tensor that is broadcast to `shape`.
ops::Strides broadcast_strides(const Shape& from, const Shape& shape);
/// For a result and up to three operands that broadcast to it.
params::Elementwise elementwise(List<Operand> tensors, int length = run_length,
                                const Activation& activation = {});

/// Whether no place that it reaches overflows an int.
bool is_countable(const ops::WindowAxis& axis);
params::Axis axis_of(const ops::WindowAxis& axis);

/// Copies an element for each index of `shape`.
void move(Lowering& lowering, const Operand& y, const Operand& x, const Shape& shape,
          const ops::Strides& y_strides, const ops::Strides& x_strides);
/// `x` broadcasts to `y`.
void move(Lowering& lowering, const Operand& y, const Operand& x);
/// One element of a type, with a real value.
Operand upload_number(Lowering& lowering, const TensorType& type, float value);

/// Whether binary.cl has it only under the macro CALLS_LIBRARY.
bool calls_library(BinaryKind kind);
bool has_functions(const TensorType& type);

// Without a scale operand, these take the quantized tensor's, which may vary along an axis.
void quantize(Lowering& lowering, const Operand& y, const Operand& x, Operand scale = {},
              Operand zero_point = {});
void dequantize(Lowering& lowering, const Operand& y, const Operand& x, Operand scale = {},
                Operand zero_point = {});

}  // namespace junco::backends::opencl
