#pragma once

#include "arm_compute/detail/function.h"

namespace arm_compute {

/// Row 0 of the output lists the boxes of each pixel of `features`, as fractions of `image`. Row 1
/// lists their variances. Only the shapes of the inputs count.
JUNCO_ACL_FUNCTION(PriorBoxLayer,
                   (In features, In image, Out output, const PriorBoxLayerInfo& info),
                   (features, image, output, info));

/// The end of a TFLite SSD, for one image. `codes` and `anchors` are (4, count), and `scores` is
/// (1 + classes, count), from the background's. The outputs are F32.
JUNCO_ACL_FUNCTION(DetectionPostProcessLayer,
                   (In codes, In scores, In anchors, Out found_boxes, Out found_classes,
                    Out found_scores, Out count, const DetectionPostProcessLayerInfo& info = {}),
                   (codes, scores, anchors, found_boxes, found_classes, found_scores, count, info));

}  // namespace arm_compute
