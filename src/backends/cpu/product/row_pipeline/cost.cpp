#include "backends/cpu/product/row_pipeline/cost.hpp"

#include <limits>

#include "backends/cpu/cost_model.hpp"
#include "core/caches.hpp"

namespace junco::backends::cpu {
namespace {

double real(std::int64_t count) { return static_cast<double>(count); }

double cycles_of_work(const LineShape& shape) {
  return real(shape.images * shape.y.output) * shape.cycles_per_line;
}

/// Of reading the first's input and writing the last's output.
double cycles_of_traffic(const LineShape& first, const LineShape& last, int threads) {
  const double bytes = real(first.images) * (real(first.y.input * first.input_line_bytes) +
                                             real(last.y.output * last.output_line_bytes));
  const double far_share = std::clamp(
      bytes / threads / real(host_caches().level2_bytes) - cost::memory::level2s_before_spilling,
      0.0, 1.0);
  return bytes / threads * far_share * cost::memory::level3_byte;
}

/// The input lines that two successive bands both read.
std::int64_t overlap_of(const ops::WindowAxis& y) {
  return std::max<std::int64_t>(reach_of(y, 1) - y.stride, 0);
}

/// What the layers cost for each band and each task, and keep in the cache.
struct Overheads {
  double cycles_per_band = 0;
  double cycles_per_task = 0;
  double bytes_per_line = 0;  ///< for each line of the last layer's band
  double fixed_bytes = 0;
};

Overheads overheads_of(std::span<const LayerCost> layers) {
  Overheads all;
  double lines = 1;
  double border = 0;
  for (std::size_t i = layers.size(); i-- > 0;) {
    const LineShape& shape = layers[i].shape;
    const double kept_bytes = real(overlap_of(shape.y) * shape.input_line_bytes);
    all.cycles_per_band +=
        shape.cycles_per_band + (i > 0 ? kept_bytes * cost::row_pipeline::moved_byte : 0);
    all.cycles_per_task += std::min(border, real(shape.y.output)) * shape.cycles_per_line;
    all.bytes_per_line += lines * real(shape.output_line_bytes);
    all.fixed_bytes += kept_bytes + real(layers[i].weight_bytes);
    lines *= real(shape.y.stride);
    border = border * real(shape.y.stride) + real(overlap_of(shape.y));
  }
  all.bytes_per_line += lines * real(layers.front().shape.input_line_bytes);
  return all;
}

/// With bands that keep to `cache_bytes`.
PipelineLayout lay_out_in(double cache_bytes, std::span<const LayerCost> layers, int threads) {
  const LineShape& last = layers.back().shape;
  const Overheads overheads = overheads_of(layers);
  const double room = cache_bytes - overheads.fixed_bytes;
  if (room < overheads.bytes_per_line) return {0, {}, std::numeric_limits<double>::infinity()};

  double work = 0;
  double weight_bytes = 0;
  for (const LayerCost& layer : layers) {
    work += cycles_of_work(layer.shape);
    weight_bytes += real(layer.weight_bytes);
  }
  const std::int64_t lines = last.images * last.y.output;
  std::int64_t tasks = tasks_worth(work, threads);
  while (tasks > fewest_level_tasks(threads) &&
         real(tasks) * overheads.cycles_per_task >
             cost::row_pipeline::most_recomputed_share * work) {
    tasks -= threads;
  }
  const Split split = split_into(lines, tasks);
  const int users = static_cast<int>(std::min<std::int64_t>(threads, split.tasks));

  const std::int64_t task_lines = std::min(split.items_per_task, last.y.output);
  const auto fitting = static_cast<std::int64_t>(room / overheads.bytes_per_line);
  const std::int64_t band_lines = ceil_div(task_lines, ceil_div(task_lines, fitting));
  // Of the thread that has the most.
  const std::int64_t turns = ceil_div(split.tasks, users);
  const std::int64_t own_lines = turns > 1 ? ceil_div(lines, users) : split.items_per_task;
  double cycles = work * real(own_lines) / real(lines) +
                  real(ceil_div(own_lines, band_lines) - 1) * overheads.cycles_per_band +
                  cycles_of_traffic(layers.front().shape, last, users);
  if (users > 1) {
    // Each thread fetches all the weights. One at an image's edge has a single border.
    cycles += cost::threads::meeting +
              weight_bytes * cost::memory::level3_byte * (1 - 1.0 / users) +
              real(turns) * overheads.cycles_per_task * (1 - 1 / real(split.tasks));
  }
  return {band_lines, split, cycles};
}

}  // namespace

double cycles_alone(const LayerCost& layer, int threads) {
  if (!layer.is_parallel) threads = 1;
  return cycles_of_work(layer.shape) / threads + (threads > 1 ? cost::threads::meeting : 0) +
         cycles_of_traffic(layer.shape, layer.shape, threads);
}

PipelineLayout lay_out_pipeline(std::span<const LayerCost> layers, int threads) {
  const double level2 = real(host_caches().level2_bytes);
  const PipelineLayout near = lay_out_in(level2 / 2, layers, threads);
  if (near.band_lines >= cost::row_pipeline::least_good_lines) return near;
  // Long lines leave level 2 no room for good bands. Those in level 3 beat tensors beyond it.
  const double level3 = level2 * cost::memory::level2s_in_level3;
  const bool is_beyond = std::ranges::any_of(layers.subspan(1), [&](const LayerCost& layer) {
    return real(layer.shape.y.input * layer.shape.input_line_bytes) / threads > level3;
  });
  return is_beyond ? lay_out_in(level3, layers, threads) : near;
}

}  // namespace junco::backends::cpu
