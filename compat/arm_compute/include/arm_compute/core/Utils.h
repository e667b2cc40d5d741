#pragma once

#include <cstddef>
#include <string>
#include <utility>

#include "arm_compute/core/PixelValue.h"
#include "arm_compute/core/Types.h"

namespace arm_compute {

/// In bytes. Throws for DataType::UNKNOWN.
size_t data_size_from_type(DataType type);
inline size_t element_size_from_data_type(DataType type) { return data_size_from_type(type); }
const std::string& string_from_data_type(DataType type);
const std::string& string_from_data_layout(DataLayout layout);

bool is_data_type_quantized(DataType type);
inline bool is_data_type_float(DataType type) {
  return type == DataType::F16 || type == DataType::F32;
}
inline bool is_data_type_quantized_asymmetric(DataType type) {
  return type == DataType::QASYMM8 || type == DataType::QASYMM8_SIGNED ||
         type == DataType::QASYMM16;
}
inline bool is_data_type_quantized_symmetric(DataType type) {
  return is_data_type_quantized(type) && !is_data_type_quantized_asymmetric(type);
}
inline bool is_data_type_quantized_per_channel(DataType type) {
  return type == DataType::QSYMM8_PER_CHANNEL;
}

/// Throws if the layout lacks that dimension.
size_t get_data_layout_dimension_index(DataLayout layout, DataLayoutDimension dimension);

/// The width and the height of a convolution's or a pooling's output.
std::pair<unsigned int, unsigned int> scaled_dimensions(int width, int height, int kernel_width,
                                                        int kernel_height,
                                                        const PadStrideInfo& window,
                                                        const Size2D& dilation = {1, 1});

namespace quantization {

/// Splits `multiplier` into `*fixed_point / 2^31 / 2^*shift`, for a GEMMLowp output stage.
Status calculate_quantized_multiplier(float multiplier, int32_t* fixed_point, int32_t* shift,
                                      bool ignore_epsilon = false);
Status calculate_quantized_multiplier_less_than_one(float multiplier, int32_t* fixed_point,
                                                    int32_t* right_shift,
                                                    bool ignore_epsilon = false);

}  // namespace quantization
}  // namespace arm_compute
