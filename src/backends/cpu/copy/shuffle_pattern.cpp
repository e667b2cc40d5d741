#include "backends/cpu/copy/shuffle_pattern.hpp"

#include <numeric>

namespace junco::backends::cpu {
namespace {

using kernels::ShufflePattern;
constexpr std::ptrdiff_t width = ShufflePattern::width;

/// For each of some consecutive bytes of the output, its offset in the input.
using Sources = std::vector<std::ptrdiff_t>;

Sources repeat(const Sources& once, std::int64_t times, std::ptrdiff_t stride) {
  Sources all;
  for (std::int64_t i = 0; i < times; ++i) {
    for (const std::ptrdiff_t source : once) all.push_back(source + i * stride);
  }
  return all;
}

/// The fewest windows that hold all the sources.
std::vector<std::ptrdiff_t> windows_over(Sources sources) {
  std::ranges::sort(sources);
  std::vector<std::ptrdiff_t> windows;
  for (const std::ptrdiff_t source : sources) {
    if (windows.empty() || source >= windows.back() + width) windows.push_back(source);
  }
  return windows;
}

ShufflePattern pattern_of(const Sources& sources, const std::vector<std::ptrdiff_t>& windows,
                          std::ptrdiff_t input_stride) {
  ShufflePattern pattern{};
  pattern.bytes = std::ssize(sources);
  pattern.input_stride = input_stride;
  pattern.windows = static_cast<int>(windows.size());
  std::ranges::copy(sources, pattern.sources);
  std::ranges::copy(windows, pattern.window_offsets);
  for (std::size_t w = 0; w < windows.size(); ++w) {
    std::ranges::fill(pattern.selectors[w], ShufflePattern::elsewhere);
    for (std::size_t i = 0; i < sources.size(); ++i) {
      const std::ptrdiff_t place = sources[i] - windows[w];
      if (place >= 0 && place < width) pattern.selectors[w][i] = static_cast<std::uint8_t>(place);
    }
  }
  return pattern;
}

}  // namespace

std::optional<ShufflePattern> find_pattern(const StridedLoop& row,
                                           std::span<const StridedLoop> group,
                                           std::ptrdiff_t element_bytes) {
  Sources once(element_bytes);
  std::iota(once.begin(), once.end(), 0);
  for (auto loop = group.rbegin(); loop != group.rend(); ++loop) {
    if (loop->strides[0] != std::ssize(once) || loop->extent * loop->strides[0] > width) return {};
    once = repeat(once, loop->extent, loop->strides[1]);
  }
  if (row.strides[0] != std::ssize(once)) return {};

  for (std::int64_t times = std::min(width / std::ssize(once), row.extent); times > 0; --times) {
    const Sources sources = repeat(once, times, row.strides[1]);
    const std::vector<std::ptrdiff_t> windows = windows_over(sources);
    if (windows.size() > ShufflePattern::most_windows) continue;
    if (std::ssize(windows) * element_bytes >= std::ssize(sources)) break;
    return pattern_of(sources, windows, times * row.strides[1]);
  }
  return {};
}

}  // namespace junco::backends::cpu
