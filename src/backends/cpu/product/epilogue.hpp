#pragma once

#include "backends/cpu/product/convolution.hpp"
#include "kernels/formats.hpp"

namespace junco::backends::cpu {

/// A kernel's epilogue, and the memory that it points to.
struct OwnedEpilogue {
  Tensor arrays;  ///< the first row is the bias
  kernels::Epilogue view;
};

/// The elements in an array of an epilogue. A group's vectors may start anywhere.
std::int64_t padded_channels(const Convolution& convolution);

/// With the convolution's constant bias, if any, and the node's activation.
OwnedEpilogue make_epilogue(const Convolution& convolution, const Lowering& lowering);

/// Leaves sums as they are.
OwnedEpilogue make_plain_epilogue(const Convolution& convolution);

/// Widens or narrows floats of another size, and returns any other tensor itself.
Tensor as_float32(const Tensor& tensor);

}  // namespace junco::backends::cpu
