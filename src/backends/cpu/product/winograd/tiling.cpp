#include "backends/cpu/product/winograd/tiling.hpp"

#include <algorithm>
#include <numeric>

namespace junco::backends::cpu {
namespace {

// For one vector at one point, measured on Zen 4 with AVX2 and with AVX-512.
constexpr double input_cost = 8;
constexpr double output_cost = 9;  // with the GEMM's own start and end
// For one call of the GEMM, whose last rows also leave about this many unfilled.
constexpr double call_cost = 60;
constexpr double idle_rows = 2;
// For a vector of weights from the last cache, and from memory, where a large layer's lie at first.
constexpr double near_fetch_cost = 3;
constexpr double far_fetch_cost = 12;
constexpr double cached_weight_bytes = 256 << 10;
// A smaller gain does not repay the larger weights and the larger error.
constexpr double most_cost_ratio = 0.85;

// A block's values and sums share the level 2 cache with the weights that pass through it.
constexpr std::int64_t block_bytes = 128 << 10;
constexpr std::int64_t most_block_tiles = 48;
// With few channels, a block may outgrow that, so that each GEMM is worth a dozen calls' cost.
constexpr std::int64_t least_call_work = 12 * static_cast<std::int64_t>(call_cost);
// Each block fetches all the weights, which matters more if they lie beyond that cache.
constexpr std::int64_t least_block_tiles = 12;
constexpr double distant_weight_bytes = 640 << 10;
constexpr std::int64_t most_panel_vectors = 4;
// Beyond this, a sequence's weights are transformed in each run, at this cost for each vector.
constexpr double most_kept_sequence_bytes = 1 << 20;
constexpr double transform_cost = 14;

}  // namespace

WinogradTiling::WinogradTiling(const Convolution& convolution, const Plane& oriented,
                               const kernels::WinogradDescriptor& transforms, std::int64_t lanes)
    : descriptor(transforms),
      plane(oriented),
      height(transforms.tile_height),
      width(transforms.tile_width),
      images_(convolution.images),
      input_words_(convolution.group_inputs / (convolution.is_quantized() ? 2 : 1)),
      input_vectors_(ceil_div(input_words_, lanes)),
      output_vectors_(ceil_div(convolution.group_outputs, lanes)),
      lanes_(lanes),
      has_open_length_(convolution.open_pixels.has_value()) {}

std::vector<WinogradTiling> WinogradTiling::rank(const Convolution& convolution, std::int64_t lanes,
                                                 std::int64_t direct_depth,
                                                 const Lowering& lowering) {
  Plane plane = convolution.plane;
  if (is_single(plane.x)) std::swap(plane.y, plane.x);
  if (plane.y.size == 1) plane.y.dilation = 1;
  const auto cost_of = [](const WinogradTiling& tiling) {
    return tiling.cost(tiling.least_blocks(), 1);
  };
  const std::int64_t direct_words = ceil_div(convolution.depth(), direct_depth);
  std::vector<WinogradTiling> tilings;
  if (plane.y.stride != 1 || plane.x.stride != 1) return tilings;
  const DType word = convolution.is_quantized() ? DType::i16 : DType::f32;
  for (const kernels::Entry& entry : lowering.widest<kernels::WinogradInputArgs>(word)) {
    const auto& transforms = std::get<kernels::WinogradDescriptor>(entry.variant);
    if (transforms.filter_height != plane.y.size || transforms.filter_width != plane.x.size)
      continue;
    const WinogradTiling tiling(convolution, plane, transforms, lanes);
    // The direct GEMM has tiles of half a vector, with which it would do as well.
    if (tiling.is_segmented() && convolution.group_outputs <= lanes / 2) continue;
    if (cost_of(tiling) < most_cost_ratio * tiling.direct_cost(direct_words))
      tilings.push_back(tiling);
  }
  std::ranges::stable_sort(tilings, {}, cost_of);
  return tilings;
}

double WinogradTiling::weight_vectors(std::int64_t matrices) const {
  return static_cast<double>(matrices * input_words_ * output_vectors_);
}

double WinogradTiling::weight_bytes() const {
  return weight_vectors(products()) * static_cast<double>(4 * lanes_);
}

double WinogradTiling::fetch_cost(double vectors) const {
  const double cached = cached_weight_bytes / static_cast<double>(4 * lanes_);
  return near_fetch_cost * std::min(vectors, cached) +
         far_fetch_cost * std::max(vectors - cached, 0.0);
}

double WinogradTiling::direct_cost(std::int64_t words) const {
  const auto pixels = static_cast<double>(images_ * plane.y.output * plane.x.output);
  const auto vectors = static_cast<double>(words * output_vectors_);
  return pixels * vectors + fetch_cost(vectors);
}

double WinogradTiling::cost(std::int64_t blocks, std::int64_t shares) const {
  const auto calls =
      static_cast<double>(blocks * points() * ceil_div(output_vectors_, most_panel_vectors));
  const double of_tile = weight_vectors(products()) +
                         input_cost * static_cast<double>(products() * input_vectors_ * shares) +
                         output_cost * static_cast<double>(points() * output_vectors_);
  const double making = transforms_in_each_run() ? transform_cost : 0;
  const double again =
      has_distant_weights() ? near_fetch_cost * static_cast<double>(blocks - 1) : 0;
  return static_cast<double>(tiles()) * of_tile + calls * call_cost +
         (idle_rows + making + again) * weight_vectors(products()) +
         fetch_cost(weight_vectors(products()));
}

bool WinogradTiling::has_distant_weights() const { return weight_bytes() > distant_weight_bytes; }

bool WinogradTiling::transforms_in_each_run() const {
  return has_open_length_ && is_single(plane.y) && weight_bytes() > most_kept_sequence_bytes;
}

std::int64_t WinogradTiling::cached_tiles() const {
  const std::int64_t panel_vectors = std::min(output_vectors_, most_panel_vectors);
  const std::int64_t fitting =
      block_bytes / ((products() * input_vectors_ + points() * panel_vectors) * lanes_ * 4);
  const std::int64_t repaying = least_call_work / (segments() * input_words_ * panel_vectors);
  return std::clamp(std::max(fitting, repaying),
                    least_block_tiles * (has_distant_weights() ? 2 : 1), most_block_tiles);
}

/// Blocks may grow by a quarter, so that a few tiles do not make one more.
std::int64_t WinogradTiling::least_blocks() const {
  const std::int64_t most = cached_tiles();
  return std::max<std::int64_t>(ceil_div(tiles() - most / 4, most), 1);
}

WinogradTiling::Tasks WinogradTiling::share_out(std::int64_t panels, std::int64_t gemm_rows,
                                                int threads) const {
  const std::int64_t workers =
      std::min(tasks_worth(cost(least_blocks(), 1), threads), fewest_level_tasks(threads));

  // Threads that share a block each transform it, and those that share the weights each fetch them.
  std::int64_t blocks = 0;
  std::int64_t shares = 0;
  double least_time = 0;
  for (std::int64_t ways = 1; ways <= std::min(workers, panels); ++ways) {
    const std::int64_t groups = workers / ways;
    const std::int64_t cuts = round_up(least_blocks(), groups);
    const double refetches =
        static_cast<double>(groups - 1) * fetch_cost(weight_vectors(products()));
    const double longest_share =
        static_cast<double>(ceil_div(panels, ways)) / static_cast<double>(panels);
    const double time =
        (cost(cuts, ways) + refetches) * longest_share / static_cast<double>(groups);
    if (ways == 1 || time < least_time) {
      blocks = cuts;
      shares = ways;
      least_time = time;
    }
  }
  // Whole tiles of the GEMM, where there are enough blocks for the threads to stay level.
  const std::int64_t granule =
      blocks >= 4 * workers ? std::lcm(gemm_rows, plane.x.dilation) : plane.x.dilation;
  return {split_into(tiles(), blocks, granule), split_into(panels, shares), workers > 1};
}

}  // namespace junco::backends::cpu
