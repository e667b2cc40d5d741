#pragma once

#include "arm_compute/core/QuantizationInfo.h"

namespace arm_compute {

enum class ActivationFunction {
  LOGISTIC,
  TANH,  ///< a * tanh(b * x)
  RELU,
  BOUNDED_RELU,     ///< min(a, max(0, x))
  LU_BOUNDED_RELU,  ///< min(a, max(b, x))
  LEAKY_RELU,       ///< x > 0 ? x : a * x
  SOFT_RELU,
  ELU,  ///< x > 0 ? x : a * (exp(x) - 1)
  ABS,
  SQUARE,
  SQRT,
  LINEAR,  ///< a * x + b
  IDENTITY,
  HARD_SWISH,
  SWISH,  ///< x / (1 + exp(-a * x))
  GELU,
};

class ActivationLayerInfo {
 public:
  using ActivationFunction = arm_compute::ActivationFunction;

  /// Not enabled.
  ActivationLayerInfo() = default;
  ActivationLayerInfo(ActivationFunction function, float a = 0, float b = 0)
      : function_(function), a_(a), b_(b), is_enabled_(true) {}

  ActivationFunction activation() const { return function_; }
  float a() const { return a_; }
  float b() const { return b_; }
  bool enabled() const { return is_enabled_; }
  bool operator==(const ActivationLayerInfo& other) const {
    return function_ == other.function_ && a_ == other.a_ && b_ == other.b_ &&
           is_enabled_ == other.is_enabled_;
  }

 private:
  ActivationFunction function_ = ActivationFunction::IDENTITY;
  float a_ = 0;
  float b_ = 0;
  bool is_enabled_ = false;
};

}  // namespace arm_compute
