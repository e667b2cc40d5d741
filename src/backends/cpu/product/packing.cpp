#include "backends/cpu/product/packing.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>

#include "core/exact_halves.hpp"
#include "core/half.hpp"

namespace junco::backends::cpu {
namespace {

// Weights are packed in blocks that stay in the first cache.
constexpr std::int64_t block_channels = 32;
constexpr std::int64_t block_depth = 256;

/// Writes `(byte ^ flip) - offset` for up to `block_depth` bytes. Returns the sum of the flipped
/// bytes.
template <class Packed>
std::uint32_t encode_bytes(const std::uint8_t* from, std::int64_t count, std::uint8_t flip,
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
  return sum;
}

/// The power of two to divide a column's weights by, so that no block's sum is greater than the
/// greatest of its inputs.
float float16_scale(const float* weights, std::int64_t depth, std::ptrdiff_t step) {
  constexpr std::int64_t block = kernels::GemmArgs::float16_block;
  constexpr double rounding_growth = 1.07;  // (1 + 2^-11) to the power of a block and one
  double most = 0;
  for (std::int64_t first = 0; first < depth; first += block) {
    double sum = 0;
    for (std::int64_t k = first; k < std::min(first + block, depth); ++k) {
      sum += std::abs(weights[k * step]);
    }
    most = std::max(most, sum);
  }
  int exponent = 0;
  if (std::isfinite(most)) std::frexp(most * rounding_growth, &exponent);
  return std::ldexp(1.0F, std::clamp(exponent, -126, 126));
}

/// `from` holds one of that type.
float read_float(const std::byte* from, DType type) {
  const auto read = [from]<class T>(T value) {
    std::memcpy(&value, from, sizeof value);
    return value;
  };
  if (type == DType::f32) return read(0.0F);
  return type == DType::f16 ? to_float(read(Float16{})) : to_float(read(BFloat16{}));
}

}  // namespace

std::optional<std::int32_t> signed_zero_point(const Convolution& convolution) {
  const Tensor& weights = convolution.weights;
  const std::span<const std::int32_t> zero_points = weights.quantization().zero_points();
  if (convolution.run_time.weights_zero_point != ir::no_value ||
      std::ranges::count(zero_points, zero_points[0]) < std::ssize(zero_points)) {
    return std::nullopt;
  }
  return zero_points[0] - (weights.dtype() == DType::u8 ? 128 : 0);
}

WeightPacker::WeightPacker(const Convolution& convolution, Runs runs, DType word)
    : encoding_(convolution.weights.type().encoding()),
      runs_(runs),
      word_(word),
      groups_(convolution.groups),
      channel_step_(convolution.has_k_by_n_weights ? 1 : convolution.depth()),
      element_step_(convolution.has_k_by_n_weights ? convolution.output_channels() : 1) {
  run_step_ = runs.length * element_step_;
}

WeightPacker WeightPacker::for_gemm(const Convolution& convolution, Runs runs,
                                    const PanelLayout& layout, const Lowering& lowering,
                                    std::int64_t paired) {
  const auto [word, chunk_bytes, lanes, most_vectors] = layout;
  WeightPacker packer(convolution, runs, word);
  std::ptrdiff_t offset = 0;
  for (std::int64_t channel = 0; channel < convolution.output_channels();) {
    const std::int64_t left = convolution.group_outputs - channel % convolution.group_outputs;
    const std::int64_t vectors = ceil_div(left - paired, lanes);
    const std::int64_t width = vectors > 0
                                   ? ceil_div(vectors, ceil_div(vectors, most_vectors)) * lanes
                                   : round_up(left, lanes / 2);
    const bool is_paired = vectors == 0;
    const Panel panel{channel, std::min(left, width),       width,
                      offset,  is_paired ? 8 : chunk_bytes, is_paired};
    packer.panels_.push_back(panel);
    channel += panel.columns;
    offset += packer.bytes_of(panel);
  }
  packer.copy_ = lowering.find<kernels::CopyArgs>("chunks", DType::u8);
  packer.transpose_ = lowering.find<kernels::CopyArgs>("transpose", DType::u8);
  packer.round_ = lowering.find<kernels::PackInputArgs>("floats", word);
  return packer;
}

WeightPacker WeightPacker::of_function(const Convolution& convolution, DType word,
                                       std::size_t bytes, Function function) {
  WeightPacker packer(convolution, {}, word);
  const std::int64_t channels = convolution.output_channels();
  packer.panels_ = {{0, channels, channels, 0}};
  packer.function_ = std::move(function);
  packer.function_bytes_ = bytes;
  return packer;
}

void WeightPacker::allow_narrow(std::int64_t width, std::span<const DType> types,
                                const Lowering& lowering) {
  if (panels_.front().width != width) return;  // no later panel is wider
  narrow_width_ = width;
  for (const DType type : types) {
    allowed_.push_back({type, lowering.find<kernels::ConvertArgs>("from_float32", type)});
  }
}

DType WeightPacker::storage_for(const Tensor& weights) const {
  for (const Storage& storage : allowed_) {
    if (!is_float(storage.type) || exact_half_type(weights.values<float>(), {&storage.type, 1})) {
      return storage.type;
    }
  }
  return word_;
}

void WeightPacker::store_as(DType type) {
  if (type == word_) return;
  stored_ = *std::ranges::find(allowed_, type, &Storage::type);
  for (Panel& panel : panels_) {
    panel.offset -= static_cast<std::ptrdiff_t>(saved_bytes_);
    if (panel.width != narrow_width_) continue;
    panel.is_narrow = true;
    panel.chunk_bytes /= 2;
    saved_bytes_ += bytes_of(panel);
  }
}

std::string WeightPacker::layout_name() const {
  // The last panel has the longest chunks, and runs of whole chunks leave no trace.
  const Panel& last = panels_.back();
  const std::int64_t padded_length = runs_.length % chunk_depth(last) != 0 ? runs_.length : 0;
  return fmt::format("gemm {} {} {} {} {} {}", word_, padded_length, groups_, element_step_,
                     last.is_paired, allowed_.size());
}

std::int32_t WeightPacker::unsigned_zero_point(const WeightSource& source,
                                               std::int64_t channel) const {
  if (source.zero_points != nullptr) {
    return static_cast<std::uint8_t>(
               source.zero_points[source.has_many_zero_points ? channel : 0]) ^
           flip();
  }
  const std::span<const std::int32_t> known = encoding_.quantization.zero_points();
  return known[known.size() > 1 ? channel : 0] + flip();
}

template <class Source, class Packed, class Encode>
void WeightPacker::pack_in_blocks(const Panel& panel, const std::byte* elements, std::byte* words,
                                  const Encode& encode) const {
  constexpr std::ptrdiff_t size = sizeof(Source);
  constexpr std::int64_t most = block_depth / size;
  alignas(buffer_alignment) Source gathered[block_channels][most];
  alignas(buffer_alignment) Packed encoded[block_channels][most];
  const std::int64_t depth = chunk_depth(panel);
  const std::ptrdiff_t chunk = panel.chunk_bytes;
  // Runs of whole chunks need no padding between them.
  const Runs runs = runs_.length % depth == 0 ? Runs{1, runs_.count * runs_.length} : runs_;
  for (std::int64_t column = 0; column < panel.columns; column += block_channels) {
    const std::int64_t first = panel.first_channel + column;
    const std::int64_t channels = std::min(panel.columns - column, block_channels);
    for (std::int64_t run = 0; run < runs.count; ++run) {
      for (std::int64_t k = 0; k < runs.length; k += most) {
        const std::int64_t count = std::min(runs.length - k, most);
        const std::int64_t chunks = ceil_div(count, depth);
        const Source* from = reinterpret_cast<const Source*>(elements) + first * channel_step_ +
                             run * run_step_ + k * element_step_;
        std::ptrdiff_t stride = channel_step_;
        if (element_step_ != 1) {
          transpose_({reinterpret_cast<const std::byte*>(from), element_step_ * size,
                      reinterpret_cast<std::byte*>(gathered), size, count, size, channels, size,
                      sizeof gathered[0]});
          from = gathered[0];
          stride = most;
        }
        for (std::int64_t i = 0; i < channels; ++i) {
          encode(first + i, from + i * stride, count, encoded[i]);
          std::fill(encoded[i] + count, encoded[i] + chunks * depth, Packed{});
        }
        transpose_({reinterpret_cast<const std::byte*>(encoded), sizeof encoded[0],
                    words + ((run * run_chunks(panel) + k / depth) * panel.width + column) * chunk,
                    chunk, channels, chunk, chunks, chunk, panel.width * chunk});
      }
    }
  }
}

template <class Packed>
void WeightPacker::pack_int8(const Panel& panel, const WeightSource& source, std::byte* words,
                             std::uint32_t* sums) const {
  pack_in_blocks<std::uint8_t, Packed>(
      panel, source.elements, words,
      [&](std::int64_t channel, const std::uint8_t* from, std::int64_t count, Packed* to) {
        sums[channel] += encode_bytes(from, count, flip(), packing_offset(source, channel), to);
      });
}

void WeightPacker::pack_floats(const Panel& panel, const std::byte* elements,
                               std::byte* words) const {
  const std::byte* first = elements + panel.first_channel * channel_step_ * 4;
  const std::int64_t depth = runs_.count * runs_.length;
  const std::ptrdiff_t row_bytes = panel.width * 4;
  if (panel.chunk_bytes != 4) {
    pack_in_blocks<float, float>(
        panel, elements, words, [](std::int64_t, const float* from, std::int64_t count, float* to) {
          std::copy_n(from, count, to);
        });
  } else if (channel_step_ == 1) {
    copy_({first, element_step_ * 4, words, row_bytes, depth, panel.columns * 4});
  } else {
    transpose_({first, channel_step_ * 4, words, 4, panel.columns, 4, depth, 4, row_bytes});
  }
}

void WeightPacker::pack_exact_halves(const Panel& panel, const std::byte* elements,
                                     std::byte* words) const {
  const auto encode = [&](std::int64_t, const float* from, std::int64_t count, void* to) {
    convert_elements(stored_.from_float32, from, to, count);
  };
  if (channel_step_ != 1)
    return pack_in_blocks<float, std::uint16_t>(panel, elements, words, encode);
  const float* row = reinterpret_cast<const float*>(elements) + panel.first_channel;
  for (std::int64_t k = 0; k < runs_.count * runs_.length; ++k, row += element_step_) {
    encode(0, row, panel.columns, words + k * panel.width * 2);
  }
}

void WeightPacker::pack_rounded_floats(const Panel& panel, const std::byte* elements,
                                       std::byte* words) const {
  const bool has_scales = scale_bytes(panel) > 0;
  auto* scales = reinterpret_cast<float*>(words);
  const auto* weights = reinterpret_cast<const float*>(elements);
  for (std::int64_t i = 0; has_scales && i < panel.columns; ++i) {
    scales[i] = float16_scale(weights + (panel.first_channel + i) * channel_step_,
                              runs_.count * runs_.length, element_step_);
  }
  const auto encode = [&](std::int64_t channel, const float* from, std::int64_t count,
                          std::uint16_t* to) {
    float scaled[block_depth];
    if (has_scales) {
      const float factor = 1 / scales[channel - panel.first_channel];
      for (std::int64_t k = 0; k < count; ++k) scaled[k] = from[k] * factor;
      from = scaled;
    }
    round_({reinterpret_cast<const std::byte*>(from), reinterpret_cast<std::byte*>(to), count, {}});
  };
  pack_in_blocks<float, std::uint16_t>(panel, elements, words + scale_bytes(panel), encode);
}

void WeightPacker::pack(const Panel& panel, const WeightSource& source, std::byte* words,
                        std::uint32_t* sums) const {
  if (function_) return function_(source, words, sums);
  words += panel.offset;
  if (panel.columns < panel.width) std::memset(words, 0, bytes_of(panel));
  if (type_in(panel) == DType::f32) return pack_floats(panel, source.elements, words);
  if (word_ == DType::f32) return pack_exact_halves(panel, source.elements, words);
  if (round_) return pack_rounded_floats(panel, source.elements, words);

  const std::int64_t end = panel.first_channel + panel.columns;
  for (std::int64_t channel = panel.first_channel; channel < end; ++channel) {
    sums[channel] = static_cast<std::uint32_t>(-unsigned_zero_point(source, channel) * runs_.count *
                                               runs_.length);
  }
  if (type_in(panel) == DType::i16) return pack_int8<std::int16_t>(panel, source, words, sums);
  pack_int8<std::int8_t>(panel, source, words, sums);
}

std::ptrdiff_t WeightPacker::offset_of(const Panel& panel, std::int64_t run, std::int64_t k) const {
  const std::int64_t depth = chunk_depth(panel);
  const std::int64_t chunk = (run * run_chunks(panel) + k / depth) * panel.width;
  return panel.offset + chunk * panel.chunk_bytes + k % depth * (panel.chunk_bytes / depth);
}

void WeightPacker::unpack(const std::byte* words, std::byte* elements) const {
  for (const Panel& panel : panels_) {
    for (std::int64_t k = 0; k < runs_.count * runs_.length; ++k) {
      const std::byte* from = words + offset_of(panel, k / runs_.length, k % runs_.length);
      for (std::int64_t i = 0; i < panel.columns; ++i, from += panel.chunk_bytes) {
        const std::int64_t channel = panel.first_channel + i;
        const std::ptrdiff_t to = channel * channel_step_ + k * element_step_;
        if (word_ == DType::f32) {
          reinterpret_cast<float*>(elements)[to] = read_float(from, type_in(panel));
          continue;
        }
        // The low byte of a 16-bit weight is enough, since the sum wraps.
        const auto weight = static_cast<std::int32_t>(*from) + packing_offset({elements}, channel);
        elements[to] = static_cast<std::byte>(weight ^ flip());
      }
    }
  }
}

void WeightPacker::unpack_channel(const std::byte* words, std::int64_t channel, float* elements,
                                  std::ptrdiff_t stride) const {
  const Panel& panel = std::ranges::upper_bound(panels_, channel, {}, &Panel::first_channel)[-1];
  const std::byte* column = words + (channel - panel.first_channel) * panel.chunk_bytes;
  const DType type = type_in(panel);
  const std::int64_t depth = chunk_depth(panel);
  const std::ptrdiff_t element_bytes = panel.chunk_bytes / depth;
  for (std::int64_t run = 0; run < runs_.count; ++run) {
    const std::byte* chunk = column + offset_of(panel, run, 0);
    for (std::int64_t k = 0; k < runs_.length; chunk += panel.width * panel.chunk_bytes) {
      for (std::int64_t i = 0; i < depth && k < runs_.length; ++i, ++k, elements += stride) {
        *elements = read_float(chunk + i * element_bytes, type);
      }
    }
  }
}

}  // namespace junco::backends::cpu
