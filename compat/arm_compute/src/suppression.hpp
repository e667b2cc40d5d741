#pragma once

#include <functional>

#include "arm_compute/src/builder.hpp"

// Greedy suppression of boxes, with the rules that junco::NonMaxSuppression lacks. It works on L
// independent lines of B boxes. A box that is out has a score of minus infinity.

namespace arm_compute::detail {

/// How each box of a line meets the one that has just been chosen there. All are [L, B].
struct Meeting {
  Term overlap;                   ///< the intersection over the union
  Term left, top, width, height;  ///< of the intersection
};

struct Suppression {
  /// The most boxes that a line keeps.
  std::int64_t limit;
  /// A box is out once it overlaps a chosen one by more.
  float most_overlap;
  /// While that bound is above a half, each choice multiplies it by this.
  float decay = 1;
  /// Gives the waiting boxes new scores after a choice. It may use no term but its arguments.
  std::function<Term(const Term& scores, const Meeting&)> rescore = {};
};

/// The scores of the boxes that are kept. `boxes` is [L, B, 4], and `scores` is [L, B].
Term suppressed(const Term& boxes, const Term& scores, const Suppression& rules);

/// `scores` where `condition` holds. The other boxes are out.
Term out_unless(const Term& condition, const Term& scores);

/// Boxes that are kept, as lists that go on with padding.
struct Survivors {
  Term is_real;  ///< not padding
  Term images;
  Term classes;
  Term boxes;  ///< counted over all lines
  Term scores;

  /// The same list or table, with zeros for the padding.
  Term zeroed(const Term& rows) const;
  /// An int64 list of one.
  Term count() const;
};

/// Takes the best `limit` of each image from `scores [images, classes, B]`. Lists them by image,
/// by class, and then from the best, in `images * min(limit, classes * B)` entries.
Survivors best_of_each_image(const Term& scores, std::int64_t limit);

/// Cuts the first axis to `count`, or pads it with zeros.
Term with_rows(const Term& table, std::int64_t count);

}  // namespace arm_compute::detail
