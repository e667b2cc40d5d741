#include "backends/cpu/conv/packing.hpp"

#include <algorithm>
#include <cstring>

namespace junco::backends::cpu {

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
    const std::int64_t width = vectors > 0 ? ceil_div(vectors, ceil_div(vectors, most_vectors)) * lanes : round_up(left, lanes / 2);
    const Panel panel{channel, std::min(left, width), width, offset, vectors == 0};
    packer.panels_.push_back(panel);
    channel += panel.columns;
    offset += packer.bytes_of(panel);
  }
  if (word == DType::f32) {
    packer.copy_ = lowering.find<kernels::CopyArgs>(
        convolution.is_depth_first ? "chunks" : "transpose", DType::u8);
  }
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

/// Returns the sum of the weights, each less `offset`.
template <class Packed, class Stored>
std::uint32_t Packer::pack_column(const Stored* source, std::int32_t offset, std::byte* words,
                                  std::ptrdiff_t row_bytes) const {
  constexpr std::int64_t depth = 4 / sizeof(Packed);
  const auto [count, length] = runs_;
  const std::ptrdiff_t step = element_step_;
  std::uint32_t sum = 0;
  const auto pack_word = [&](const Stored* from, std::byte* to, std::int64_t elements) {
    Packed word[depth] = {};
    for (std::int64_t i = 0; i < elements; ++i) {
      word[i] = static_cast<Packed>(from[i * step] - offset);
      if constexpr (depth > 1) sum += static_cast<std::uint32_t>(std::int32_t{word[i]});
    }
    std::memcpy(to, word, sizeof word);
  };
  for (std::int64_t run = 0; run < count; ++run) {
    const Stored* from = source + run * run_step_;
    std::byte* to = words + run * run_words() * row_bytes;
    std::int64_t k = 0;
    for (; k + depth <= length; k += depth, to += row_bytes)
      pack_word(from + k * step, to, depth);
    if (k < length) pack_word(from + k * step, to, length - k);
  }
  return sum;
}

template <class Stored>
void Packer::pack_bytes(const Panel& panel, const WeightSource& source, std::byte* words,
                        std::uint32_t* sums) const {
  const auto* late = reinterpret_cast<const Stored*>(source.zero_points);
  const std::span<const std::int32_t> known = encoding_.quantization.zero_points();
  for (std::int64_t i = 0; i < panel.columns; ++i) {
    const std::int64_t channel = panel.first_channel + i;
    const std::int32_t zero_point = late != nullptr
                                        ? late[source.has_many_zero_points ? channel : 0]
                                        : known[known.size() > 1 ? channel : 0];
    const Stored* from = reinterpret_cast<const Stored*>(source.elements) + channel * channel_step_;
    if (word_ == DType::i16) {
      sums[channel] = pack_column<std::int16_t>(from, zero_point, words + i * 4, panel.width * 4);
      continue;
    }
    const std::int32_t offset = std::is_signed_v<Stored> ? 0 : 128;
    sums[channel] = pack_column<std::int8_t>(from, offset, words + i * 4, panel.width * 4) -
                    static_cast<std::uint32_t>((zero_point - offset) * runs_.count * runs_.length);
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
  if (encoding_.dtype == DType::i8) return pack_bytes<std::int8_t>(panel, source, words, sums);
  if (encoding_.dtype == DType::u8) return pack_bytes<std::uint8_t>(panel, source, words, sums);

  const std::byte* first = source.elements + panel.first_channel * channel_step_ * 4;
  const std::int64_t depth = runs_.count * runs_.length;
  const std::ptrdiff_t row_bytes = panel.width * 4;
  if (!copy_) {
    for (std::int64_t i = 0; i < panel.columns; ++i) {
      pack_column<float>(reinterpret_cast<const float*>(first) + i * channel_step_, 0,
                         words + i * 4, row_bytes);
    }
  } else if (std::string_view(copy_.entry->variant) == "chunks") {
    copy_({first, element_step_ * 4, words, row_bytes, depth, panel.columns * 4});
  } else {
    copy_({first, channel_step_ * 4, words, 4, panel.columns, 4, depth, 4, row_bytes});
  }
}

}  // namespace junco::backends::cpu
