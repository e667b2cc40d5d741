#include "backends/cpu/product/winograd/tiling.hpp"

#include <algorithm>
#include <numeric>

#include "backends/cpu/cost_model.hpp"

namespace junco::backends::cpu {
namespace {

constexpr std::int64_t most_panel_vectors = 4;

}  // namespace

WinogradTiling::WinogradTiling(const Convolution& convolution,
                               const kernels::WinogradDescriptor& transforms, std::int64_t lanes)
    : descriptor(transforms),
      plane(oriented(convolution.plane)),
      height(transforms.tile_height),
      width(transforms.tile_width),
      images_(convolution.images),
      input_words_(convolution.group_inputs / (convolution.is_quantized() ? 2 : 1)),
      input_vectors_(ceil_div(input_words_, lanes)),
      output_vectors_(ceil_div(convolution.group_outputs, lanes)),
      lanes_(lanes),
      has_open_length_(convolution.open_pixels.has_value()) {}

Plane WinogradTiling::oriented(Plane plane) {
  if (is_single(plane.x)) std::swap(plane.y, plane.x);
  if (plane.y.size == 1) plane.y.dilation = 1;
  return plane;
}

double WinogradTiling::weight_vectors(std::int64_t matrices) const {
  return static_cast<double>(matrices * input_words_ * output_vectors_);
}

double WinogradTiling::weight_bytes() const {
  return weight_vectors(products()) * static_cast<double>(4 * lanes_);
}

double WinogradTiling::fetch_cycles() const {
  return cost::memory::fetch(weight_vectors(products()), lanes_);
}

double WinogradTiling::cycles_in(std::int64_t blocks, std::int64_t shares) const {
  const auto calls =
      static_cast<double>(blocks * points() * ceil_div(output_vectors_, most_panel_vectors));
  const double of_tile =
      weight_vectors(products()) +
      cost::winograd::input_vector * static_cast<double>(products() * input_vectors_ * shares) +
      cost::winograd::output_vector * static_cast<double>(points() * output_vectors_);
  const double making = transforms_in_each_run() ? cost::winograd::weight_vector : 0;
  const double again =
      has_distant_weights() ? cost::memory::near_vector * static_cast<double>(blocks - 1) : 0;
  return static_cast<double>(tiles()) * of_tile + calls * cost::gemm::call +
         (cost::gemm::idle_rows + making + again) * weight_vectors(products()) + fetch_cycles();
}

bool WinogradTiling::has_distant_weights() const {
  return weight_bytes() > cost::winograd::distant_weight_bytes;
}

bool WinogradTiling::transforms_in_each_run() const {
  return has_open_length_ && is_single(plane.y) &&
         weight_bytes() > cost::winograd::most_kept_sequence_bytes;
}

std::int64_t WinogradTiling::cached_tiles() const {
  const std::int64_t panel_vectors = std::min(output_vectors_, most_panel_vectors);
  const std::int64_t fitting =
      cost::winograd::block_bytes /
      ((products() * input_vectors_ + points() * panel_vectors) * lanes_ * 4);
  const std::int64_t repaying =
      cost::winograd::worthwhile_call / (segments() * input_words_ * panel_vectors);
  return std::clamp(std::max(fitting, repaying),
                    cost::winograd::least_block_tiles * (has_distant_weights() ? 2 : 1),
                    cost::winograd::most_block_tiles);
}

/// Blocks may grow by a quarter, so that a few tiles do not make one more.
std::int64_t WinogradTiling::least_blocks() const {
  const std::int64_t most = cached_tiles();
  return std::max<std::int64_t>(ceil_div(tiles() - most / 4, most), 1);
}

WinogradTiling::Tasks WinogradTiling::share_out(std::int64_t panels, std::int64_t gemm_rows,
                                                int threads) const {
  const std::int64_t workers =
      std::min(tasks_worth(cycles(), threads), fewest_level_tasks(threads));

  // Threads that share a block each transform it, and those that share the weights each fetch them.
  std::int64_t blocks = 0;
  std::int64_t shares = 0;
  double least_time = 0;
  for (std::int64_t ways = 1; ways <= std::min(workers, panels); ++ways) {
    const std::int64_t groups = workers / ways;
    const std::int64_t cuts = round_up(least_blocks(), groups);
    const double refetches = static_cast<double>(groups - 1) * fetch_cycles();
    const double longest_share =
        static_cast<double>(ceil_div(panels, ways)) / static_cast<double>(panels);
    const double time =
        (cycles_in(cuts, ways) + refetches) * longest_share / static_cast<double>(groups);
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
