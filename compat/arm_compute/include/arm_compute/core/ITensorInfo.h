#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>

#include "arm_compute/core/Types.h"
#include "arm_compute/core/Utils.h"

namespace arm_compute {

/// A tensor's shape, its type and where its elements lie. A part of another tensor has a shape of
/// its own, and shares all else with the whole.
class ITensorInfo {
 public:
  /// For each dimension, whether it is dynamic or static.
  using TensorDimsState = std::array<int, MAX_DIMS>;
  static constexpr int32_t get_dynamic_state_value() { return -1; }
  static constexpr int32_t get_static_state_value() { return 0; }

  virtual ~ITensorInfo() = default;
  /// A TensorInfo with the same description.
  std::unique_ptr<ITensorInfo> clone() const;

  const TensorShape& tensor_shape() const { return shape_; }
  size_t num_dimensions() const { return shape_.num_dimensions(); }
  size_t dimension(size_t index) const { return shape_[index]; }
  size_t dimension(DataLayoutDimension which) const {
    return shape_[get_data_layout_dimension_index(data_layout(), which)];
  }
  /// The elements that mean something: all of them, unless it was set after the shape.
  ValidRegion valid_region() const { return valid_region_; }
  void set_valid_region(const ValidRegion& region) { valid_region_ = region; }

  DataType data_type() const { return whole().type; }
  Format format() const { return whole().format; }
  size_t num_channels() const { return whole().channels; }
  DataLayout data_layout() const { return whole().layout; }
  const QuantizationInfo& quantization_info() const { return whole().quantization; }
  /// In bytes, with all channels; 0 while the type is unknown.
  size_t element_size() const;

  /// The bytes of the whole buffer.
  size_t total_size() const { return whole().bytes; }
  const Strides& strides_in_bytes() const { return whole().strides; }
  size_t offset_first_element_in_bytes() const;
  std::ptrdiff_t offset_element_in_bytes(const Coordinates& position) const;
  PaddingSize padding() const { return whole().padding; }
  bool has_padding() const { return !padding().empty(); }

  /// True until the tensor has memory.
  bool is_resizable() const { return whole().is_resizable; }
  bool are_values_constant() const { return whole().is_constant; }
  bool is_dynamic() const { return whole().is_dynamic; }
  const TensorDimsState& tensor_dims_state() const { return whole().dims_state; }
  bool lock_paddings() const { return whole().locks_padding; }

  ITensorInfo& set_tensor_shape(const TensorShape& shape);
  ITensorInfo& set_data_type(DataType type);
  ITensorInfo& set_num_channels(int channels);
  ITensorInfo& set_format(Format format);
  ITensorInfo& set_data_layout(const DataLayout& layout);
  ITensorInfo& set_quantization_info(const QuantizationInfo& quantization);
  ITensorInfo& set_is_resizable(bool is_resizable);
  ITensorInfo& set_are_values_constant(bool are_constant);
  ITensorInfo& set_dynamic(bool is_dynamic);
  ITensorInfo& set_tensor_dims_state(const TensorDimsState& state);
  /// Also moves the end of the buffer. A new shape, type or padding undoes it.
  ITensorInfo& set_offset_first_element_in_bytes(size_t offset);
  ITensorInfo& set_lock_paddings(bool locks);
  ITensorInfo& reset_padding();
  /// Returns whether any side grew. Throws once the tensor has memory, or its padding is locked.
  bool extend_padding(const PaddingSize& padding);
  /// Extends the padding to what any of Compute Library's kernels would need.
  bool auto_padding();

 protected:
  struct Whole {
    DataType type = DataType::UNKNOWN;
    Format format = Format::UNKNOWN;
    size_t channels = 0;
    DataLayout layout = DataLayout::NCHW;
    QuantizationInfo quantization;
    PaddingSize padding;
    Strides strides;
    size_t offset = 0;
    size_t bytes = 0;
    bool is_resizable = true;
    bool is_constant = true;
    bool is_dynamic = false;
    TensorDimsState dims_state = {};
    bool locks_padding = false;
  };

  ITensorInfo() = default;
  const Whole& whole() const { return parent_ != nullptr ? parent_->whole() : whole_; }
  Whole& whole() { return parent_ != nullptr ? parent_->whole() : whole_; }
  /// Works the strides, the offset and the size out anew.
  ITensorInfo& lay_out();
  /// Takes the description of `other`, and not its parent.
  void describe_as(const ITensorInfo& other);

  TensorShape shape_;
  Whole whole_;
  ITensorInfo* parent_ = nullptr;
  Coordinates origin_;  // in the parent
  bool extends_parent_ = false;
  ValidRegion valid_region_;
};

}  // namespace arm_compute
