#pragma once

#include <vector>

#include "armnn/Tensor.hpp"

// Questions about one layer, which its formula answers in a graph of its own.

namespace armnn::detail {

struct Layer;

/// `shapes` are for the input slots, and may go on to the layer's own tensors.
std::vector<TensorShape> infer_output_shapes(const Layer& layer,
                                             const std::vector<TensorShape>& shapes);

/// Fills in the infos of the layer's outputs, if its inputs have whole ones.
void infer_output_infos(const Layer& layer);

/// For a depthwise convolution that holds its weights: whether they are [M, I, H, W].
bool holds_older_depthwise(const Layer& layer);

}  // namespace armnn::detail
