#pragma once

#include <string>

#include "backends/cpu/conv/packing.hpp"

namespace junco::backends::cpu {

/// The weights of kernels/depthwise.hpp. Those for u8 kernels start with each block's passes.
struct DepthwiseLayout {
  DepthwiseLayout(const Convolution& convolution, const kernels::Entry& kernel,
                  std::int64_t merged_pixels);

  std::int64_t blocks() const { return ceil_div(merged * channels, lanes); }
  std::ptrdiff_t block_bytes() const { return groups * taps * step_lines * lanes * 4; }
  std::ptrdiff_t pass_bytes() const { return blocks() * block_bytes(); }
  std::ptrdiff_t weights_offset() const { return word == DType::u8 ? aligned_size(blocks()) : 0; }

  /// Tells it from other layouts of the same weights.
  std::string name() const;
  Packer packer(const Convolution& convolution) const;

  DType word;
  std::int64_t lanes;
  std::int64_t channels;
  std::int64_t merged;
  std::int64_t lines;  ///< of the filter
  std::int64_t taps;
  std::int64_t step_lines;  ///< the output lines that have weights of their own
  std::int64_t groups;      ///< a float is a group of one line
};

}  // namespace junco::backends::cpu
