#pragma once

#include "formats/term.hpp"

namespace junco::formats {

/// Draws int64 classes [N, S] from logits [N, C], given uniform numbers [N, S].
inline Term sample_classes(const Term& logits, const Term& uniform) {
  const Term bounds = logits.cast(DType::f32).then(Softmax{}).then(Accumulate{.axis = -1});
  const Term points = uniform * bounds.slice(1, -1);  // the total may round to below 1
  return (points.unsqueeze({2}) >= bounds.slice(1, 0, -1).unsqueeze({1}))
      .cast(DType::i64)
      .reduce(ReduceKind::sum, {2});
}

}  // namespace junco::formats
