#include "backends/cpu/product/gemm/rows.hpp"

namespace junco::backends::cpu {
namespace {

bool is_pointwise(const ops::WindowAxis& axis) {
  return axis.size == 1 && axis.stride == 1 && !reads_padding(axis) && axis.output == axis.input;
}

}  // namespace

bool is_pointwise(const Plane& plane) { return is_pointwise(plane.y) && is_pointwise(plane.x); }

Convolution with_pixels_as_lines(Convolution convolution) {
  auto& [y, x] = convolution.plane;
  if (is_pointwise(convolution.z)) convolution.images *= std::exchange(convolution.z, {}).input;
  if (is_pointwise(convolution.plane)) {
    const bool joins_images = convolution.is_flat() && convolution.pairings.empty();
    const std::int64_t images = joins_images ? std::exchange(convolution.images, 1) : 1;
    const std::int64_t pixels = images * y.input * x.input;
    convolution.plane = {{.input = pixels, .output = pixels}, {}};
  } else if (is_single(y)) {
    std::swap(y, x);
  }
  return convolution;
}

bool has_image_lines(const Convolution& convolution) {
  return convolution.is_flat() && convolution.pairings.empty() && !is_single(convolution.plane.y);
}

Runs runs_of(const Convolution& convolution) {
  const auto& [y, x] = convolution.plane;
  const ops::WindowAxis& inner = is_single(x) ? y : x;
  const bool is_dense =
      convolution.group_inputs == convolution.pixel_channels() && inner.dilation == 1;
  const std::int64_t length = convolution.group_inputs * (is_dense ? inner.size : 1);
  return {convolution.depth() / length, length};
}

std::vector<std::ptrdiff_t> run_offsets(const Convolution& convolution, Runs runs,
                                        const InputPacker& input_packer,
                                        std::ptrdiff_t plane_bytes) {
  const auto& [y, x] = convolution.plane;
  std::vector<std::ptrdiff_t> offsets;
  offsets.reserve(runs.count);
  for (std::int64_t run = 0; run < runs.count; ++run) {
    const std::int64_t tap = run * runs.length / convolution.group_inputs;
    const std::int64_t line = tap / x.size;
    offsets.push_back(line / y.size * plane_bytes +
                      line % y.size * y.dilation * input_packer.line_bytes() +
                      tap % x.size * x.dilation * input_packer.pixel_bytes());
  }
  return offsets;
}

}  // namespace junco::backends::cpu
