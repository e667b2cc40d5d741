#pragma once

#include <cstdint>
#include <vector>

#include "junco/op.hpp"
#include "ops/operand.hpp"

// Where Resize reads its input, one axis at a time.

namespace junco::ops {

struct ResizedAxis {
  int axis;
  std::int64_t input;
  std::int64_t output;
  /// Zero stands for exactly `output / input`.
  double scale = 0;
  /// The region, for Coordinates::crop.
  double start = 0;
  double end = 1;
};

/// Validates the fields and gives the listed axes, outermost first. The input has a rank. An
/// output is unknown where its extent or an operand's value is.
std::vector<ResizedAxis> listed_axes(const Resize& resize, Operands in);

/// Those of them that are not left as they are. The shapes and the operands' values are known.
std::vector<ResizedAxis> changed_axes(const Resize& resize, Operands in);

/// One output position along an axis: `x[low] + (x[high] - x[low]) * fraction`, in float32 with no
/// fused multiply-add. Nearest interpolation has `high == low`, and copies.
struct Sample {
  std::int64_t low;
  std::int64_t high;
  float fraction;
};

std::vector<Sample> samples_of(const Resize& resize, const ResizedAxis& axis);

struct Weight {
  std::int64_t index;
  double weight;
};

/// One output position along an axis, as a weighted sum of inputs.
using Filter = std::vector<Weight>;

/// Whether the positions are filters, and not samples.
bool uses_filters(const Resize& resize);

/// For linear or cubic interpolation.
std::vector<Filter> filters_of(const Resize& resize, const ResizedAxis& axis);

/// Whether an output position takes the value `fill`.
bool is_outside(const Resize& resize, const ResizedAxis& axis, std::int64_t output);

/// The weight of an element at `distance` from the position, in Keys' cubic convolution.
double cubic_weight(double distance, double coefficient);

}  // namespace junco::ops
