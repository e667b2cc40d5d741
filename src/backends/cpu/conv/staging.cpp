#include "backends/cpu/conv/staging.hpp"

#include <algorithm>
#include <cstring>

#include "backends/cpu/formats.hpp"

namespace junco::backends::cpu {

Stager::Stager(const Convolution& convolution, DType word, Runs runs, const Lowering& lowering)
    : plane_(convolution.plane),
      channels_(convolution.input_channels()),
      input_pixel_bytes_(channels_ * static_cast<int>(size_of(convolution.input_type.dtype))),
      pixel_bytes_(channels_ * static_cast<int>(size_of(word))),
      width_(padded_extent(plane_.x)),
      format_(input_format(convolution.input_type)),
      zero_point_(word == DType::u8 ? format_.zero_point : 0) {
  if (convolution.input_type.dtype != word)
    convert_ = lowering.find<kernels::StageArgs>("bytes", word);
  const bool reads_past_runs = runs.length % word_depth(word) != 0;
  copies_ = convert_ || reads_past_runs || reads_padding(plane_.y) || reads_padding(plane_.x);
}

std::size_t Stager::scratch_bytes(std::int64_t lines) const {
  if (!copies_) return 0;
  constexpr std::int64_t rest_of_last_word = 3;
  const std::int64_t height = reach_of(plane_.y, std::min(lines, plane_.y.output));
  const std::int64_t pixels = checked_multiply(height, width_);
  return checked_add(checked_multiply(pixels, pixel_bytes_), rest_of_last_word);
}

void Stager::convert(const std::byte* from, std::byte* to, std::int64_t pixels) const {
  if (convert_) {
    convert_({from, to, pixels * channels_, format_});
  } else {
    std::memcpy(to, from, pixels * pixel_bytes_);
  }
}

const std::byte* Stager::stage(const std::byte* image, std::int64_t first, std::int64_t lines,
                               std::byte* scratch) const {
  const auto& [y, x] = plane_;
  const std::int64_t top = first * y.stride - y.pad_before;
  const std::ptrdiff_t input_line_bytes = x.input * input_pixel_bytes_;
  if (!copies_) return image + top * input_line_bytes;

  // All that lies between two pieces of input is padding.
  const std::int64_t bottom = top + reach_of(y, lines);
  const std::int64_t end = std::min(bottom, y.input);
  std::byte* written = scratch;
  const auto pad_up_to = [&](std::byte* next) {
    if (next > written) std::memset(written, zero_point_, next - written);
  };
  for (std::int64_t line = std::max<std::int64_t>(top, 0); line < end;) {
    const std::int64_t together = width_ == x.input ? end - line : 1;
    std::byte* to = scratch + (line - top) * line_bytes() + x.pad_before * pixel_bytes_;
    pad_up_to(to);
    convert(image + line * input_line_bytes, to, together * x.input);
    written = to + together * x.input * pixel_bytes_;
    line += together;
  }
  pad_up_to(scratch + (bottom - top) * line_bytes());
  return scratch;
}

}  // namespace junco::backends::cpu
