#pragma once

#include "formats/tflite/operation.hpp"

// TFLite moves stored values, whatever their scales.

namespace junco::formats::tflite {

/// An operand's stored values, with the scales of the first result.
Term as_result(const Operation& op, std::size_t index);
/// Likewise, with no scales.
Term as_stored(const Operation& op, std::size_t index);

// blocks.cpp
Results depth_to_space(const Operation& op);
Results space_to_depth(const Operation& op);
Results space_to_batch(const Operation& op);
Results batch_to_space(const Operation& op);
Results dilate(const Operation& op);
Results matrix_diag(const Operation& op);
Results matrix_set_diag(const Operation& op);

// lookup.cpp
Results embedding_lookup(const Operation& op);
Results embedding_lookup_sparse(const Operation& op);
Results hashtable_lookup(const Operation& op);

}  // namespace junco::formats::tflite
