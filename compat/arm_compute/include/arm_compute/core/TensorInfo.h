#pragma once

#include "arm_compute/core/Helpers.h"
#include "arm_compute/core/ITensorInfo.h"

namespace arm_compute {

class TensorInfo final : public ITensorInfo {
 public:
  TensorInfo() = default;
  TensorInfo(const ITensorInfo& other) { describe_as(other); }
  TensorInfo(Format format) { init(format); }
  TensorInfo(const TensorShape& shape, Format format) { init(shape, format); }
  TensorInfo(unsigned int width, unsigned int height, Format format) {
    init(TensorShape(width, height), format);
  }
  TensorInfo(size_t channels, DataType type) { init(channels, type); }
  TensorInfo(const TensorShape& shape, size_t channels, DataType type,
             DataLayout layout = DataLayout::NCHW) {
    init(shape, channels, type);
    set_data_layout(layout);
  }
  TensorInfo(const TensorShape& shape, size_t channels, DataType type,
             const QuantizationInfo& quantization) {
    init(shape, channels, type);
    set_quantization_info(quantization);
  }

  void init(Format format) { init(TensorShape(), format); }
  void init(const TensorShape& shape, Format format) { set_format(format).set_tensor_shape(shape); }
  void init(size_t channels, DataType type) { init(TensorShape(), channels, type); }
  void init(const TensorShape& shape, size_t channels, DataType type) {
    set_num_channels(static_cast<int>(channels)).set_data_type(type).set_tensor_shape(shape);
  }
  /// For memory that the caller has laid out.
  void init(const TensorShape& shape, size_t channels, DataType type,
            const Strides& strides_in_bytes, size_t offset_first_element_in_bytes,
            size_t total_size_in_bytes);
  void init(const TensorShape& shape, Format format, const Strides& strides_in_bytes,
            size_t offset_first_element_in_bytes, size_t total_size_in_bytes);
  /// As `init` and then `auto_padding`. They return the total size.
  size_t init_auto_padding(const TensorShape& shape, Format format) {
    init(shape, format);
    auto_padding();
    return total_size();
  }
  size_t init_auto_padding(const TensorShape& shape, size_t channels, DataType type) {
    init(shape, channels, type);
    auto_padding();
    return total_size();
  }
};

bool operator==(const TensorInfo& a, const TensorInfo& b);
inline bool operator!=(const TensorInfo& a, const TensorInfo& b) { return !(a == b); }

class SubTensorInfo final : public ITensorInfo {
 public:
  SubTensorInfo() = default;
  /// Throws if the part does not lie in `parent`, unless that is to grow to hold it.
  SubTensorInfo(ITensorInfo* parent, const TensorShape& shape, const Coordinates& origin,
                bool extend_parent = false);

  Coordinates coords() const { return origin_; }
};

}  // namespace arm_compute
