#pragma once

#include <string>

#include "io/bytes.hpp"
#include "junco/tensor.hpp"

namespace junco::io {

bool is_npy(Bytes file);

/// Reads a NumPy array of format 1, 2 or 3, in either byte order and either axis order.
Tensor read_npy(Bytes file);

/// The .npy file of a tensor's stored values. NumPy has no bfloat16, so that becomes float32.
std::string to_npy(const Tensor& tensor);

}  // namespace junco::io
