#include "backends/cpu/conv/winograd_weights.hpp"

#include <algorithm>
#include <cstdlib>
#include <numeric>

namespace junco::backends::cpu {
namespace {

/// The greatest magnitude that any bytes can give a sum with one of the panel's columns.
std::int64_t greatest_sum(const Panel& panel, const std::int16_t* weights, std::int64_t depth) {
  const std::int64_t chunk = panel.chunk_bytes / 2;
  std::vector<std::int64_t> magnitudes(panel.width * chunk);
  for (std::int64_t k = 0; k < depth; k += chunk) {
    for (std::int64_t& magnitude : magnitudes) magnitude += std::abs(*weights++);
  }
  std::int64_t most = 0;
  for (auto column = magnitudes.begin(); column != magnitudes.end(); column += chunk) {
    most = std::max(most, std::accumulate(column, column + chunk, std::int64_t{0}));
  }
  return most * UINT8_MAX;
}

}  // namespace

std::ptrdiff_t point_stride_for(std::ptrdiff_t bytes) {
  constexpr std::ptrdiff_t line = buffer_alignment;
  return (ceil_div(bytes, line) | 1) * line;
}

WinogradWeights::WinogradWeights(const Convolution& convolution, const WinogradTiling& tiling,
                                 const PanelLayout& layout, Lowering& lowering)
    : transform_(lowering.find<kernels::WinogradWeightsArgs>(tiling.variant(), layout.word)),
      column_bytes_(convolution.group_inputs * 4 / word_depth(layout.word)) {
  const Packer packer = Packer::for_gemm(convolution, {1, convolution.depth()}, layout, lowering);
  panels_ = packer.panels();
  for (Panel& panel : panels_) {
    panel.offset = bytes_;
    bytes_ += tiling.points() * matrix_stride(panel);
  }
  packed_ = lowering.weights().get(convolution.weights, "winograd " + tiling.variant(), [&] {
    return transform(convolution, tiling, packer, lowering.weights().memory());
  });
}

PackedWeights WinogradWeights::transform(const Convolution& convolution,
                                         const WinogradTiling& tiling, const Packer& packer,
                                         Slabs& memory) const {
  PackedWeights packed{convolution.weights, memory.allocate(bytes_), {}};
  const std::int64_t taps = convolution.depth() / convolution.group_inputs;
  const Buffer filters = allocate(taps * column_bytes_ * panels_.front().width);
  std::vector<std::uint32_t> unused_sums(convolution.output_channels());
  bool is_usable = true;
  for (auto panel = panels_.begin(); is_usable && panel != panels_.end(); ++panel) {
    Panel alone = *panel;
    alone.offset = 0;
    packer.pack(alone, {static_cast<const std::byte*>(convolution.weights.data())}, filters.get(),
                unused_sums.data());
    if (convolution.is_quantized()) {
      const auto* halves = reinterpret_cast<const std::int16_t*>(filters.get());
      is_usable = greatest_sum(alone, halves, convolution.depth()) <
                  kernels::winograd_sum_limit(tiling.width);
    }
    transform_({filters.get(), column_bytes_ * panel->width, packed.words.get() + panel->offset,
                matrix_stride(*panel), &is_usable});
  }
  if (!is_usable) packed.words.reset();
  return packed;
}

}  // namespace junco::backends::cpu
