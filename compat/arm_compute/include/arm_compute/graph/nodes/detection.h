#pragma once

#include <utility>

#include "arm_compute/graph/INode.h"

namespace arm_compute {
namespace graph {

/// (feature map, image). Only their shapes count.
class PriorBoxLayerNode final : public NodeOf<PriorBoxLayerNode, NodeType::PriorBoxLayer> {
 public:
  PriorBoxLayerNode(PriorBoxLayerInfo info) : NodeOf(2), info_(std::move(info)) {}

  const PriorBoxLayerInfo& priorbox_info() const { return info_; }
  void follow_recipe(const RecipeCall& call) const override;

 private:
  PriorBoxLayerInfo info_;
};

/// (locations, confidences, prior boxes). After a run, the output's valid region is the rows found.
class DetectionOutputLayerNode final
    : public NodeOf<DetectionOutputLayerNode, NodeType::DetectionOutputLayer> {
 public:
  DetectionOutputLayerNode(const DetectionOutputLayerInfo& info) : NodeOf(3), info_(info) {}

  const DetectionOutputLayerInfo& detection_output_info() const { return info_; }
  void follow_recipe(const RecipeCall& call) const override;

 private:
  DetectionOutputLayerInfo info_;
};

/// (box encodings, scores, anchors) gives boxes, classes, scores and their number.
class DetectionPostProcessLayerNode final
    : public NodeOf<DetectionPostProcessLayerNode, NodeType::DetectionPostProcessLayer> {
 public:
  DetectionPostProcessLayerNode(const DetectionPostProcessLayerInfo& info)
      : NodeOf(3, 4), info_(info) {}

  const DetectionPostProcessLayerInfo& detection_post_process_info() const { return info_; }
  void follow_recipe(const RecipeCall& call) const override;

 private:
  DetectionPostProcessLayerInfo info_;
};

/// (boxes, deltas).
class BoundingBoxTransformLayerNode final
    : public NodeOf<BoundingBoxTransformLayerNode, NodeType::BoundingBoxTransformLayer> {
 public:
  BoundingBoxTransformLayerNode(const BoundingBoxTransformInfo& info) : NodeOf(2), info_(info) {}

  const BoundingBoxTransformInfo& info() const { return info_; }
  void follow_recipe(const RecipeCall& call) const override;

 private:
  BoundingBoxTransformInfo info_;
};

/// (scores, deltas, anchors) gives proposals, their scores and their number.
class GenerateProposalsLayerNode final
    : public NodeOf<GenerateProposalsLayerNode, NodeType::GenerateProposalsLayer> {
 public:
  GenerateProposalsLayerNode(const GenerateProposalsInfo& info) : NodeOf(3, 3), info_(info) {}

  const GenerateProposalsInfo& info() const { return info_; }
  void follow_recipe(const RecipeCall& call) const override;
  TensorDescriptor asked_of(size_t output) const override;

 private:
  GenerateProposalsInfo info_;
};

/// (input, regions).
class ROIAlignLayerNode final : public NodeOf<ROIAlignLayerNode, NodeType::ROIAlignLayer> {
 public:
  ROIAlignLayerNode(const ROIPoolingLayerInfo& info) : NodeOf(2), info_(info) {}

  const ROIPoolingLayerInfo& pooling_info() const { return info_; }
  void follow_recipe(const RecipeCall& call) const override;

 private:
  ROIPoolingLayerInfo info_;
};

}  // namespace graph
}  // namespace arm_compute
