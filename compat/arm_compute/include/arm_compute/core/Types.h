#pragma once

#include <cmath>
#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "arm_compute/core/CoreTypes.h"
#include "arm_compute/core/QuantizationInfo.h"
#include "arm_compute/core/TensorShape.h"
#include "arm_compute/detail/detection_info.h"
#include "arm_compute/detail/fourier_info.h"
#include "arm_compute/detail/kernel_info.h"
#include "arm_compute/detail/matrix_info.h"
#include "arm_compute/detail/region_info.h"
#include "arm_compute/detail/window_info.h"

namespace arm_compute {

enum class ConvertPolicy { WRAP, SATURATE };
enum class BorderMode { UNDEFINED, CONSTANT, REPLICATE };
enum class PaddingMode { CONSTANT, REFLECT, SYMMETRIC };
enum class SamplingPolicy { CENTER, TOP_LEFT };
enum class InterpolationPolicy { NEAREST_NEIGHBOR, BILINEAR, AREA };
enum class FuseBatchNormalizationType { CONVOLUTION, DEPTHWISECONVOLUTION };
enum class ComparisonOperation { Equal, NotEqual, Greater, GreaterEqual, Less, LessEqual };
enum class ArithmeticOperation { ADD, SUB, DIV, MIN, MAX, SQUARED_DIFF, POWER, PRELU };
enum class ElementWiseUnary { RSQRT, EXP, NEG, LOG, ABS, SIN, ROUND, LOGICAL_NOT };
enum class BitwiseOperation { AND, NOT, OR, XOR };
enum class DeconvolutionMethod { GEMM, DIRECT, UPSCALE_CONV2D };
enum class DepthwiseConvolutionFunction { OPTIMIZED, GENERIC };
enum class ScatterFunction { Update, Add, Sub, Max, Min };
enum class ReductionOperation {
  ARG_IDX_MAX,
  ARG_IDX_MIN,
  MEAN_SUM,
  PROD,
  SUM_SQUARE,
  SUM,
  MIN,
  MAX
};

/// Before and after.
using PaddingInfo = std::pair<uint32_t, uint32_t>;
using PaddingList = std::vector<PaddingInfo>;
using Multiples = std::vector<uint32_t>;

struct ScatterInfo {
  ScatterInfo(ScatterFunction function, bool onto_zeros)
      : func(function), zero_initialization(onto_zeros) {}

  ScatterFunction func;
  bool zero_initialization;
};

struct Rectangle {
  uint16_t x, y, width, height;
};

struct Coordinates3D {
  uint32_t x, y, z;
};

struct DetectionWindow {
  uint16_t x = 0, y = 0, width = 0, height = 0, idx_class = 0;
  float score = 0;
};

/// Each mask has a bit for each dimension.
class StridedSliceLayerInfo {
 public:
  StridedSliceLayerInfo(int32_t begin = 0, int32_t end = 0, int32_t shrink = 0)
      : begin_(begin), end_(end), shrink_(shrink) {}
  int32_t begin_mask() const { return begin_; }
  int32_t end_mask() const { return end_; }
  int32_t shrink_axis_mask() const { return shrink_; }

 private:
  int32_t begin_, end_, shrink_;
};

struct ValidRegion {
  ValidRegion() = default;
  ValidRegion(const Coordinates& first, const TensorShape& extents)
      : anchor(first), shape(extents) {
    anchor.set_num_dimensions(std::max(first.num_dimensions(), extents.num_dimensions()));
  }
  int start(unsigned int dimension) const { return anchor[dimension]; }
  int end(unsigned int dimension) const {
    return anchor[dimension] + static_cast<int>(shape[dimension]);
  }

  ValidRegion& set(size_t dimension, int first, size_t extent) {
    anchor.set(dimension, first);
    shape.set(dimension, extent);
    return *this;
  }
  bool operator==(const ValidRegion& other) const {
    return anchor == other.anchor && shape == other.shape;
  }

  Coordinates anchor;
  TensorShape shape;
};

/// How ITensor::print writes.
struct IOFormatInfo {
  enum class PrecisionType { Default, Custom, Full };
  enum class PrintRegion { ValidRegion, NoPadding, Full };

  IOFormatInfo(PrintRegion region = PrintRegion::ValidRegion,
               PrecisionType digits_from = PrecisionType::Default, unsigned int digits = 10,
               bool aligns = true, std::string after_element = " ", std::string after_row = "\n")
      : print_region(region),
        precision_type(digits_from),
        precision(digits),
        align_columns(aligns),
        element_delim(std::move(after_element)),
        row_delim(std::move(after_row)) {}

  PrintRegion print_region;
  PrecisionType precision_type;
  unsigned int precision;
  bool align_columns;
  std::string element_delim;
  std::string row_delim;
};

}  // namespace arm_compute
