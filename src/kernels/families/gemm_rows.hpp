#pragma once

#include "kernels/gemm.hpp"
#include "kernels/simd/vec.hpp"

namespace junco::kernels::JUNCO_ISA {

/// Walks the starts of a GEMM's rows.
class RowCursor {
 public:
  explicit RowCursor(const GemmRows& rows) : rows_(rows), at_(rows.data), left_(rows.width) {}

  template <int Rows>
  JUNCO_INLINE void take(const std::byte* (&starts)[Rows]) {
    if (__builtin_expect(left_ >= Rows, true)) {
      const std::ptrdiff_t step = rows_.step;
      JUNCO_UNROLL
      for (int r = 0; r < Rows; ++r, at_ += step) starts[r] = at_;
      left_ -= Rows;
    } else {
      JUNCO_UNROLL
      for (int r = 0; r < Rows; ++r) starts[r] = next();
    }
  }

  JUNCO_INLINE const std::byte* next() {
    if (left_ == 0) {
      left_ = rows_.width;
      at_ += rows_.line_step - left_ * rows_.step;
    }
    --left_;
    const std::byte* start = at_;
    at_ += rows_.step;
    return start;
  }

 private:
  const GemmRows& rows_;
  const std::byte* at_;
  std::int64_t left_;  // in this line
};

}  // namespace junco::kernels::JUNCO_ISA
