#pragma once

#include <string>

#include "armnn/Tensor.hpp"
#include "armnn_models/opening.hpp"
#include "execute_network/flags.hpp"
#include "junco/tensor.hpp"

// Tensors in the files of Arm NN's program.

namespace junco::cli::execute_network {

/// Throws BadInput if the model leaves the shape open.
Tensor zeros_for(const Terminal& terminal);

/// Reads numbers with white space, commas or colons between them, or any file that `junco run`
/// does.
Tensor read_tensor(const Terminal& input, const std::string& path, const Flags& flags);

/// Each element, followed by a space.
std::string format_elements(const Tensor& tensor, bool as_real);

}  // namespace junco::cli::execute_network
