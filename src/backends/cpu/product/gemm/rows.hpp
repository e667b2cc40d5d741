#pragma once

#include <vector>

#include "backends/cpu/product/gemm/input_packing.hpp"

// A convolution is a GEMM with a row for each output pixel, which holds the inputs under the
// filter. Those rows are never written out. The kernel reads each as *runs* that are contiguous in
// the input: a 3x3 filter over 16 channels has 3 runs of 48 elements, one input line apart.

namespace junco::backends::cpu {

/// Whether each output pixel reads just the input pixel in its place.
bool is_pointwise(const Plane& plane);

/// Work is shared out by lines, so this makes as many as there can be. All the pixels of a
/// pointwise convolution become the lines of one image.
Convolution with_pixels_as_lines(Convolution convolution);

/// Whether the GEMM can still be asked for lines of the convolution's own images.
bool has_image_lines(const Convolution& convolution);

Runs runs_of(const Convolution& convolution);

/// Where each run starts, from the first tap of a packed pixel.
std::vector<std::ptrdiff_t> run_offsets(const Convolution& convolution, Runs runs,
                                        const InputPacker& input_packer,
                                        std::ptrdiff_t plane_bytes);

}  // namespace junco::backends::cpu
