#include "ops/grid_sample.hpp"

#include <algorithm>

#include "backends/cpu/cost_model.hpp"
#include "backends/cpu/lowering.hpp"
#include "ops/support/indexing.hpp"

namespace junco::backends::cpu {
namespace {

constexpr int most_axes = 3;

/// A task is some of the grid's points, counted through all the images.
struct GridSampleStep {
  GridSample op;
  Shape input;
  ops::Strides strides;
  std::int64_t points_per_image;
  Split split;

  void operator()(const Task& task) const {
    const int axes = input.rank() - 2;
    const std::int64_t channels = input[axes + 1];
    std::array<ops::GridTaps, most_axes> taps;
    taps.fill({{ops::Weight{0, 1}}, 1});
    for (std::int64_t point = split.begin(task.index); point < split.end(task.index); ++point) {
      const float* coordinates = task.input<float>(1) + point * axes;
      for (int i = 0; i < axes; ++i) taps[i] = ops::taps_of(op, coordinates[i], input[axes - i]);
      const float* image = task.input<float>(0) + point / points_per_image * strides[0];
      float* sums = task.output<float>() + point * channels;
      std::fill_n(sums, channels, 0.F);
      for (const ops::Weight& z : taps[2]) {
        for (const ops::Weight& y : taps[1]) {
          const float* line = image + z.index * strides[1] + y.index * strides[axes - 1];
          for (const ops::Weight& x : taps[0]) {
            const float* pixel = line + x.index * channels;
            const auto weight = static_cast<float>(z.weight * y.weight * x.weight);
            for (std::int64_t i = 0; i < channels; ++i) sums[i] += pixel[i] * weight;
          }
        }
      }
    }
  }
};

}  // namespace

template <>
bool supports(const GridSample&, const Site& site) {
  return site.input(0).dtype == DType::f32 && site.input(1).dtype == DType::f32 &&
         site.input(0).shape.rank() <= most_axes + 2;
}

template <>
void lower(const GridSample& op, Lowering& lowering) {
  const Site site = lowering.site();
  const Shape& input = site.input(0).shape;
  const std::int64_t channels = input[input.rank() - 1];
  const std::int64_t points = site.output().shape.elements() / channels;
  const Split split = split_work(
      points, cost::grid_sample::point + cost::grid_sample::element * static_cast<double>(channels),
      lowering.threads());
  lowering.emit(
      {.kernel = "grid_sample",
       .inputs = {site.id(0), site.id(1)},
       .run = GridSampleStep{op, input, ops::strides_of(input), points / input[0], split}},
      split, {});
}

}  // namespace junco::backends::cpu
