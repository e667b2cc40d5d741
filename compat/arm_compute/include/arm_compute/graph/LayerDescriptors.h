#pragma once

#include <utility>

#include "arm_compute/graph/Types.h"

// An output with an empty quantization gets that of the node's first input.

namespace arm_compute {
namespace graph {
namespace descriptors {

struct ConcatLayerDescriptor {
  ConcatLayerDescriptor(DataLayoutDimension along = DataLayoutDimension::CHANNEL,
                        QuantizationInfo quantization = {})
      : axis(along), output_qinfo(std::move(quantization)) {}

  DataLayoutDimension axis;
  QuantizationInfo output_qinfo;
};

template <class Operation>
struct ElementwiseDescriptor {
  ElementwiseDescriptor(Operation operation, QuantizationInfo quantization = {},
                        ConvertPolicy overflow = ConvertPolicy::SATURATE,
                        RoundingPolicy rounding = RoundingPolicy::TO_ZERO,
                        const ActivationLayerInfo& activation = {})
      : op(operation),
        out_quant_info(std::move(quantization)),
        c_policy(overflow),
        r_policy(rounding),
        fused_activation(activation) {}

  Operation op;
  QuantizationInfo out_quant_info;
  ConvertPolicy c_policy;
  RoundingPolicy r_policy;
  ActivationLayerInfo fused_activation;
};

using EltwiseLayerDescriptor = ElementwiseDescriptor<EltwiseOperation>;
using UnaryEltwiseLayerDescriptor = ElementwiseDescriptor<UnaryEltwiseOperation>;

struct DeconvolutionLayerDescriptor {
  DeconvolutionLayerDescriptor(PadStrideInfo window, QuantizationInfo quantization = {})
      : info(std::move(window)), out_quant_info(std::move(quantization)) {}

  PadStrideInfo info;
  QuantizationInfo out_quant_info;
};

}  // namespace descriptors
}  // namespace graph
}  // namespace arm_compute
