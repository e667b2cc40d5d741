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

struct ValidRegion {
  ValidRegion() = default;
  ValidRegion(const Coordinates& first, const TensorShape& extents)
      : anchor(first), shape(extents) {}
  int start(unsigned int dimension) const { return anchor[dimension]; }
  int end(unsigned int dimension) const {
    return anchor[dimension] + static_cast<int>(shape[dimension]);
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
