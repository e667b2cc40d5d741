#pragma once

#include "arm_compute/detail/function.h"

// A box is (left, top, right, bottom). A region is the index of an image, and then a box.

namespace arm_compute {

/// Averages bilinear samples in each bin of each of the `regions` (5, count). The index in a
/// quantized region is its stored value.
JUNCO_ACL_FUNCTION(ROIAlignLayer,
                   (In input, In regions, Out output, const ROIPoolingLayerInfo& info),
                   (input, regions, output, info));

/// Takes the greatest pixel in each bin. The regions are U16, and the images are NCHW.
JUNCO_ACL_FUNCTION(ROIPoolingLayer,
                   (In input, In regions, In output, const ROIPoolingLayerInfo& info),
                   (input, regions, output, info));

/// Cuts `boxes` (4, count) out of NHWC images, and gives each the same size, in F32. These boxes
/// are (top, left, bottom, right), from 0 to 1. One that runs backwards is mirrored.
JUNCO_ACL_FUNCTION(CropResize,
                   (In input, In boxes, In images, Out output, Coordinates2D size,
                    InterpolationPolicy method = InterpolationPolicy::BILINEAR, float outside = 0),
                   (input, boxes, images, output, size, method, outside));

/// Moves and stretches each of `boxes` (4, count) once for each class. `deltas` is
/// (4 * classes, count): shifts in units of a box's sides, and the logarithms of its growth.
JUNCO_ACL_FUNCTION(BoundingBoxTransform,
                   (In boxes, Out output, In deltas, const BoundingBoxTransformInfo& info),
                   (boxes, output, deltas, info));

/// Places `anchors` (4, A) at each pixel of one image, moves them by `deltas`, and keeps the best
/// by `scores` as regions. Rows after the first `count` are zero.
JUNCO_ACL_FUNCTION(GenerateProposalsLayer,
                   (In scores, In deltas, In anchors, Out proposals, Out proposal_scores, Out count,
                    const GenerateProposalsInfo& info),
                   (scores, deltas, anchors, proposals, proposal_scores, count, info));

}  // namespace arm_compute
