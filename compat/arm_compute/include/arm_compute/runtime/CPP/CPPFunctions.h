#pragma once

#include <memory>

#include "arm_compute/detail/detection.h"
#include "arm_compute/detail/movement.h"

// The functions that Compute Library writes in plain C++. Here they run as the NE functions do.

namespace arm_compute {
namespace detail {

struct CppFunction : Function {
  using Function::Function;
  static Target target() { return {"CPP", "cpu"}; }
};

}  // namespace detail

/// `scores` is (classes, count) and `boxes` is (4 * classes, count). Class 0 is the background,
/// unless it is the only one. `splits` says how many of the boxes each image has. The outputs list
/// what is kept by image, by class, and then from the best; `kept` has the indices of those boxes.
JUNCO_ACL_RECIPE(BoxWithNonMaximaSuppressionLimit,
                 (In scores, In boxes, In splits, Out kept_scores, Out kept_boxes, Out kept_classes,
                  Out kept_by_image = {}, Out kept = {}, Out kept_by_class = {},
                  const BoxNMSLimitInfo& info = {}),
                 (scores, boxes, splits, kept_scores, kept_boxes, kept_classes, kept_by_image, kept,
                  kept_by_class, info))

/// The S32 `indices` of the boxes that are kept, from the best, and then -1.
JUNCO_ACL_RECIPE(NonMaximumSuppression,
                 (In boxes, In scores, Out indices, unsigned int limit, float least_score,
                  float most_overlap),
                 (boxes, scores, indices, limit, least_score, most_overlap))

/// Says in U8 whether each of the U32 `targets` is among the `k` best of its `predictions`.
JUNCO_ACL_RECIPE(TopKV, (In predictions, In targets, Out output, unsigned int k),
                 (predictions, targets, output, k))

/// Spreads the pixels out by the strides, from the top left pads. All else is zero.
JUNCO_ACL_RECIPE(Upsample, (In input, Out output, const PadStrideInfo& window),
                 (input, output, window))

namespace detail {
/// `count`, which may be null, gets the number of rows that hold a detection, as one U32.
void build_detection_output(Builder& builder, In codes, In scores, In priors, Out output, Out count,
                            const DetectionOutputLayerInfo& info);
}  // namespace detail

// NOLINTNEXTLINE(bugprone-macro-parentheses): the argument is a name.
#define JUNCO_ACL_CPP(Name)                                                              \
  JUNCO_ACL_TARGET_CLASS(CPP##Name, detail::on_tensors::Name##Form<detail::CppFunction>, \
                         detail::NoQueries)

JUNCO_ACL_CPP(BoxWithNonMaximaSuppressionLimit);
JUNCO_ACL_CPP(DetectionPostProcessLayer);
JUNCO_ACL_CPP(NonMaximumSuppression);
JUNCO_ACL_CPP(Permute);
JUNCO_ACL_CPP(TopKV);
JUNCO_ACL_CPP(Upsample);

/// It needs neither of its template arguments.
template <class Slice, class Tensor = ITensor>
class CPPSplit : public detail::on_tensors::SplitForm<detail::CppFunction> {};

/// The end of a Caffe SSD. `codes` and `scores` have a row for each image, and `priors` is what
/// NEPriorBoxLayer gives. Each row of the output is an image, a class, a score and a box.
class CPPDetectionOutputLayer : public detail::CppFunction {
 public:
  static Status validate(const ITensorInfo* codes, const ITensorInfo* scores,
                         const ITensorInfo* priors, const ITensorInfo* output,
                         const DetectionOutputLayerInfo& info = {});
  void configure(const ITensor* codes, const ITensor* scores, const ITensor* priors,
                 ITensor* output, const DetectionOutputLayerInfo& info = {});
  /// The output's valid region then covers the rows that hold a detection.
  void run() override;

 private:
  ITensor* output_ = nullptr;
  std::unique_ptr<Tensor> count_;
};

}  // namespace arm_compute
