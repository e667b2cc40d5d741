#pragma once

#include <array>

#include "compose/term.hpp"

// The end of an SSD detector.

namespace junco::compose {

/// The first `length` entries of a list that goes on with `filler`.
Term to_length(const Term& list, const Term& length, double filler = 0);

/// NonMaxSuppression wants a score above its bound, and a detector one that reaches its threshold.
float bound_below(float threshold);

/// What NonMaxSuppression keeps of one image, from the best, as lists.
struct Chosen {
  Term classes;
  Term boxes;
  Term scores;
};

/// `boxes` is [B, 4], `scores` is [classes, B], and `limits` are the operands that follow those.
Chosen suppress(const Term& boxes, const Term& scores, List<ValueId> limits);

/// The corners [B, 4] of boxes. `codes` has offsets and log sizes that are relative to `anchors`,
/// times the `scales` of y, x, the height and the width.
Term decode_boxes(const Term& codes, const Term& anchors, const std::array<float, 4>& scales);

struct Detector {
  std::int64_t detections;
  /// Whether boxes compete within each class. Else each does once, with its best score.
  bool is_by_class;
  std::int64_t detections_per_class;  ///< if they do
  std::int64_t classes_per_box;       ///< that a detection reports: 1 if they do
  float most_overlap;
  float least_score;
};

/// Tables of float32 [detections, classes per box, width], which are zero in the rows that no
/// detection takes.
struct Detections {
  Term corners;  ///< of width 4
  Term classes;  ///< of width 1
  Term scores;   ///< of width 1
  Term count;    ///< of the rows that are taken, as an int64 list of one
};

/// `corners` is [B, 4], and `scores` is [B, classes] in any encoding.
Detections detect(const Term& corners, const Term& scores, const Detector& detector);

}  // namespace junco::compose
