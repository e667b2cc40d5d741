#pragma once

#include <span>

#include "backends/cpu/product/row_pipeline/lines.hpp"
#include "backends/cpu/task_split.hpp"

// Whether to run layers as a row pipeline, and in what bands.

namespace junco::backends::cpu {

struct LayerCost {
  LineShape shape;
  std::int64_t weight_bytes;
  bool is_parallel;  ///< as a step of its own
};

struct PipelineLayout {
  std::int64_t band_lines;  ///< of the last layer
  Split tasks;              ///< over its lines, through all the images
  double cycles;            ///< from start to end; infinite where the layers do not fit the cache
};

double cycles_alone(const LayerCost& layer, int threads);

PipelineLayout lay_out_pipeline(std::span<const LayerCost> layers, int threads);

}  // namespace junco::backends::cpu
