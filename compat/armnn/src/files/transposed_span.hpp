#pragma once

#include <array>
#include <cstdint>

#include "armnn/Descriptors.hpp"
#include "armnn/src/types.hpp"

namespace armnn::detail::files {

/// In height and in width.
using Surplus = std::array<std::int64_t, 2>;

/// By how much a transposed convolution's `output` exceeds what its strides and pads give. Zeros
/// unless all three shapes are whole, and of four dimensions.
inline Surplus surplus_of(const TransposeConvolution2dDescriptor& descriptor,
                          const TensorShape& input, const TensorShape& weights,
                          const TensorShape& output) {
  for (const TensorShape* shape : {&input, &weights, &output}) {
    const junco::Shape extents = to_junco(*shape);
    if (!extents.is_static() || extents.rank() != 4) return {};
  }
  const unsigned int height = descriptor.m_DataLayout == DataLayout::NCHW ? 2 : 1;
  const auto along = [&](unsigned int axis, unsigned int stride, unsigned int before,
                         unsigned int after) {
    // Unsigned, so that a damaged file's numbers wrap.
    const std::uint64_t span = (std::uint64_t{input[axis]} - 1) * stride + weights[axis];
    return static_cast<std::int64_t>(output[axis] - (span - before - after));
  };
  return {along(height, descriptor.m_StrideY, descriptor.m_PadTop, descriptor.m_PadBottom),
          along(height + 1, descriptor.m_StrideX, descriptor.m_PadLeft, descriptor.m_PadRight)};
}

/// Whether the output is one of those that an ordinary convolution would turn into the input. A
/// reader takes only such a one for an m_OutputShape, and any other for a mistake.
inline bool is_within_strides(const Surplus& surplus,
                              const TransposeConvolution2dDescriptor& descriptor) {
  return surplus[0] < descriptor.m_StrideY && surplus[1] < descriptor.m_StrideX;
}

}  // namespace armnn::detail::files
