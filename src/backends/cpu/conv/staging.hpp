#pragma once

#include <cstddef>
#include <cstdint>

#include "backends/cpu/conv/packing.hpp"
#include "kernels/gemm.hpp"

namespace junco::backends::cpu {

/// Gives a GEMM the input lines under a band of output lines. Where they have padding or the wrong
/// kind of element it copies them into scratch, and otherwise it leaves them where they are.
class Stager {
 public:
  Stager(const Convolution& convolution, DType word, Runs runs, const Lowering& lowering);

  /// Returns the element under the first tap of output line `first`.
  const std::byte* stage(const std::byte* image, std::int64_t first, std::int64_t lines,
                         std::byte* scratch) const;

  std::size_t scratch_bytes(std::int64_t lines) const;
  // In what `stage` returns.
  std::ptrdiff_t pixel_bytes() const { return pixel_bytes_; }
  std::ptrdiff_t line_bytes() const { return width_ * pixel_bytes_; }
  /// The zero point that the elements still have.
  std::uint8_t zero_point() const { return zero_point_; }
  /// Null if it needs none.
  const kernels::Entry* kernel() const { return convert_.entry; }

 private:
  void convert(const std::byte* from, std::byte* to, std::int64_t pixels) const;

  Plane plane_;
  std::int64_t channels_;
  std::ptrdiff_t input_pixel_bytes_;
  std::ptrdiff_t pixel_bytes_;
  std::int64_t width_;  // with padding
  kernels::InputFormat format_;
  std::uint8_t zero_point_;
  kernels::Kernel<kernels::StageArgs> convert_;
  bool copies_;
};

}  // namespace junco::backends::cpu
