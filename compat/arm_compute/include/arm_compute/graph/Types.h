#pragma once

#include <cstddef>
#include <limits>
#include <string>

#include "arm_compute/core/PixelValue.h"
#include "arm_compute/core/Types.h"
#include "arm_compute/runtime/CL/CLTuner.h"

namespace arm_compute {
namespace graph {

// Programs name these with `using namespace arm_compute::graph` alone.
using arm_compute::ActivationLayerInfo;
using arm_compute::CLBackendType;
using arm_compute::CLTunerMode;
using arm_compute::Coordinates;
using arm_compute::DataLayout;
using arm_compute::DataLayoutDimension;
using arm_compute::DataType;
using arm_compute::DetectionOutputLayerInfo;
using arm_compute::DetectionPostProcessLayerInfo;
using arm_compute::DimensionRoundingType;
using arm_compute::FullyConnectedLayerInfo;
using arm_compute::InterpolationPolicy;
using arm_compute::NormalizationLayerInfo;
using arm_compute::NormType;
using arm_compute::PadStrideInfo;
using arm_compute::PermutationVector;
using arm_compute::PixelValue;
using arm_compute::PoolingLayerInfo;
using arm_compute::PoolingType;
using arm_compute::PriorBoxLayerInfo;
using arm_compute::Size2D;
using arm_compute::Status;
using arm_compute::TensorShape;
using Activation = ActivationLayerInfo::ActivationFunction;

// Each is a position in one of a graph's lists.
using GraphID = unsigned int;
using TensorID = unsigned int;
using NodeID = unsigned int;
using EdgeID = unsigned int;

constexpr TensorID NullTensorID = std::numeric_limits<TensorID>::max();
constexpr NodeID EmptyNodeID = std::numeric_limits<NodeID>::max();
constexpr EdgeID EmptyEdgeID = std::numeric_limits<EdgeID>::max();

/// Only the synthetic type and the threads have an effect. Junco plans memory and tunes by itself.
struct GraphConfig {
  bool use_function_memory_manager = true;
  bool use_function_weights_manager = true;
  bool use_transition_memory_manager = true;
  bool use_tuner = false;
  /// Relabels every tensor as `synthetic_type`, to time a quantized form of a float network.
  bool use_synthetic_type = false;
  DataType synthetic_type = DataType::QASYMM8;
  CLTunerMode tuner_mode = CLTunerMode::EXHAUSTIVE;
  /// Goes to the scheduler, unless it is negative.
  int num_threads = -1;
  std::string tuner_file = "acl_tuner.csv";
  std::string mlgo_file = "heuristics.mlgo";
  CLBackendType backend_type = CLBackendType::Native;
};

enum class Target { UNSPECIFIED, NEON, CL, CLVK };
enum class EltwiseOperation { Add, Sub, Mul, Max, Div, Min };
enum class UnaryEltwiseOperation { Exp };
enum class ConvolutionMethod { Default, GEMM, Direct, Winograd };
enum class DepthwiseConvolutionMethod { Default, GEMV, Optimized3x3 };
enum class FastMathHint { Enabled, Disabled };
enum class MemoryManagerAffinity { Buffer, Offset };

// clang-format off
#define JUNCO_ACL_NODE_TYPES(X)                                                                    \
  X(ActivationLayer) X(ArgMinMaxLayer) X(BatchNormalizationLayer) X(BoundingBoxTransformLayer)     \
  X(ChannelShuffleLayer) X(ConcatenateLayer) X(ConvolutionLayer) X(DeconvolutionLayer)             \
  X(DepthToSpaceLayer) X(DepthwiseConvolutionLayer) X(DequantizationLayer) X(DetectionOutputLayer) \
  X(DetectionPostProcessLayer) X(EltwiseLayer) X(FlattenLayer) X(FullyConnectedLayer)              \
  X(FusedConvolutionBatchNormalizationLayer) X(FusedDepthwiseConvolutionBatchNormalizationLayer)   \
  X(GenerateProposalsLayer) X(L2NormalizeLayer) X(NormalizationLayer) X(NormalizePlanarYUVLayer)   \
  X(PadLayer) X(PermuteLayer) X(PoolingLayer) X(PReluLayer) X(PrintLayer) X(PriorBoxLayer)         \
  X(QuantizationLayer) X(ReductionOperationLayer) X(ReorgLayer) X(ReshapeLayer) X(ResizeLayer)     \
  X(ROIAlignLayer) X(SoftmaxLayer) X(SliceLayer) X(SplitLayer) X(StackLayer) X(StridedSliceLayer)  \
  X(UpsampleLayer) X(UnaryEltwiseLayer) X(Input) X(Output) X(Const) X(Dummy)
// clang-format on

#define JUNCO_ACL_ENUMERATOR(name) name,
// NOLINTNEXTLINE(readability-identifier-naming): the names are those that programs use
enum class NodeType { JUNCO_ACL_NODE_TYPES(JUNCO_ACL_ENUMERATOR) };
#undef JUNCO_ACL_ENUMERATOR

/// One of a node's outputs, or of its inputs.
struct NodeIdxPair {
  NodeID node_id;
  size_t index;
};

struct NodeParams {
  std::string name;
  Target target;
};

}  // namespace graph
}  // namespace arm_compute
