#pragma once

#include <string>
#include <vector>

#include "arm_compute/graph/Utils.h"
#include "arm_compute/src/builder.hpp"

namespace arm_compute::graph {

using junco::compat::require;

/// What a node passes to its function's recipe. An input that is not connected is null.
struct RecipeCall {
  detail::Builder& builder;
  std::vector<const ITensor*> in;
  std::vector<const ITensor*> out;
  /// For a node that fills only some rows of its first output: where it writes how many.
  const ITensor* rows;
};

/// One node as a Junco graph of its own. Every tensor that it reads is an input, weights too.
struct Fragment {
  /// Follows the node's recipe on tensors of these descriptions. Throws unless they suit it.
  Fragment(const INode& node, const std::vector<TensorDescriptor>& input_descriptors,
           const std::vector<TensorDescriptor>& output_descriptors);

  // They have no memory. The network's bindings point to them.
  std::vector<arm_compute::Tensor> inputs;
  std::vector<arm_compute::Tensor> outputs;
  arm_compute::Tensor rows;
  detail::Network network;
};

/// Empty for an input that is not connected.
std::vector<TensorDescriptor> inputs_of(const INode& node);
std::vector<TensorDescriptor> outputs_of(const INode& node);

TensorInfo info_of(const TensorDescriptor& descriptor);
bool is_described(const TensorDescriptor& descriptor);

/// Such as `ConvolutionLayer "stem"` or, with no name, `ConvolutionLayer 3`.
std::string title_of(const INode& node);

}  // namespace arm_compute::graph
