#pragma once

#include <memory>
#include <utility>

#include "arm_compute/graph/Types.h"

namespace arm_compute {
namespace graph {

struct TensorDescriptor final {
  TensorDescriptor() = default;
  TensorDescriptor(const TensorShape& extents, DataType type, QuantizationInfo quantization = {},
                   DataLayout order = DataLayout::NCHW, Target place = Target::UNSPECIFIED)
      : shape(extents),
        data_type(type),
        layout(order),
        quant_info(std::move(quantization)),
        target(place) {}

  TensorDescriptor& set_shape(const TensorShape& extents) {
    shape = extents;
    return *this;
  }
  TensorDescriptor& set_data_type(DataType type) {
    data_type = type;
    return *this;
  }
  /// Changes the label, and not the shape.
  TensorDescriptor& set_layout(DataLayout order) {
    layout = order;
    return *this;
  }
  TensorDescriptor& set_quantization_info(QuantizationInfo quantization) {
    quant_info = std::move(quantization);
    return *this;
  }
  std::unique_ptr<TensorDescriptor> clone() const {
    return std::make_unique<TensorDescriptor>(*this);
  }

  TensorShape shape;
  DataType data_type = DataType::UNKNOWN;
  DataLayout layout = DataLayout::NCHW;
  QuantizationInfo quant_info;
  Target target = Target::UNSPECIFIED;
};

}  // namespace graph
}  // namespace arm_compute
