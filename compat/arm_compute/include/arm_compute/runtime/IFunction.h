#pragma once

namespace arm_compute {

class IFunction {
 public:
  virtual ~IFunction() = default;
  virtual void run() = 0;
  /// Reads the constant weights. The first `run` does so otherwise.
  virtual void prepare() {}
};

}  // namespace arm_compute
