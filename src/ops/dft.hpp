#pragma once

#include "junco/op.hpp"
#include "ops/operand.hpp"
#include "ops/support/fft.hpp"

namespace junco::ops {

/// A Dft with static shapes, as independent lines along its axis.
class DftLines {
 public:
  DftLines(const Dft& op, Operands in);

  std::int64_t count() const { return count_; }
  std::int64_t length() const { return length_; }
  /// How many lines interleave.
  std::int64_t stride() const { return stride_; }
  std::int64_t work_size() const { return fft_.work_size(); }

  /// Writes one line of `y`, in float or double. Allocates nothing.
  template <class T>
  void transform(std::int64_t line, const T* x, T* y, Complex* work) const;

 private:
  Dft op_;
  std::int64_t length_;
  Fft fft_;
  std::int64_t count_ = 0;
  std::int64_t stride_ = 0;
  std::int64_t input_extent_ = 0;
  std::int64_t input_parts_ = 0;
};

}  // namespace junco::ops
