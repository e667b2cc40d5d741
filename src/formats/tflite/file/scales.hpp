#pragma once

#include <vector>

#include "formats/tflite/file/file.hpp"

namespace junco::formats::tflite {

/// Converters give a channel of zeros a scale that is zero or subnormal. The smallest normal number
/// means the same.
std::vector<float> normal_scales(std::vector<float> scales);

/// For a tensor of that shape, from the tensors that `blocks` names. There may be no zero points.
Quantization blockwise_quantization(const schema::BlockwiseQuantization& blocks, const Shape& shape,
                                    const Tensor& scales, const Tensor& zero_points);

/// The extents of one block.
Shape block_shape_of(const schema::BlockwiseQuantization& blocks, int rank);

}  // namespace junco::formats::tflite
