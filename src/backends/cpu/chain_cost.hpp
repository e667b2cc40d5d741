#pragma once

#include <span>

#include "backends/cpu/lines.hpp"
#include "backends/cpu/split.hpp"

// Whether to chain steps depth-first, and in what bands.

namespace junco::backends::cpu {

struct ChainStage {
  LineShape shape;
  std::int64_t weight_bytes;
  bool is_parallel;  ///< as a step of its own
};

struct ChainLayout {
  std::int64_t band_lines;  ///< of the last stage
  Split tasks;              ///< over its lines, through all the images
  double cycles;            ///< from start to end; infinite where the stages do not fit the cache
};

double cycles_alone(const ChainStage& stage, int threads);

ChainLayout lay_out_chain(std::span<const ChainStage> stages, int threads);

}  // namespace junco::backends::cpu
