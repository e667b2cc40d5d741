#pragma once

#include "formats/tflite/operation.hpp"

namespace junco::formats::tflite {

/// NON_MAX_SUPPRESSION_V4, and V5, which has a sigma and also gives the scores.
Results non_max_suppression(const Operation& op);

/// The end of an SSD detector: (box encodings, class scores, anchors) -> (boxes, classes, scores,
/// their number). Places that no detection takes are zero.
Results detection_post_process(const Operation& op);

}  // namespace junco::formats::tflite
