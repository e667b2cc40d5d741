#pragma once

#include <string>

#include "backends/cpu/product/packing.hpp"
#include "kernels/depthwise.hpp"

namespace junco::backends::cpu {

/// A weight less its zero point can need nine bits, but a dot product takes signed bytes. So such a
/// weight is split, as 200 = 127 + 73, and the kernel makes a *pass* for each part. This is the
/// most passes that any weight could need. Each block of channels makes only those that its own do.
std::int64_t most_passes(const Convolution& convolution);

/// Calls `visit(first, length)` for each run of channels that a zipped kernel takes.
template <class Visit>
void for_each_run(std::int64_t channels, std::int64_t lanes, const Visit& visit) {
  for (std::int64_t next = 0; next < channels;) {
    const std::int64_t length = kernels::depthwise_run(channels - next, channels, lanes * 4);
    visit(std::min(next, channels - length), length);
    next += length;
  }
}

/// The weights of kernels/depthwise.hpp. Those for byte kernels start with each block's passes.
struct DepthwiseLayout {
  DepthwiseLayout(const Convolution& convolution, kernels::Kernel<kernels::DepthwiseArgs> kernel,
                  std::int64_t merged_pixels);

  std::ptrdiff_t block_bytes() const { return groups * taps * step_lines * lanes * 4; }
  std::ptrdiff_t pass_bytes() const { return blocks * block_bytes(); }
  std::ptrdiff_t weights_offset() const { return is_8_bit(word) ? aligned_size(blocks) : 0; }

  /// Tells it from other layouts of the same weights.
  std::string name() const;
  WeightPacker packer(const Convolution& convolution) const;

  DType word;
  bool is_zipped;
  std::int64_t lanes;
  std::int64_t channels;
  std::int64_t merged;
  std::int64_t lines;  ///< of the filter
  std::int64_t taps;
  std::int64_t step_lines;  ///< the output lines that have weights of their own
  std::int64_t groups;      ///< a float is a group of one line
  std::int64_t blocks;
};

}  // namespace junco::backends::cpu
