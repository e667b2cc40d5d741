#pragma once

#include <algorithm>
#include <utility>

#include "arm_compute/src/builder.hpp"

// A program may ask which fixed format a function wants, and lay its weights out so. Junco packs
// them itself, so it answers OHWI, which has no blocks: each output's weights follow one another.
// Compute Library reads such weights in each run, and looks at neither their strides nor their
// layout.

namespace arm_compute::detail {

/// What `has_opt_impl` answers.
inline WeightFormat format_offered_for(WeightFormat asked) {
  return asked == WeightFormat::ANY ? WeightFormat::OHWI : asked;
}

inline WeightsInfo with_offered_format(WeightsInfo info) {
  info.set_weight_format(format_offered_for(info.weight_format()));
  return info;
}

/// Throws for weights in a layout that only Arm's kernels have.
inline void require_plain_weights(bool are_reshaped,
                                  WeightFormat format = WeightFormat::UNSPECIFIED) {
  require(!are_reshaped && format == WeightFormat::UNSPECIFIED,
          "Junco packs weights itself, and takes none here that are reshaped or in a fixed format");
}

/// Whether weights are in a fixed format. Throws unless that is OHWI.
inline bool is_ohwi(WeightFormat format) {
  require(format == WeightFormat::UNSPECIFIED || format == WeightFormat::OHWI,
          "the only fixed format is OHWI, which has_opt_impl answers for WeightFormat::ANY");
  return format == WeightFormat::OHWI;
}

/// OHWI matrices as [batches..., outputs, inputs]. Programs give such a matrix its two extents in
/// either order, so the output tells which is which.
inline Term ohwi_matrices(Builder& builder, In weights, const std::string& role, Rank rank,
                          Out output) {
  builder.ignore_strides(weights);
  const Term stored = builder.weights(weights, role, rank, Reading::each_run);
  Ints extents = ints_of(stored.known_shape());
  const ITensorInfo& result = builder.planned(output);
  if (is_empty(result) || std::cmp_equal(result.dimension(0), extents.back())) {
    std::iter_swap(extents.end() - 1, extents.end() - 2);
  }
  return stored.reshape(extents);
}

}  // namespace arm_compute::detail
