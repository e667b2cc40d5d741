#pragma once

#include "backends/cpu/conv/convolution.hpp"
#include "kernels/formats.hpp"

namespace junco::backends::cpu {

/// A kernel's epilogue, and the arrays that it points to.
struct OwnedEpilogue {
  kernels::Epilogue view;
  Tensor arrays;
};

/// `input_offset` is the zero point that the kernel leaves in its input; the bias makes up for it.
OwnedEpilogue make_epilogue(const Convolution& convolution, const PackedWeights& packed,
                            std::uint32_t input_offset, const Lowering& lowering);

/// For a step whose inputs are the convolution's and then the residual, from `offset` bytes on.
inline kernels::Destination destination_of(const Task& task, std::ptrdiff_t offset,
                                           std::ptrdiff_t row_stride) {
  const std::byte* residual = task.input(1);
  return {task.output() + offset, residual != nullptr ? residual + offset : nullptr, row_stride};
}

}  // namespace junco::backends::cpu
