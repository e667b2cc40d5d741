#pragma once

#include "cases/cases.hpp"

namespace junco::test {

/// What keeps an attention from being one step.
enum class Flaw {
  none,
  scores_are_output,
  weights_are_output,
  softmax_over_queries,
  log_softmax,
  negative_scale_after_mask,
  mask_repeats_along_keys,
  constant_values,
};

Case attention_with(Flaw flaw, Random& random, Size size);

}  // namespace junco::test
