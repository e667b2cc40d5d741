#include "backends/cpu/product/depthwise/packing.hpp"

#include <algorithm>
#include <cstring>

namespace junco::backends::cpu {
namespace {

/// Calls `visit(block, lane, channel)` for every lane.
template <class Visit>
void for_each_lane(const DepthwiseLayout& layout, const Visit& visit) {
  if (layout.is_zipped) {
    std::int64_t block = 0;
    return for_each_run(
        layout.channels, layout.lanes, [&](std::int64_t first, std::int64_t length) {
          for (std::int64_t vector = 0; vector < 4; ++vector, ++block) {
            for (std::int64_t lane = 0; lane < layout.lanes; ++lane) {
              visit(block, lane, first + ((lane / 4 * 16 + vector * 4 + lane % 4) & (length - 1)));
            }
          }
        });
  }
  const std::int64_t last = layout.merged * layout.channels - layout.lanes;
  for (std::int64_t block = 0; block < layout.blocks; ++block) {
    std::int64_t channel = std::min(block * layout.lanes, last) % layout.channels;
    for (std::int64_t lane = 0; lane < layout.lanes; ++lane) {
      visit(block, lane, channel);
      channel = channel + 1 < layout.channels ? channel + 1 : 0;
    }
  }
}

void pack_floats(const DepthwiseLayout& layout, const std::byte* source, std::byte* packed) {
  const std::int64_t area = layout.lines * layout.taps;
  const std::ptrdiff_t block_bytes = layout.block_bytes();
  const std::ptrdiff_t vector_bytes = layout.lanes * 4;
  for_each_lane(layout, [=](std::int64_t block, std::int64_t lane, std::int64_t channel) {
    std::byte* to = packed + block * block_bytes + lane * 4;
    const std::byte* from = source + channel * area * 4;
    for (std::int64_t i = 0; i < area; ++i) std::memcpy(to + i * vector_bytes, from + i * 4, 4);
  });
}

/// Returns the passes that the weight needs.
std::uint8_t put_weight(std::int32_t weight, std::int8_t* to, std::ptrdiff_t pass_bytes) {
  for (std::uint8_t passes = 1;; ++passes, to += pass_bytes) {
    const std::int32_t part = std::clamp<std::int32_t>(weight, INT8_MIN, INT8_MAX);
    *to = static_cast<std::int8_t>(part);
    weight -= part;
    if (weight == 0) return passes;
  }
}

std::uint8_t put_weight(std::int32_t weight, std::int16_t* to, std::ptrdiff_t) {
  *to = static_cast<std::int16_t>(weight);
  return 1;
}

template <class Packed>
void pack_int8(const DepthwiseLayout& layout, const Encoding& encoding, const WeightSource& source,
               std::byte* packed, std::uint32_t* sums) {
  constexpr std::int64_t depth = 4 / sizeof(Packed);
  const std::int32_t flip = encoding.dtype == DType::i8 ? 0x80 : 0;
  const auto unsigned_value = [=](std::byte stored) { return std::to_integer<int>(stored) ^ flip; };
  const std::span<const std::int32_t> known = encoding.quantization.zero_points();
  const std::int64_t lines = layout.lines;
  const std::int64_t taps = layout.taps;
  const std::int64_t step_lines = layout.step_lines;
  const std::int64_t vector = layout.lanes * depth;
  const std::ptrdiff_t block_bytes = layout.block_bytes();
  const std::ptrdiff_t pass_bytes = layout.pass_bytes();
  std::byte* words = packed + layout.weights_offset();
  for_each_lane(layout, [=](std::int64_t block, std::int64_t lane, std::int64_t channel) {
    const std::int32_t zero_point =
        source.zero_points != nullptr
            ? unsigned_value(source.zero_points[source.has_many_zero_points ? channel : 0])
            : known[known.size() > 1 ? channel : 0] + flip;
    const std::byte* from = source.elements + channel * lines * taps;
    Packed* to = reinterpret_cast<Packed*>(words + block * block_bytes) + lane * depth;
    std::uint32_t sum = 0;
    std::uint8_t passes = 1;
    for (std::int64_t line = 0; line < lines; ++line) {
      for (std::int64_t tap = 0; tap < taps; ++tap) {
        const std::int32_t weight = unsigned_value(*from++) - zero_point;
        sum += static_cast<std::uint32_t>(weight);
        // The second output line of a step finds the same input one line further on.
        for (std::int64_t i = 0; i < step_lines; ++i) {
          const std::int64_t term = (line + i) / depth * taps + tap;
          Packed* place = to + (term * step_lines + i) * vector + (line + i) % depth;
          passes = std::max(passes, put_weight(weight, place, pass_bytes));
        }
      }
    }
    sums[channel] = sum;
    if (depth == 4) packed[block] = std::max(packed[block], std::byte{passes});
  });
}

}  // namespace

std::int64_t most_passes(const Convolution& convolution) {
  const std::optional<std::int32_t> zero_point = signed_zero_point(convolution);
  return zero_point == 0 ? 1 : zero_point > INT8_MIN ? 2 : 3;
}

DepthwiseLayout::DepthwiseLayout(const Convolution& convolution,
                                 kernels::Kernel<kernels::DepthwiseArgs> kernel,
                                 std::int64_t merged_pixels)
    : word(kernel.entry->dtype),
      is_zipped(kernel.descriptor().is_zipped),
      lanes(kernel.entry->lanes),
      channels(convolution.output_channels()),
      merged(merged_pixels),
      lines(convolution.plane.y.size),
      taps(convolution.plane.x.size),
      step_lines(word != DType::f32 && convolution.plane.y.stride == 1 ? 2 : 1),
      groups(ceil_div(lines + step_lines - 1, word_depth(word))),
      blocks(is_zipped ? 0 : ceil_div(merged * channels, lanes)) {
  if (is_zipped) for_each_run(channels, lanes, [&](std::int64_t, std::int64_t) { blocks += 4; });
}

std::string DepthwiseLayout::name() const {
  return fmt::format("depthwise {} {} {} {} {} {}", word, is_zipped, lanes, merged, step_lines,
                     groups);
}

WeightPacker DepthwiseLayout::packer(const Convolution& convolution) const {
  const std::size_t bytes =
      weights_offset() + (is_8_bit(word) ? most_passes(convolution) : 1) * pass_bytes();
  const auto pack = [bytes, layout = *this, encoding = convolution.weights.type().encoding()](
                        const WeightSource& source, std::byte* packed, std::uint32_t* sums) {
    std::memset(packed, 0, bytes);
    if (layout.word == DType::f32) {
      pack_floats(layout, source.elements, packed);
    } else if (is_8_bit(layout.word)) {
      pack_int8<std::int8_t>(layout, encoding, source, packed, sums);
    } else {
      pack_int8<std::int16_t>(layout, encoding, source, packed, sums);
    }
  };
  return WeightPacker::of_function(convolution, word, bytes, pack);
}

}  // namespace junco::backends::cpu
