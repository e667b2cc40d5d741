#pragma once

#include <cstddef>
#include <cstdint>

#include "backends/cpu/product/packing.hpp"
#include "backends/cpu/product/row_pipeline/lines.hpp"
#include "kernels/gemm.hpp"

namespace junco::backends::cpu {

/// Gives a GEMM the input lines under a band of output lines. Where they have padding or the wrong
/// kind of element it copies them into scratch, and otherwise it leaves them where they are.
class InputPacker {
 public:
  InputPacker(const Convolution& convolution, DType word, Runs runs, const Lowering& lowering);

  /// Output lines, of one plane.
  struct PlaneLines {
    std::int64_t plane;
    LineRange lines;
  };

  /// An image from one of its lines on. One of several planes starts at 0.
  struct Input {
    const std::byte* data;
    std::int64_t first_line;
  };

  /// Returns the element under the first tap of the band. The lines under each further plane of
  /// the filter lie `plane_bytes` after those of the one before.
  const std::byte* pack(Input image, PlaneLines band, kernels::InputFormat format,
                        std::byte* scratch, std::ptrdiff_t plane_bytes) const;

  /// The scratch that one plane of the filter needs.
  std::ptrdiff_t plane_bytes(std::int64_t lines) const;
  // In what `pack` returns.
  std::ptrdiff_t pixel_bytes() const { return pixel_bytes_; }
  std::ptrdiff_t line_bytes() const { return width_ * pixel_bytes_; }
  /// Null if it needs none.
  const kernels::Entry* kernel() const { return convert_.entry; }

 private:
  /// `plane.data` is null for one that is all padding.
  void copy_lines(Input plane, PlaneLines band, kernels::InputFormat format,
                  std::byte* scratch) const;

  ops::WindowAxis z_;
  Plane plane_;
  std::int64_t channels_;
  std::ptrdiff_t input_pixel_bytes_;
  std::ptrdiff_t pixel_bytes_;
  std::int64_t width_;  // with padding
  bool keeps_zero_point_;
  kernels::Kernel<kernels::PackInputArgs> convert_;
  bool copies_;
};

}  // namespace junco::backends::cpu
