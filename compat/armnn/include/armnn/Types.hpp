#pragma once

#include <array>
#include <chrono>
#include <cstdint>
#include <functional>
#include <initializer_list>
#include <memory>
#include <utility>
#include <vector>

#include "armnn/BackendId.hpp"
#include "armnn/Deprecated.hpp"
#include "armnn/Exceptions.hpp"

namespace armnn {

constexpr unsigned int MaxNumOfTensorDimensions = 5;
constexpr unsigned int LOWEST_CAPTURE_PERIOD = 10000;
/// How many runs of one priority a Threadpool starts before one of a lower priority that waits.
constexpr unsigned int EXPIRE_RATE = 3;

enum class Status { Success, Failure };

enum class DataType {
  Float16,
  Float32,
  QAsymmU8,
  Signed32,
  Boolean,
  QSymmS16,
  QSymmS8,
  QAsymmS8,
  BFloat16,
  Signed64,
  QuantisedAsymm8 = QAsymmU8,
  QuantisedSymm16 = QSymmS16,
  QuantizedSymm8PerAxis = QSymmS8,
};

enum class DataLayout { NCHW = 1, NHWC, NDHWC, NCDHW };

enum class ActivationFunction {
  Sigmoid,
  TanH,  ///< a * tanh(b * x)
  Linear,
  ReLu,
  BoundedReLu,  ///< min(a, max(b, x))
  SoftReLu,
  LeakyReLu,
  Abs,
  Sqrt,
  Square,
  Elu,
  HardSwish,
  Gelu,
};

enum class ArgMinMaxFunction { Min, Max };
enum class BinaryOperation { Add, Div, Maximum, Minimum, Mul, Sub, SqDiff, Power, FloorDiv };
enum class ComparisonOperation { Equal, Greater, GreaterOrEqual, Less, LessOrEqual, NotEqual };
enum class LogicalBinaryOperation { LogicalAnd, LogicalOr };
enum class UnaryOperation { Abs, Exp, Sqrt, Rsqrt, Neg, LogicalNot, Log, Sin, Ceil };
enum class ReduceOperation { Sum, Max, Mean, Min, Prod };
enum class ScatterNdFunction { Update, Add, Sub, Max, Min, Mul };
enum class PoolingAlgorithm { Max, Average, L2 };
/// With IgnoreValue, padding counts in an average's divisor.
enum class PaddingMethod { IgnoreValue, Exclude };
enum class OutputShapeRounding { Floor, Ceiling };
enum class PaddingMode { Constant, Reflect, Symmetric };
enum class ResizeMethod { Bilinear, NearestNeighbor };
enum class NormalizationAlgorithmChannel { Across, Within };
enum class NormalizationAlgorithmMethod { LocalBrightness, LocalContrast };
enum class FusedKernelType { AddMulAdd };

enum class Dimensionality { NotSpecified, Specified, Scalar };
enum class ShapeInferenceMethod { ValidateOnly, InferAndValidate };
enum class ProfilingDetailsMethod { Undefined, DetailsWithEvents, DetailsOnly };
enum class MemorySource : std::uint32_t {
  Undefined = 0,
  Malloc = 1,
  DmaBuf = 2,
  DmaBufProtected = 4,
  Gralloc = 8,
};
using MemorySourceFlags = unsigned int;
enum class MemBlockStrategyType { SingleAxisPacking, MultiAxisPacking };
enum class BackendCapability : std::uint32_t { NonConstWeights, AllOrNothing };
enum class QosExecPriority { Low, Medium, High };

// clang-format off
// NOLINTBEGIN(readability-identifier-naming): clang-tidy misses this folder's setting in a macro
#define LIST_OF_LAYER_TYPE                                                                         \
  X(Activation) X(Addition) X(ArgMinMax) X(BatchNormalization) X(BatchToSpaceNd) X(Comparison)     \
  X(Concat) X(Constant) X(ConvertFp16ToFp32) X(ConvertFp32ToFp16) X(Convolution2d) X(Debug)        \
  X(DepthToSpace) X(DepthwiseConvolution2d) X(Dequantize) X(DetectionPostProcess) X(Division)      \
  X(ElementwiseUnary) X(FakeQuantization) X(Fill) X(Floor) X(FullyConnected) X(Gather) X(Input)    \
  X(InstanceNormalization) X(L2Normalization) X(LogicalBinary) X(LogSoftmax) X(Lstm) X(QLstm)      \
  X(Map) X(Maximum) X(Mean) X(MemCopy) X(MemImport) X(Merge) X(Minimum) X(Multiplication)          \
  X(Normalization) X(Output) X(Pad) X(Permute) X(Pooling2d) X(PreCompiled) X(Prelu) X(Quantize)    \
  X(QuantizedLstm) X(Reshape) X(Rank) X(Resize) X(Reduce) X(Slice) X(Softmax) X(SpaceToBatchNd)    \
  X(SpaceToDepth) X(Splitter) X(Stack) X(StandIn) X(StridedSlice) X(Subtraction) X(Switch)         \
  X(Transpose) X(TransposeConvolution2d) X(Unmap) X(Cast) X(Shape) X(UnidirectionalSequenceLstm)   \
  X(ChannelShuffle) X(Convolution3d) X(Pooling3d) X(GatherNd) X(BatchMatMul) X(ElementwiseBinary)  \
  X(ReverseV2) X(Tile) X(Fused) X(BroadcastTo) X(ScatterNd)

#pragma push_macro("X")
#undef X
#define X(name) name,
enum class LayerType { LIST_OF_LAYER_TYPE FirstLayer = Activation, LastLayer = ScatterNd };
#pragma pop_macro("X")
// NOLINTEND(readability-identifier-naming)
// clang-format on

const char* GetLayerTypeAsCString(LayerType type);

using LayerBindingId = int;
using NetworkId = int;
using ImportedInputId = unsigned int;
using ImportedOutputId = unsigned int;
using LayerGuid = std::uint64_t;
using HighResolutionClock = std::chrono::high_resolution_clock::time_point;
/// When a run started and ended.
using InferenceTimingPair = std::pair<HighResolutionClock, HighResolutionClock>;

class ITensorHandle;
using DebugCallbackFunction =
    std::function<void(LayerGuid guid, unsigned int slot_index, ITensorHandle* tensor)>;

class IDeviceSpec {
 public:
  virtual const BackendIdSet& GetSupportedBackends() const = 0;

 protected:
  virtual ~IDeviceSpec() = default;
};

/// Each of the numbers below its size, once.
class PermutationVector {
 public:
  using ValueType = unsigned int;
  using SizeType = unsigned int;
  using ConstIterator = std::vector<ValueType>::const_iterator;

  /// Throws InvalidArgumentException for anything else.
  PermutationVector(const ValueType* mappings, SizeType count);
  PermutationVector(std::initializer_list<ValueType> mappings);

  ValueType operator[](SizeType index) const;
  SizeType GetSize() const { return static_cast<SizeType>(mappings_.size()); }
  ConstIterator begin() const { return mappings_.begin(); }
  ConstIterator end() const { return mappings_.end(); }
  bool IsEqual(const PermutationVector& other) const { return mappings_ == other.mappings_; }
  bool IsInverse(const PermutationVector& other) const;
  bool operator==(const PermutationVector& other) const { return IsEqual(other); }

 private:
  std::vector<ValueType> mappings_;
};

namespace profiling {
using ProfilingGuid = LayerGuid;
}

}  // namespace armnn

namespace arm {
namespace pipe {
using ProfilingGuid = armnn::LayerGuid;
}
}  // namespace arm
