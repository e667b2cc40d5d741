#pragma once

#include <cstddef>
#include <istream>
#include <sstream>
#include <string>
#include <tuple>
#include <unordered_map>
#include <utility>
#include <vector>

#include "arm_compute/core/PixelValue.h"
#include "arm_compute/core/Types.h"

namespace arm_compute {

// Data types and formats.

/// In bytes. Throws for DataType::UNKNOWN.
size_t data_size_from_type(DataType type);
inline size_t element_size_from_data_type(DataType type) { return data_size_from_type(type); }
/// The plain type that stores a quantized one.
DataType get_underlying_data_type(DataType type);
/// The least and the greatest element. Those of up to 16 bits also read as int32_t.
std::tuple<PixelValue, PixelValue> get_min_max(DataType type);

bool is_data_type_quantized(DataType type);
inline bool is_data_type_float(DataType type) {
  return type == DataType::F16 || type == DataType::F32;
}
inline bool is_data_type_quantized_asymmetric_signed(DataType type) {
  return type == DataType::QASYMM8_SIGNED;
}
inline bool is_data_type_quantized_asymmetric_char(DataType type) {
  return type == DataType::QASYMM8 || type == DataType::QASYMM8_SIGNED;
}
inline bool is_data_type_quantized_asymmetric(DataType type) {
  return is_data_type_quantized_asymmetric_char(type) || type == DataType::QASYMM16;
}
inline bool is_data_type_quantized_symmetric(DataType type) {
  return is_data_type_quantized(type) && !is_data_type_quantized_asymmetric(type);
}
inline bool is_data_type_quantized_per_channel(DataType type) {
  return type == DataType::QSYMM8_PER_CHANNEL;
}

// These throw for a format of several planes.
DataType data_type_from_format(Format format);
size_t num_channels_from_format(Format format);
size_t pixel_size_from_format(Format format);

// Names and text.

const std::string& string_from_data_type(DataType type);
const std::string& string_from_data_layout(DataLayout layout);
const std::string& string_from_format(Format format);
const std::string& string_from_channel(Channel channel);
const std::string& string_from_activation_func(const ActivationFunction& function);
const std::string& string_from_border_mode(BorderMode mode);
const std::string& string_from_interpolation_policy(InterpolationPolicy policy);
const std::string& string_from_norm_type(NormType type);
const std::string& string_from_pooling_type(PoolingType type);
const std::string& string_from_gemmlowp_output_stage(GEMMLowpOutputStageType type);

/// In either case. Throws if no type has that name.
DataType data_type_from_name(const std::string& name);
std::istream& operator>>(std::istream& stream, DataType& type);

inline std::string lower_string(const std::string& text) { return utility::tolower(text); }
std::string upper_string(const std::string& text);
std::string join(const std::vector<std::string>& parts, const std::string& separator);
/// Throws if the file cannot be read.
std::string read_file(const std::string& path, bool is_binary);

// Layouts and sliding windows.

/// Throws if the layout lacks that dimension.
size_t get_data_layout_dimension_index(DataLayout layout, DataLayoutDimension dimension);
DataLayoutDimension get_index_data_layout_dimension(DataLayout layout, size_t index);

/// The width and the height of a convolution's or a pooling's output, which are at least 1.
std::pair<unsigned int, unsigned int> scaled_dimensions(int width, int height, int kernel_width,
                                                        int kernel_height,
                                                        const PadStrideInfo& window,
                                                        const Size2D& dilation = {1, 1});
/// The same, but 0 or less where no window fits.
std::pair<int, int> scaled_dimensions_signed(int width, int height, int kernel_width,
                                             int kernel_height, const PadStrideInfo& window);
std::tuple<int, int, int> scaled_3d_dimensions_signed(int width, int height, int depth,
                                                      int kernel_width, int kernel_height,
                                                      int kernel_depth,
                                                      const Pooling3dLayerInfo& info);
std::pair<unsigned int, unsigned int> deconvolution_output_dimensions(unsigned int width,
                                                                      unsigned int height,
                                                                      unsigned int kernel_width,
                                                                      unsigned int kernel_height,
                                                                      const PadStrideInfo& window);
/// The strides of `window`, with the padding that TensorFlow calls SAME.
PadStrideInfo calculate_same_pad(const TensorShape& input, const TensorShape& weights,
                                 const PadStrideInfo& window, DataLayout layout = DataLayout::NCHW,
                                 const Size2D& dilation = {1, 1},
                                 DimensionRoundingType rounding = DimensionRoundingType::FLOOR);

/// The length of what NERange gives.
size_t num_of_elements_in_range(float start, float end, float step);

// Quantization.

/// What an empty output of a softmax gets: a quantization that spans its results.
QuantizationInfo get_softmax_output_quantization_info(DataType input_type, bool is_log);

/// The stored values between which RELU, BOUNDED_RELU or LU_BOUNDED_RELU clamps an 8-bit output.
std::pair<int32_t, int32_t> get_quantized_activation_min_max(const ActivationLayerInfo& activation,
                                                             DataType type,
                                                             UniformQuantizationInfo quantization);

namespace quantization {

/// Splits `multiplier` into `*fixed_point / 2^31 / 2^*shift`, for a GEMMLowp output stage.
Status calculate_quantized_multiplier(float multiplier, int32_t* fixed_point, int32_t* shift,
                                      bool ignore_epsilon = false);
Status calculate_quantized_multiplier_less_than_one(float multiplier, int32_t* fixed_point,
                                                    int32_t* right_shift,
                                                    bool ignore_epsilon = false);

}  // namespace quantization
}  // namespace arm_compute
