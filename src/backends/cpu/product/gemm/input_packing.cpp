#include "backends/cpu/product/gemm/input_packing.hpp"

#include <algorithm>
#include <cstring>

namespace junco::backends::cpu {

InputPacker::InputPacker(const Convolution& convolution, DType word, Runs runs,
                         const Lowering& lowering)
    : z_(convolution.z),
      plane_(convolution.plane),
      channels_(convolution.pixel_channels()),
      input_pixel_bytes_(channels_ * static_cast<int>(size_of(convolution.input_type.dtype))),
      pixel_bytes_(channels_ * static_cast<int>(size_of(word))),
      width_(padded_extent(plane_.x)),
      keeps_zero_point_(is_8_bit(word)) {
  if (convolution.input_type.dtype != word) {
    convert_ = lowering.find<kernels::PackInputArgs>(is_float(word) ? "floats" : "bytes", word);
  }
  const bool reads_past_runs = runs.length % word_depth(word) != 0;
  copies_ = convert_ || reads_past_runs || reads_padding(plane_.y) || reads_padding(plane_.x) ||
            !convolution.is_flat();
}

std::ptrdiff_t InputPacker::plane_bytes(std::int64_t lines) const {
  if (!copies_) return 0;
  constexpr std::int64_t rest_of_last_word = 3;
  const std::int64_t height = reach_of(plane_.y, std::min(lines, plane_.y.output));
  const std::int64_t pixels = checked_multiply(height, width_);
  return round_up(checked_add(checked_multiply(pixels, pixel_bytes_), rest_of_last_word),
                  buffer_alignment);
}

const std::byte* InputPacker::pack(Input image, PlaneLines band, kernels::InputFormat format,
                                   std::byte* scratch, std::ptrdiff_t plane_bytes) const {
  const auto& [y, x] = plane_;
  const std::ptrdiff_t input_line_bytes = x.input * input_pixel_bytes_;
  if (!copies_) {
    return image.data + (band.lines.first * y.stride - image.first_line) * input_line_bytes;
  }
  for (std::int64_t tap = 0; tap < z_.size; ++tap) {
    const std::int64_t index = band.plane * z_.stride + tap * z_.dilation - z_.pad_before;
    const bool is_inside = index >= 0 && index < z_.input;
    const std::byte* plane = is_inside ? image.data + index * y.input * input_line_bytes : nullptr;
    copy_lines({plane, image.first_line}, band, format, scratch + tap * plane_bytes);
  }
  return scratch;
}

void InputPacker::copy_lines(Input plane, PlaneLines band, kernels::InputFormat format,
                             std::byte* scratch) const {
  const auto& [y, x] = plane_;
  const std::int64_t top = band.lines.first * y.stride - y.pad_before;
  const std::int64_t bottom = top + reach_of(y, band.lines.count);
  const std::int64_t end = plane.data != nullptr ? std::min(bottom, y.input) : 0;

  // All that lies between two pieces of input is padding.
  std::byte* written = scratch;
  const auto pad_up_to = [&](std::byte* next) {
    if (next > written)
      std::memset(written, keeps_zero_point_ ? format.zero_point : 0, next - written);
  };
  for (std::int64_t line = std::max<std::int64_t>(top, 0); line < end;) {
    const std::int64_t together = width_ == x.input ? end - line : 1;
    const std::int64_t pixels = together * x.input;
    const std::byte* from = plane.data + (line - plane.first_line) * x.input * input_pixel_bytes_;
    std::byte* to = scratch + (line - top) * line_bytes() + x.pad_before * pixel_bytes_;
    pad_up_to(to);
    if (convert_) {
      convert_({from, to, pixels * channels_, format});
    } else {
      std::memcpy(to, from, pixels * pixel_bytes_);
    }
    written = to + pixels * pixel_bytes_;
    line += together;
  }
  pad_up_to(scratch + (bottom - top) * line_bytes());
}

}  // namespace junco::backends::cpu
