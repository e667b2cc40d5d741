#pragma once

#include <cstdint>
#include <optional>
#include <span>

#include "backends/cpu/conv/convolution.hpp"

// Putting weights into the 32-bit words of kernels/gemm.hpp, whose kind `word` names.

namespace junco::backends::cpu {

/// The depth in one word.
inline std::int64_t word_depth(DType word) { return 4 / static_cast<std::int64_t>(size_of(word)); }

/// Packed for u8 kernels, weights are signed bytes. This is their zero point in those terms, if all
/// the channels have the same.
std::optional<std::int32_t> signed_zero_point(const Tensor& weights);

/// Output channels that one call of a GEMM kernel computes.
struct Panel {
  std::int64_t first_channel;
  std::int64_t columns;
  std::int64_t width;     ///< the columns, rounded up to whole vectors
  std::ptrdiff_t offset;  ///< in bytes, among the packed weights
};

/// The depth, as runs that are each contiguous in the input.
struct Runs {
  std::int64_t count;
  std::int64_t length;
};

/// Cuts each group's channels into panels of nearly equal width, none above `most_vectors`.
std::vector<Panel> cut_panels(const Convolution& convolution, Runs runs, DType word,
                              std::int64_t lanes, std::int64_t most_vectors);

PackedWeights pack_for_gemm(const Convolution& convolution, Runs runs, DType word,
                            std::span<const Panel> panels);

PackedWeights pack_for_depthwise(const Convolution& convolution, DType word);

}  // namespace junco::backends::cpu
