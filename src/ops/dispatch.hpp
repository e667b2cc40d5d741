#pragma once

#include <string_view>
#include <vector>

#include "junco/op.hpp"
#include "ops/operand.hpp"

// The rules of ops/rules.hpp, for an operator that is chosen at run time.

namespace junco::ops {

/// Also validates the types that it returns.
Types infer(const Op& op, Operands in);
void reference(const Op& op, Tensors in, Tensors out);
/// Validates, allocates the results and computes them with the reference.
std::vector<Tensor> evaluate(const Op& op, Tensors in);

/// Whether they are the same operator with the same fields. No two Custom ones are.
bool are_equal(const Op& a, const Op& b);

bool is_shape_operand(const Op& op, std::size_t index);
bool depends_on_data(const Op& op);

/// The word for it in messages: its name, or its kind where that says more ("add").
std::string_view label(const Op& op);

}  // namespace junco::ops
