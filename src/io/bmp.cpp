#include <algorithm>
#include <array>
#include <cstdlib>
#include <vector>

#include "core/arithmetic.hpp"
#include "io/codecs.hpp"

namespace junco::io {
namespace {

constexpr std::uint32_t file_header_size = 14;
constexpr std::uint32_t core_header_size = 12;  // OS/2's, with 16-bit extents
constexpr std::uint32_t info_header_size = 40;  // Windows'; its successors only add fields

enum Compression : std::uint32_t { none = 0, bit_fields = 3, alpha_bit_fields = 6 };

struct BmpHeader {
  std::uint32_t size = 0;
  std::int64_t width = 0;
  std::int64_t height = 0;  // negative when the top row comes first
  std::uint32_t depth = 0;
  std::uint32_t compression = none;
  std::uint32_t palette_colours = 0;  // 0 means as many as the depth can number
};

std::uint32_t field(Bytes file, std::size_t offset, std::size_t size) {
  return little_endian(part_of(file, offset, size, "BMP header"));
}

BmpHeader read_header(Bytes file) {
  const std::uint32_t size = field(file, 14, 4);
  if (size == core_header_size) {
    return {size, field(file, 18, 2), field(file, 20, 2), field(file, 24, 2)};
  }
  check(size >= info_header_size, "expected a BMP header of 12 or at least 40 bytes, found {}",
        size);
  return {.size = size,
          .width = static_cast<std::int32_t>(field(file, 18, 4)),
          .height = static_cast<std::int32_t>(field(file, 22, 4)),
          .depth = field(file, 28, 2),
          .compression = field(file, 30, 4),
          .palette_colours = field(file, 46, 4)};
}

void check_supported(const BmpHeader& header) {
  constexpr std::array<std::uint32_t, 7> depths = {1, 2, 4, 8, 16, 24, 32};
  check(std::ranges::find(depths, header.depth) != depths.end(),
        "expected a BMP image of 1, 2, 4, 8, 16, 24 or 32 bits a pixel, found {}", header.depth);
  const bool has_masks = header.compression == bit_fields || header.compression == alpha_bit_fields;
  check<Unsupported>(header.compression == none || (has_masks && header.depth > 8),
                     "expected an uncompressed BMP image, found compression {}; save it as PNG",
                     header.compression);
}

// Where red, green, blue and any alpha are, in a pixel or in a colour of the palette.
std::vector<std::uint32_t> read_masks(Bytes file, const BmpHeader& header) {
  if (header.compression == none) {
    if (header.depth == 16) return {0x7c00, 0x03e0, 0x001f};
    return {0xff0000, 0x00ff00, 0x0000ff};
  }
  const auto mask = [&](std::size_t i) {
    return field(file, file_header_size + info_header_size + 4 * i, 4);
  };
  std::vector<std::uint32_t> masks = {mask(0), mask(1), mask(2)};
  const bool has_fourth =
      header.compression == alpha_bit_fields || header.size >= info_header_size + 16;
  if (has_fourth && mask(3) != 0) masks.push_back(mask(3));
  return masks;
}

std::vector<std::uint32_t> read_palette(Bytes file, const BmpHeader& header) {
  if (header.depth > 8) return {};
  const std::uint32_t most = 1U << header.depth;
  std::vector<std::uint32_t> palette(
      header.palette_colours == 0 ? most : std::min(header.palette_colours, most));
  const std::size_t entry_size = header.size == core_header_size ? 3 : 4;
  const Bytes entries = part_of(file, std::uint64_t{file_header_size} + header.size,
                                palette.size() * entry_size, "BMP palette");
  for (std::size_t i = 0; i < palette.size(); ++i) {
    palette[i] = little_endian(entries.subspan(i * entry_size, 3));
  }
  return palette;
}

std::uint32_t colour_at(Bytes row, std::size_t x, std::uint32_t depth,
                        const std::vector<std::uint32_t>& palette) {
  const std::size_t bit = x * depth;
  if (depth > 8) return little_endian(row.subspan(bit / 8, depth / 8));
  const std::uint32_t index = (row[bit / 8] >> (8 - depth - bit % 8)) & ((1U << depth) - 1);
  check(index < palette.size(), "a pixel has colour {}, but the BMP palette has {} colours", index,
        palette.size());
  return palette[index];
}

// The masked bits, scaled to 0..255.
std::uint8_t channel_of(std::uint32_t colour, std::uint32_t mask) {
  return mask == 0 ? 0 : (std::uint64_t{colour & mask} * 255 + mask / 2) / mask;
}

}  // namespace

bool is_bmp(Bytes file) { return as_text(file).starts_with("BM"); }

Image read_bmp(Bytes file, const Limits& limits) {
  const BmpHeader header = read_header(file);
  check_supported(header);
  const std::int64_t height = std::abs(header.height);
  check_image_size(height, header.width, limits);
  const std::vector<std::uint32_t> masks = read_masks(file, header);
  const std::vector<std::uint32_t> palette = read_palette(file, header);
  const std::int64_t row_size = round_up(header.width * header.depth, 32) / 8;
  const Bytes rows = part_of(file, field(file, 10, 4), height * row_size, "BMP pixels");

  const Tensor pixels = allocate_pixels(DType::u8, height, header.width, std::ssize(masks));
  auto out = pixels.mutable_values<std::uint8_t>().begin();
  for (std::int64_t y = 0; y < height; ++y) {
    const Bytes row = rows.subspan((header.height < 0 ? y : height - 1 - y) * row_size, row_size);
    for (std::int64_t x = 0; x < header.width; ++x) {
      const std::uint32_t colour = colour_at(row, x, header.depth, palette);
      for (const std::uint32_t mask : masks) *out++ = channel_of(colour, mask);
    }
  }
  return {pixels, "BMP"};
}

}  // namespace junco::io
