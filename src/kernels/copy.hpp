#pragma once

#include <cstddef>
#include <cstdint>

namespace junco::kernels {

/// Copies `rows` rows of `count` chunks of bytes, at any strides. The dtype is u8.
///
/// Variant "chunks" takes anything. Variant "transpose" takes chunks of 1, 2, 4 or 8 bytes that are
/// adjacent along one of the two loops in the input, and along the other in the output.
struct CopyArgs {
  static constexpr const char* family = "copy";
  /// The side of a tile of "transpose". A shorter loop gains nothing from it.
  static constexpr std::ptrdiff_t tile_bytes = 16;

  const std::byte* input;
  std::ptrdiff_t input_stride;
  std::byte* output;
  std::ptrdiff_t output_stride;
  std::int64_t count;
  std::ptrdiff_t chunk_bytes;
  std::int64_t rows = 1;
  std::ptrdiff_t input_row_stride = 0;
  std::ptrdiff_t output_row_stride = 0;
};

/// How a few loads of the input, the windows, become one store of the output: a turn. Offsets are
/// from the source of the turn's first byte.
struct ShufflePattern {
  static constexpr int width = 16;  ///< of a load and of a store
  static constexpr int most_windows = 4;
  static constexpr std::uint8_t elsewhere = 0x80;

  std::ptrdiff_t bytes;         ///< that a turn gives, up to `width`
  std::ptrdiff_t input_stride;  ///< from turn to turn
  std::ptrdiff_t sources[width];
  int windows;
  std::ptrdiff_t window_offsets[most_windows];  ///< ascending
  /// For each byte of the output, its place in the window, or `elsewhere`.
  std::uint8_t selectors[most_windows][width];
};

/// Fills each of `rows` dense rows by repeating a pattern, whose last turn may be cut short. It may
/// read any byte of the input, and writes only the rows. Variant "bytes", dtype u8; an instruction
/// set with no byte shuffle lacks it.
struct ShuffleArgs {
  static constexpr const char* family = "shuffle";
  const ShufflePattern* pattern;
  const std::byte* input;  ///< the whole buffer
  std::ptrdiff_t input_bytes;
  std::ptrdiff_t first;  ///< the offset of the first row's first source
  std::ptrdiff_t input_row_stride;
  std::byte* output;
  std::ptrdiff_t output_row_stride;
  std::int64_t rows;
  std::ptrdiff_t row_bytes;
};

}  // namespace junco::kernels
