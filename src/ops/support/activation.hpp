#pragma once

#include "junco/op.hpp"
#include "junco/tensor.hpp"

// The functions of UnaryKind, which serve Unary and every `activation` field.

namespace junco::ops {

inline Activation function_of(const Unary& unary) { return {unary.kind, unary.alpha, unary.beta}; }

/// Checks the parameters, and that the function is defined on such elements.
void check_function(const Activation& function, const Encoding& encoding);

double apply_real(const Activation& function, double x);

/// For arrays of plain integers, which wrap, or of bools. They may be the same array.
void apply_to_integers(const Activation& function, DType dtype, const void* x, void* y,
                       std::int64_t count);

/// Applies the function to each element. `x` and `y` may be the same tensor.
void apply_function(const Activation& function, const Tensor& x, const Tensor& y);

/// Applies an `activation` field to a finished result.
void activate(const Activation& function, const Tensor& result);

}  // namespace junco::ops
