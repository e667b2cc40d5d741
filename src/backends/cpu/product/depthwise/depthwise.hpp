#pragma once

#include <vector>

#include "backends/cpu/product/depthwise/layout.hpp"
#include "backends/cpu/product/prepared.hpp"
#include "backends/cpu/product/row_pipeline/lines.hpp"
#include "kernels/depthwise.hpp"

namespace junco::backends::cpu {

/// A convolution that DepthwiseAlgorithm suits, with the epilogue of the lowering's node but not
/// its post-ops. Its input has as many channels as its output: a depth multiplier is the caller's
/// to repeat.
class Depthwise {
 public:
  struct BandOperands {
    LineRange lines;  ///< of the output
    /// Input line `input_line`, which is no later than the first of `input_lines(lines)`. The
    /// others lie densely after it, and nothing but those lines is read.
    const std::byte* input;
    std::int64_t input_line;
    /// Of the first output line's first pixel. `row_stride` is from pixel to pixel, across lines
    /// too.
    kernels::Destination destination;
    bool is_in_tensor =
        false;  ///< whether the lines after these follow them, and may be prefetched
  };

  Depthwise(const Convolution& convolution, Lowering& lowering);

  /// For a band of any height.
  std::size_t scratch_bytes() const { return plan_.scratch.bytes; }
  double cycles_per_line() const { return plan_.cycles_per_line; }
  /// Bands are fastest at multiples of this height.
  std::int64_t granule() const { return 2 * plan_.line_phases; }
  std::vector<const kernels::Entry*> kernels() const { return {plan_.kernel.entry}; }
  const Prepared& prepared() const { return prepared_; }

  /// The input lines that the output lines read, less any padding.
  LineRange input_lines(LineRange lines) const;

  /// `scratch` is aligned, and keeps nothing between calls. `task` is one of a step from
  /// `prepared().step_for`, and is needed only if the convolution has run-time operands.
  void operator()(const BandOperands& band, std::byte* scratch, const Task* task = nullptr) const;

 private:
  kernels::DepthwiseArgs bind(std::byte* scratch, const Task& task) const;
  void run_strips(const BandOperands& band, kernels::DepthwiseArgs args) const;
  void run_through_scratch(const BandOperands& band, const kernels::DepthwiseArgs& args,
                           std::byte* scratch) const;

  DepthwisePlan plan_;
  Prepared prepared_;
};

}  // namespace junco::backends::cpu
