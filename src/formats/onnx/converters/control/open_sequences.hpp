#pragma once

#include "formats/onnx/scope.hpp"

// An open sequence is one whose length is known only at run time. It is held
// as two values: all their elements in one list, and a table of their shapes.

namespace junco::formats::onnx {

/// For `Item::rank`: the tensors differ in rank, or theirs is known only at run time.
constexpr int unknown_rank = Shape::unknown;

/// Any sequence, as an open one.
Item opened(const Emitter& op, const Item& sequence);

/// The rank of the tensors in a sequence that is either of two.
std::optional<int> common_rank(std::optional<int> a, std::optional<int> b);

Item open_append(const Item& sequence, const Term& tensor);
Term open_length(const Emitter& op, const Item& sequence);
Term open_at(const Item& sequence, const Term& position);
Term open_concat(Frame& frame, const Emitter& op, const Item& sequence, std::int64_t axis,
                 bool has_new_axis);
/// `sizes` is a list. Without `keeps_axis`, each size is 1.
Item open_split(Frame& frame, const Term& x, int axis, const Term& sizes, bool keeps_axis);

}  // namespace junco::formats::onnx
