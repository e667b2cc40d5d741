#include "backends/cpu/conv/packing.hpp"

#include <algorithm>
#include <cstring>

namespace junco::backends::cpu {
namespace {

/// One output channel's weights, as runs. A run fills consecutive words of a column.
struct Column {
  std::int64_t channel;
  Runs runs;
  std::ptrdiff_t run_step;  ///< in the source, in elements
  std::ptrdiff_t element_step;
  std::byte* words;
  std::ptrdiff_t run_stride;  ///< in the packed weights, in bytes
  std::ptrdiff_t word_stride;
};

/// Returns the sum of the weights, each less `offset`.
template <class Packed, class Stored>
std::uint32_t pack_column(const Stored* source, const Column& column, std::int32_t offset) {
  constexpr std::int64_t depth = 4 / sizeof(Packed);
  const auto [channel, runs, run_step, element_step, words, run_stride, word_stride] = column;
  std::uint32_t sum = 0;
  const auto pack_word = [&](const Stored* from, std::byte* to, std::int64_t count) {
    for (std::int64_t i = 0; i < count; ++i) {
      const auto weight = static_cast<Packed>(from[i * column.element_step] - offset);
      std::memcpy(to + i * sizeof weight, &weight, sizeof weight);
      if constexpr (depth > 1) sum += static_cast<std::uint32_t>(std::int32_t{weight});
    }
  };
  for (std::int64_t run = 0; run < runs.count; ++run) {
    const Stored* from = source + run * run_step;
    std::byte* to = words + run * run_stride;
    std::int64_t k = 0;
    for (; k + depth <= runs.length; k += depth, to += word_stride) {
      pack_word(from + k * element_step, to, depth);
    }
    pack_word(from + k * element_step, to, runs.length - k);
  }
  return sum;
}

void pack_channel(const Convolution& convolution, DType word, const Column& column,
                  PackedWeights& packed) {
  const Tensor& weights = convolution.weights;
  const std::int64_t first =
      column.channel * (convolution.is_depth_first ? 1 : convolution.depth());
  if (word == DType::f32) {
    pack_column<float>(weights.values<float>().data() + first, column, 0);
    return;
  }
  const std::span<const std::int32_t> zero_points = weights.quantization().zero_points();
  const std::int32_t zero_point = zero_points[zero_points.size() > 1 ? column.channel : 0];
  const auto pack_from = [&]<class Stored>(const Stored* source) {
    if (word == DType::i16) return pack_column<std::int16_t>(source + first, column, zero_point);
    const std::int32_t offset = std::is_signed_v<Stored> ? 0 : 128;
    return pack_column<std::int8_t>(source + first, column, offset) -
           static_cast<std::uint32_t>((zero_point - offset) * convolution.depth());
  };
  packed.sums[column.channel] = weights.dtype() == DType::i8
                                    ? pack_from(weights.values<std::int8_t>().data())
                                    : pack_from(weights.values<std::uint8_t>().data());
}

PackedWeights zeroed(const Convolution& convolution, std::size_t bytes) {
  PackedWeights packed{convolution.weights, allocate(bytes),
                       std::vector<std::uint32_t>(convolution.output_channels())};
  std::memset(packed.words.get(), 0, bytes);
  return packed;
}

std::int64_t words_in(Runs runs, DType word) {
  return runs.count * ceil_div(runs.length, word_depth(word));
}

}  // namespace

std::optional<std::int32_t> signed_zero_point(const Tensor& weights) {
  const std::span<const std::int32_t> zero_points = weights.quantization().zero_points();
  if (std::ranges::count(zero_points, zero_points[0]) < std::ssize(zero_points))
    return std::nullopt;
  return zero_points[0] - (weights.dtype() == DType::u8 ? 128 : 0);
}

std::vector<Panel> cut_panels(const Convolution& convolution, Runs runs, DType word,
                              std::int64_t lanes, std::int64_t most_vectors) {
  std::vector<Panel> panels;
  std::ptrdiff_t offset = 0;
  for (std::int64_t channel = 0; channel < convolution.output_channels();) {
    const std::int64_t left = convolution.group_outputs - channel % convolution.group_outputs;
    const std::int64_t vectors = ceil_div(left, lanes);
    const std::int64_t width = ceil_div(vectors, ceil_div(vectors, most_vectors)) * lanes;
    panels.push_back({channel, std::min(left, width), width, offset});
    channel += panels.back().columns;
    offset += words_in(runs, word) * width * 4;
  }
  return panels;
}

PackedWeights pack_for_gemm(const Convolution& convolution, Runs runs, DType word,
                            std::span<const Panel> panels) {
  const std::int64_t words = words_in(runs, word);
  PackedWeights packed =
      zeroed(convolution, panels.back().offset + words * panels.back().width * 4);
  const std::int64_t step = convolution.is_depth_first ? convolution.output_channels() : 1;
  for (const Panel& panel : panels) {
    for (std::int64_t i = 0; i < panel.columns; ++i) {
      const Column column{.channel = panel.first_channel + i,
                          .runs = runs,
                          .run_step = runs.length * step,
                          .element_step = step,
                          .words = packed.words.get() + panel.offset + i * 4,
                          .run_stride = words / runs.count * panel.width * 4,
                          .word_stride = panel.width * 4};
      pack_channel(convolution, word, column, packed);
    }
  }
  return packed;
}

PackedWeights pack_for_depthwise(const Convolution& convolution, DType word) {
  // A run is one tap of every line.
  const Runs runs{convolution.plane.x.size, convolution.plane.y.size};
  const std::int64_t channels = convolution.output_channels();
  PackedWeights packed = zeroed(convolution, words_in(runs, word) * channels * 4);
  for (std::int64_t channel = 0; channel < channels; ++channel) {
    const Column column{.channel = channel,
                        .runs = runs,
                        .run_step = 1,
                        .element_step = runs.count,
                        .words = packed.words.get() + channel * 4,
                        .run_stride = channels * 4,
                        .word_stride = runs.count * channels * 4};
    pack_channel(convolution, word, column, packed);
  }
  return packed;
}

}  // namespace junco::backends::cpu
