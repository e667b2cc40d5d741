#pragma once

#include <array>
#include <cstdint>
#include <initializer_list>
#include <utility>
#include <vector>

#include "armnn/Exceptions.hpp"
#include "armnn/Optional.hpp"
#include "armnn/Types.hpp"

namespace armnn {

/// Extents, outermost first. Some of them, or their number, may be unspecified; reading such a one
/// throws InvalidArgumentException. A scalar has one dimension of size 1.
class TensorShape {
 public:
  TensorShape() = default;
  explicit TensorShape(Dimensionality dimensionality);
  /// With every size 0, or unspecified.
  explicit TensorShape(unsigned int rank, bool are_specified = true);
  TensorShape(unsigned int rank, const unsigned int* sizes);
  TensorShape(unsigned int rank, const unsigned int* sizes, const bool* are_specified);
  TensorShape(std::initializer_list<unsigned int> sizes);
  TensorShape(std::initializer_list<unsigned int> sizes, std::initializer_list<bool> are_specified);

  unsigned int operator[](unsigned int index) const;
  unsigned int& operator[](unsigned int index);
  bool operator==(const TensorShape& other) const;
  bool operator!=(const TensorShape& other) const { return !(*this == other); }

  Dimensionality GetDimensionality() const { return dimensionality_; }
  unsigned int GetNumDimensions() const;
  /// The product of the specified sizes, or 0 if there are none.
  unsigned int GetNumElements() const;
  bool GetDimensionSpecificity(unsigned int index) const;
  bool AreAllDimensionsSpecified() const;
  bool IsAtLeastOneDimensionSpecified() const;

  /// For a shape whose number of dimensions is unspecified.
  void SetNumDimensions(unsigned int rank, bool are_specified = false);
  void SetDimensionSize(unsigned int index, unsigned int size);

 private:
  void check_index(unsigned int index) const;

  std::array<unsigned int, MaxNumOfTensorDimensions> sizes_{};
  std::array<bool, MaxNumOfTensorDimensions> are_specified_{};
  unsigned int rank_ = 0;
  Dimensionality dimensionality_ = Dimensionality::Specified;
};

class TensorInfo {
 public:
  TensorInfo() = default;
  TensorInfo(const TensorShape& shape, DataType type, float scale = 1, std::int32_t offset = 0,
             bool is_constant = false)
      : shape_(shape), type_(type), is_constant_(is_constant), scales_{scale}, offset_(offset) {}
  TensorInfo(const TensorShape& shape, DataType type, std::vector<float> scales, unsigned int axis,
             bool is_constant = false)
      : shape_(shape),
        type_(type),
        is_constant_(is_constant),
        scales_(std::move(scales)),
        axis_(axis) {}
  TensorInfo(unsigned int rank, const unsigned int* sizes, DataType type, float scale = 1,
             std::int32_t offset = 0, bool is_constant = false)
      : TensorInfo(TensorShape(rank, sizes), type, scale, offset, is_constant) {}
  TensorInfo(unsigned int rank, const unsigned int* sizes, DataType type, std::vector<float> scales,
             unsigned int axis, bool is_constant = false)
      : TensorInfo(TensorShape(rank, sizes), type, std::move(scales), axis, is_constant) {}

  bool operator==(const TensorInfo& other) const;
  bool operator!=(const TensorInfo& other) const { return !(*this == other); }

  const TensorShape& GetShape() const { return shape_; }
  TensorShape& GetShape() { return shape_; }
  void SetShape(const TensorShape& shape) { shape_ = shape; }
  unsigned int GetNumDimensions() const { return shape_.GetNumDimensions(); }
  unsigned int GetNumElements() const { return shape_.GetNumElements(); }
  unsigned int GetNumBytes() const;

  DataType GetDataType() const { return type_; }
  void SetDataType(DataType type) { type_ = type; }
  /// The flag is only kept: no input is ever folded because of it.
  bool IsConstant() const { return is_constant_; }
  void SetConstant(bool is_constant = true) { is_constant_ = is_constant; }

  bool IsQuantized() const;
  bool HasMultipleQuantizationScales() const { return scales_.size() > 1; }
  bool HasPerAxisQuantization() const { return scales_.size() > 1 || axis_.has_value(); }
  float GetQuantizationScale() const { return scales_.empty() ? 1 : scales_[0]; }
  void SetQuantizationScale(float scale) { scales_ = {scale}; }
  std::vector<float> GetQuantizationScales() const { return scales_; }
  void SetQuantizationScales(const std::vector<float>& scales) { scales_ = scales; }
  std::int32_t GetQuantizationOffset() const { return offset_; }
  void SetQuantizationOffset(std::int32_t offset) { offset_ = offset; }
  Optional<unsigned int> GetQuantizationDim() const { return axis_; }
  void SetQuantizationDim(const Optional<unsigned int>& axis) { axis_ = axis; }
  /// Whether both have one type and, if it is quantized, one scale and offset.
  bool IsTypeSpaceMatch(const TensorInfo& other) const;

 private:
  TensorShape shape_;
  DataType type_ = DataType::Float32;
  bool is_constant_ = false;
  std::vector<float> scales_;
  std::int32_t offset_ = 0;
  Optional<unsigned int> axis_;
};

using BindingPointInfo = std::pair<LayerBindingId, TensorInfo>;

/// Describes memory that the program owns.
template <class Memory>
class BaseTensor {
 public:
  BaseTensor() = default;
  BaseTensor(const TensorInfo& info, Memory memory) : info_(info), memory_(memory) {}

  const TensorInfo& GetInfo() const { return info_; }
  TensorInfo& GetInfo() { return info_; }
  const TensorShape& GetShape() const { return info_.GetShape(); }
  TensorShape& GetShape() { return info_.GetShape(); }
  DataType GetDataType() const { return info_.GetDataType(); }
  unsigned int GetNumDimensions() const { return info_.GetNumDimensions(); }
  unsigned int GetNumElements() const { return info_.GetNumElements(); }
  unsigned int GetNumBytes() const { return info_.GetNumBytes(); }
  Memory GetMemoryArea() const { return memory_; }

 private:
  TensorInfo info_;
  Memory memory_ = nullptr;
};

class Tensor : public BaseTensor<void*> {
 public:
  using BaseTensor::BaseTensor;
};

class ConstTensor : public BaseTensor<const void*> {
 public:
  using BaseTensor::BaseTensor;
  ConstTensor() = default;
  ConstTensor(const Tensor& tensor) : BaseTensor(tensor.GetInfo(), tensor.GetMemoryArea()) {}

  template <class Container, class = decltype(std::declval<const Container&>().data())>
  ConstTensor(const TensorInfo& info, const Container& elements)
      : BaseTensor(info, elements.data()) {
    const std::size_t bytes = elements.size() * sizeof(*elements.data());
    if (bytes == info.GetNumBytes()) return;
    throw InvalidArgumentException("ConstTensor: the info describes " +
                                   std::to_string(info.GetNumBytes()) +
                                   " bytes, but the container has " + std::to_string(bytes));
  }
};

using InputTensors = std::vector<std::pair<LayerBindingId, ConstTensor>>;
using OutputTensors = std::vector<std::pair<LayerBindingId, Tensor>>;

}  // namespace armnn
