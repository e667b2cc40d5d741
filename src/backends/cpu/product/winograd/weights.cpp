#include "backends/cpu/product/winograd/weights.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdlib>
#include <cstring>
#include <numeric>

#include "backends/cpu/product/prepared.hpp"
#include "kernels/simd/control.hpp"
#include "ops/support/delicate.hpp"

namespace junco::backends::cpu {
namespace {

/// What the cache of packed weights knows the matrices by.
std::string layout_name(const kernels::WinogradDescriptor& transforms) {
  return fmt::format("winograd {} {} {} {}", transforms.tile_height, transforms.tile_width,
                     transforms.filter_height, transforms.filter_width);
}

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

/// By its bits, since a subnormal weight is no sign of a mask, and must not slow its layer.
bool is_zero_weight(float weight) { return std::bit_cast<std::uint32_t>(weight) << 1 == 0; }

/// Whether transforming the filter would cost what direct sums keep: exact sums of whole numbers,
/// or an output's indifference to a pixel that a mask of zeros hides from it.
bool must_be_direct(std::span<const float> filter, std::size_t channels) {
  if (std::ranges::all_of(filter, is_zero_weight)) return false;
  for (std::size_t tap = 0; tap < filter.size(); tap += channels) {
    if (std::ranges::all_of(filter.subspan(tap, channels), is_zero_weight)) return true;
  }
  return ops::are_coarse(filter);
}

/// For each input channel, the square of its weights' size, relative to the greatest. Empty if the
/// weights rule Winograd out.
std::vector<float> importances_of(const Convolution& convolution) {
  const std::span<const float> weights = convolution.weights.values<float>();
  const auto channels = static_cast<std::size_t>(convolution.group_inputs);
  const auto depth = static_cast<std::size_t>(convolution.depth());
  for (std::size_t first = 0; first < weights.size(); first += depth) {
    if (must_be_direct(weights.subspan(first, depth), channels)) return {};
  }
  std::vector<float> sizes(channels);
  std::size_t zeros = 0;
  for (auto weight = weights.begin(); weight != weights.end();) {
    for (float& size : sizes) {
      zeros += is_zero_weight(*weight) ? 1 : 0;
      size += std::abs(*weight++);
    }
  }
  // Inputs with a finite energy are below 2^64, so no sum with such weights can overflow.
  if (!std::ranges::all_of(sizes, [](float size) { return size < 0x1p32F; })) return {};
  // Sparse filters read different channels, so one importance cannot stand for them all.
  if (2 * zeros >= weights.size()) return {};
  const float greatest = std::ranges::max(sizes);
  if (greatest == 0) return std::vector<float>(channels, 1);
  for (float& size : sizes) size = std::max(size / greatest * (size / greatest), 0x1p-60F);
  return sizes;
}

/// Padded to whole vectors. Without words if the weights rule Winograd out.
PackedWeights pack_importances(const Convolution& convolution) {
  const kernels::SubnormalGuard flushing(kernels::Subnormals::flushed);
  const std::vector<float> importances = importances_of(convolution);
  if (importances.empty()) return {convolution.weights, nullptr, {}};
  const std::size_t bytes = importances.size() * sizeof(float);
  PackedWeights packed{convolution.weights, allocate(aligned_size(bytes)), {}};
  std::memset(packed.words.get(), 0, aligned_size(bytes));
  std::memcpy(packed.words.get(), importances.data(), bytes);
  return packed;
}

}  // namespace

std::ptrdiff_t point_stride_for(std::ptrdiff_t bytes) {
  constexpr std::ptrdiff_t cache_line = buffer_alignment;
  return (ceil_div(bytes, cache_line) | 1) * cache_line;
}

WinogradWeights::WinogradWeights(const Convolution& convolution, const WinogradTiling& tiling,
                                 const PanelLayout& layout, Lowering& lowering)
    : transform_(lowering.find<kernels::WinogradWeightsArgs>(tiling.descriptor, layout.word)),
      column_bytes_(convolution.group_inputs * 4 / word_depth(layout.word)),
      segments_(tiling.segments()) {
  const WeightPacker packer =
      WeightPacker::for_gemm(convolution, {1, convolution.depth()}, layout, lowering);
  panels_ = packer.panels();
  for (const Panel& panel : panels_) {
    matrix_offsets_.push_back(bytes_);
    bytes_ += tiling.points() * matrix_stride(panel);
  }
  WeightCache& cache = lowering.weights();
  if (convolution.is_quantized()) {
    stored_ = cache.get(convolution.weights, layout_name(tiling.descriptor),
                        [&] { return pack_int8(convolution, tiling, packer, cache.memory()); });
  } else {
    prepare_floats(convolution, tiling, packer, cache);
  }
}

void WinogradWeights::transform(const Panel& panel, const std::byte* filters,
                                std::byte* matrices) const {
  transform_({filters, column_bytes_ * panel.width, matrices, matrix_stride(panel)});
}

void WinogradWeights::prepare_floats(const Convolution& convolution, const WinogradTiling& tiling,
                                     const WeightPacker& packer, WeightCache& cache) {
  const Tensor& weights = convolution.weights;
  importances_ = cache.get(weights, fmt::format("importances {}", convolution.group_inputs),
                           [&] { return pack_importances(convolution); });
  if (importances_->words == nullptr) return;
  // The plain panels take the elements over, so the cache is asked for the matrices first.
  const auto get_plain = [&] {
    plain_ = cache.get(weights, packer.layout_name(),
                       [&] { return pack_constant(convolution, packer, cache.memory()); });
  };
  if (!tiling.transforms_in_each_run()) {
    stored_ = cache.get(weights, layout_name(tiling.descriptor), [&] {
      get_plain();
      const kernels::SubnormalGuard flushing(kernels::Subnormals::flushed);
      PackedWeights packed{weights, cache.memory().allocate(bytes_), {}};
      for (const Panel& panel : panels_)
        transform(panel, packed.words.get() + matrix_offset(panel));
      return packed;
    });
  }
  if (!plain_) get_plain();
}

PackedWeights WinogradWeights::pack_int8(const Convolution& convolution,
                                         const WinogradTiling& tiling, const WeightPacker& packer,
                                         Slabs& memory) const {
  PackedWeights packed{convolution.weights, memory.allocate(bytes_), {}};
  const std::int64_t taps = convolution.depth() / convolution.group_inputs;
  const Buffer filters = allocate(taps * column_bytes_ * panels_.front().width);
  std::vector<std::uint32_t> unused_sums(convolution.output_channels());
  for (const Panel& panel : panels_) {
    Panel alone = panel;
    alone.offset = 0;
    packer.pack(alone, {static_cast<const std::byte*>(convolution.weights.data())}, filters.get(),
                unused_sums.data());
    const auto* halves = reinterpret_cast<const std::int16_t*>(filters.get());
    if (greatest_sum(alone, halves, convolution.depth()) >=
        kernels::winograd_sum_limit(tiling.width)) {
      return {convolution.weights, nullptr, {}};
    }
    transform(panel, filters.get(), packed.words.get() + matrix_offset(panel));
  }
  return packed;
}

}  // namespace junco::backends::cpu
