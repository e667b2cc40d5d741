#include "backends/cpu/conv/packing.hpp"

#include <algorithm>
#include <cstring>

namespace junco::backends::cpu {
namespace {

// Bytes are packed in blocks that stay in the first cache.
constexpr std::int64_t block_channels = 32;
constexpr std::int64_t block_depth = 256;

/// Writes `(byte ^ flip) - offset` for up to `block_depth` bytes, and zeros to the end of the last
/// word. Returns the sum of the flipped bytes.
template <class Packed>
std::uint32_t encode(const std::uint8_t* from, std::int64_t count, std::uint8_t flip,
                     std::int32_t offset, Packed* to) {
  constexpr int width = 16;  // loops of a fixed length, which compilers vectorize at -O2
  std::uint16_t lanes[width] = {};
  std::int64_t k = 0;
  for (; k + width <= count; k += width) {
    std::uint8_t bytes[width];
    std::memcpy(bytes, from + k, width);
    for (std::uint8_t& byte : bytes) byte ^= flip;
    for (int i = 0; i < width; ++i) lanes[i] += bytes[i];
    for (int i = 0; i < width; ++i) to[k + i] = static_cast<Packed>(bytes[i] - offset);
  }
  std::uint16_t sum = 0;  // holds 257 bytes
  for (const std::uint16_t lane : lanes) sum += lane;
  for (; k < count; ++k) {
    sum += from[k] ^ flip;
    to[k] = static_cast<Packed>((from[k] ^ flip) - offset);
  }
  for (; k * sizeof(Packed) % 4 != 0; ++k) to[k] = 0;
  return sum;
}

}  // namespace

std::optional<std::int32_t> signed_zero_point(const Convolution& convolution) {
  const Tensor& weights = convolution.weights;
  const std::span<const std::int32_t> zero_points = weights.quantization().zero_points();
  if (convolution.late.weights_zero_point != ir::no_value ||
      std::ranges::count(zero_points, zero_points[0]) < std::ssize(zero_points)) {
    return std::nullopt;
  }
  return zero_points[0] - (weights.dtype() == DType::u8 ? 128 : 0);
}

Packer::Packer(const Convolution& convolution, Runs runs, DType word)
    : encoding_(convolution.weights.type().encoding()),
      runs_(runs),
      word_(word),
      channel_step_(convolution.is_depth_first ? 1 : convolution.depth()),
      element_step_(convolution.is_depth_first ? convolution.output_channels() : 1) {
  run_step_ = runs.length * element_step_;
}

Packer Packer::for_gemm(const Convolution& convolution, Runs runs, DType word, std::int64_t lanes,
                        std::int64_t most_vectors, const Lowering& lowering, std::int64_t paired) {
  Packer packer(convolution, runs, word);
  std::ptrdiff_t offset = 0;
  for (std::int64_t channel = 0; channel < convolution.output_channels();) {
    const std::int64_t left = convolution.group_outputs - channel % convolution.group_outputs;
    const std::int64_t vectors = ceil_div(left - paired, lanes);
    const std::int64_t width = vectors > 0
                                   ? ceil_div(vectors, ceil_div(vectors, most_vectors)) * lanes
                                   : round_up(left, lanes / 2);
    const Panel panel{channel, std::min(left, width), width, offset, vectors == 0};
    packer.panels_.push_back(panel);
    channel += panel.columns;
    offset += packer.bytes_of(panel);
  }
  packer.copy_ = lowering.find<kernels::CopyArgs>("chunks", DType::u8);
  packer.transpose_ = lowering.find<kernels::CopyArgs>("transpose", DType::u8);
  return packer;
}

Packer Packer::of_function(const Convolution& convolution, DType word, std::size_t bytes,
                           Function function) {
  Packer packer(convolution, {}, word);
  const std::int64_t channels = convolution.output_channels();
  packer.panels_ = {{0, channels, channels, 0}};
  packer.function_ = std::move(function);
  packer.function_bytes_ = bytes;
  return packer;
}

std::int32_t Packer::unsigned_zero_point(const WeightSource& source, std::int64_t channel) const {
  if (source.zero_points != nullptr) {
    return static_cast<std::uint8_t>(
               source.zero_points[source.has_many_zero_points ? channel : 0]) ^
           flip();
  }
  const std::span<const std::int32_t> known = encoding_.quantization.zero_points();
  return known[known.size() > 1 ? channel : 0] + flip();
}

template <class Packed>
void Packer::pack_bytes(const Panel& panel, const WeightSource& source, std::byte* words,
                        std::uint32_t* sums) const {
  constexpr std::int64_t depth = 4 / sizeof(Packed);
  alignas(buffer_alignment) std::byte gathered[block_channels][block_depth];
  alignas(buffer_alignment) Packed encoded[block_channels][block_depth];
  // Runs of whole words need no padding between them.
  const Runs runs = runs_.length % depth == 0 ? Runs{1, runs_.count * runs_.length} : runs_;
  for (std::int64_t column = 0; column < panel.columns; column += block_channels) {
    const std::int64_t first = panel.first_channel + column;
    const std::int64_t channels = std::min(panel.columns - column, block_channels);
    for (std::int64_t run = 0; run < runs.count; ++run) {
      for (std::int64_t k = 0; k < runs.length; k += block_depth) {
        const std::int64_t count = std::min(runs.length - k, block_depth);
        const std::byte* from =
            source.elements + first * channel_step_ + run * run_step_ + k * element_step_;
        std::ptrdiff_t stride = channel_step_;
        if (element_step_ != 1) {
          transpose_({from, element_step_, gathered[0], 1, count, 1, channels, 1, block_depth});
          from = gathered[0];
          stride = block_depth;
        }
        for (std::int64_t i = 0; i < channels; ++i) {
          sums[first + i] += encode(reinterpret_cast<const std::uint8_t*>(from + i * stride), count,
                                    flip(), packing_offset(source, first + i), encoded[i]);
        }
        transpose_({reinterpret_cast<const std::byte*>(encoded), sizeof encoded[0],
                    words + ((run * run_words() + k / depth) * panel.width + column) * 4, 4,
                    channels, 4, ceil_div(count, depth), 4, panel.width * 4});
      }
    }
  }
}

void Packer::pack_floats(const Panel& panel, const std::byte* elements, std::byte* words) const {
  const std::byte* first = elements + panel.first_channel * channel_step_ * 4;
  const std::int64_t depth = runs_.count * runs_.length;
  const std::ptrdiff_t row_bytes = panel.width * 4;
  if (channel_step_ == 1) {
    copy_({first, element_step_ * 4, words, row_bytes, depth, panel.columns * 4});
  } else {
    transpose_({first, channel_step_ * 4, words, 4, panel.columns, 4, depth, 4, row_bytes});
  }
}

/// From the end, since a run of an odd length grows.
void Packer::pair_words(const Panel& panel, std::byte* words) const {
  constexpr std::int64_t most_width = 3 * buffer_alignment / 8;
  auto* rows = reinterpret_cast<std::uint32_t*>(words + panel.offset);
  const std::int64_t width = panel.width;
  for (std::int64_t run = runs_.count; run-- > 0;) {
    for (std::int64_t word = round_up(run_words(), 2); (word -= 2) >= 0;) {
      const std::uint32_t* from = rows + (run * run_words() + word) * width;
      std::uint32_t pairs[2 * most_width];
      for (std::int64_t i = 0; i < width; ++i) {
        pairs[2 * i] = from[i];
        pairs[2 * i + 1] = word + 1 < run_words() ? from[width + i] : 0;
      }
      std::copy_n(pairs, 2 * width, rows + (run * round_up(run_words(), 2) + word) * width);
    }
  }
}

void Packer::pack(const Panel& panel, const WeightSource& source, std::byte* words,
                  std::uint32_t* sums) const {
  if (function_) return function_(source, words, sums);
  words += panel.offset;
  if (panel.columns < panel.width) std::memset(words, 0, bytes_of(panel));
  if (word_ == DType::f32) return pack_floats(panel, source.elements, words);

  const std::int64_t end = panel.first_channel + panel.columns;
  for (std::int64_t channel = panel.first_channel; channel < end; ++channel) {
    sums[channel] = static_cast<std::uint32_t>(-unsigned_zero_point(source, channel) * runs_.count *
                                               runs_.length);
  }
  if (word_ == DType::i16) return pack_bytes<std::int16_t>(panel, source, words, sums);
  pack_bytes<std::int8_t>(panel, source, words, sums);
}

std::ptrdiff_t Packer::offset_of(const Panel& panel, std::int64_t column, std::int64_t run,
                                 std::int64_t k) const {
  const std::int64_t depth = word_depth(word_);
  const std::int64_t together = panel.is_paired ? 2 : 1;
  const std::int64_t word = run * round_up(run_words(), together) + k / depth;
  const std::int64_t place = (word / together * panel.width + column) * together + word % together;
  return panel.offset + place * 4 + k % depth * (4 / depth);
}

void Packer::unpack(const std::byte* words, std::byte* elements) const {
  for (const Panel& panel : panels_) {
    const std::ptrdiff_t column_bytes = offset_of(panel, 1, 0, 0) - panel.offset;
    for (std::int64_t k = 0; k < runs_.count * runs_.length; ++k) {
      const std::byte* from = words + offset_of(panel, 0, k / runs_.length, k % runs_.length);
      for (std::int64_t i = 0; i < panel.columns; ++i, from += column_bytes) {
        const std::int64_t channel = panel.first_channel + i;
        const std::ptrdiff_t to = channel * channel_step_ + k * element_step_;
        if (word_ == DType::f32) {
          std::memcpy(elements + to * 4, from, 4);
          continue;
        }
        // The low byte of a 16-bit weight is enough, since the sum wraps.
        const auto weight = static_cast<std::int32_t>(*from) + packing_offset({elements}, channel);
        elements[to] = static_cast<std::byte>(weight ^ flip());
      }
    }
  }
}

}  // namespace junco::backends::cpu
