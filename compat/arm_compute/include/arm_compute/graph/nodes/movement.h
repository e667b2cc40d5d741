#pragma once

#include <functional>
#include <ostream>
#include <utility>
#include <vector>

#include "arm_compute/graph/INode.h"

// The ends of a graph, and the layers that move elements.

namespace arm_compute {
namespace graph {

class InputNode final : public NodeOf<InputNode, NodeType::Input> {
 public:
  InputNode(TensorDescriptor descriptor) : NodeOf(0) { asked_ = std::move(descriptor); }
  void follow_recipe(const RecipeCall& call) const override;
};

class ConstNode final : public NodeOf<ConstNode, NodeType::Const> {
 public:
  ConstNode(TensorDescriptor descriptor) : NodeOf(0) { asked_ = std::move(descriptor); }
  void follow_recipe(const RecipeCall& call) const override;
};

/// Its accessor is that of its input's tensor.
class OutputNode final : public NodeOf<OutputNode, NodeType::Output> {
 public:
  OutputNode() : NodeOf(1, 0) {}
  void follow_recipe(const RecipeCall& call) const override;
};

/// Stands in for a layer: it ignores its input's values, and gives zeros of a shape.
class DummyNode final : public NodeOf<DummyNode, NodeType::Dummy> {
 public:
  DummyNode(const TensorShape& shape) { asked_.shape = shape; }
  void follow_recipe(const RecipeCall& call) const override;
  TensorDescriptor asked_of(size_t output) const override;
};

/// Passes its input on. After each run, it prints that tensor, or what `transform` makes of it.
class PrintLayerNode final : public NodeOf<PrintLayerNode, NodeType::PrintLayer> {
 public:
  using Transform = std::function<ITensor*(ITensor*)>;

  PrintLayerNode(std::ostream& stream, IOFormatInfo format = {}, Transform transform = nullptr)
      : stream_(stream), format_(std::move(format)), transform_(std::move(transform)) {}

  std::ostream& stream() const { return stream_; }
  IOFormatInfo format_info() const { return format_; }
  Transform transform() const { return transform_; }
  void follow_recipe(const RecipeCall& call) const override;

 private:
  std::ostream& stream_;
  IOFormatInfo format_;
  Transform transform_;
};

class ReshapeLayerNode final : public NodeOf<ReshapeLayerNode, NodeType::ReshapeLayer> {
 public:
  ReshapeLayerNode(const TensorShape& shape) { asked_.shape = shape; }
  void follow_recipe(const RecipeCall& call) const override;
};

class FlattenLayerNode final : public NodeOf<FlattenLayerNode, NodeType::FlattenLayer> {
 public:
  void follow_recipe(const RecipeCall& call) const override;
};

/// A `layout` other than UNKNOWN is the output's label.
class PermuteLayerNode final : public NodeOf<PermuteLayerNode, NodeType::PermuteLayer> {
 public:
  PermuteLayerNode(const PermutationVector& order, DataLayout layout = DataLayout::UNKNOWN)
      : order_(order) {
    asked_.layout = layout;
  }

  const PermutationVector& permutation_vector() const { return order_; }
  void follow_recipe(const RecipeCall& call) const override;
  TensorDescriptor asked_of(size_t output) const override;

 private:
  PermutationVector order_;
};

class PadLayerNode final : public NodeOf<PadLayerNode, NodeType::PadLayer> {
 public:
  PadLayerNode(PaddingList pads, const PixelValue& value = {})
      : pads_(std::move(pads)), value_(value) {}

  const PaddingList& padding() const { return pads_; }
  PixelValue pad_value() const { return value_; }
  void follow_recipe(const RecipeCall& call) const override;

 private:
  PaddingList pads_;
  PixelValue value_;
};

class ConcatenateLayerNode final : public NodeOf<ConcatenateLayerNode, NodeType::ConcatenateLayer> {
 public:
  ConcatenateLayerNode(unsigned int inputs, const descriptors::ConcatLayerDescriptor& descriptor)
      : NodeOf(inputs, 1, descriptor.output_qinfo), axis_(descriptor.axis) {}

  DataLayoutDimension concatenation_axis() const { return axis_; }
  QuantizationInfo output_quantization_info() const { return asked_.quant_info; }
  bool is_enabled() const { return true; }
  void follow_recipe(const RecipeCall& call) const override;

 private:
  DataLayoutDimension axis_;
};

class StackLayerNode final : public NodeOf<StackLayerNode, NodeType::StackLayer> {
 public:
  StackLayerNode(unsigned int inputs, int axis) : NodeOf(inputs), axis_(axis) {}

  int axis() const { return axis_; }
  void follow_recipe(const RecipeCall& call) const override;

 private:
  int axis_;
};

/// Into equal parts, or into `sizes`, of which one may be -1 for the rest.
class SplitLayerNode final : public NodeOf<SplitLayerNode, NodeType::SplitLayer> {
 public:
  SplitLayerNode(unsigned int parts, int axis = 0, std::vector<int> sizes = {})
      : NodeOf(1, parts), axis_(axis), sizes_(std::move(sizes)) {}

  unsigned int num_splits() const { return static_cast<unsigned int>(num_outputs()); }
  unsigned int axis() const { return static_cast<unsigned int>(axis_); }
  void follow_recipe(const RecipeCall& call) const override;
  TensorDescriptor asked_of(size_t output) const override;

 private:
  int axis_;
  std::vector<int> sizes_;
};

class SliceLayerNode final : public NodeOf<SliceLayerNode, NodeType::SliceLayer> {
 public:
  SliceLayerNode(const Coordinates& starts, const Coordinates& ends)
      : starts_(starts), ends_(ends) {}

  Coordinates starts() const { return starts_; }
  Coordinates ends() const { return ends_; }
  void follow_recipe(const RecipeCall& call) const override;

 private:
  Coordinates starts_;
  Coordinates ends_;
};

class StridedSliceLayerNode final
    : public NodeOf<StridedSliceLayerNode, NodeType::StridedSliceLayer> {
 public:
  StridedSliceLayerNode(const Coordinates& starts, const Coordinates& ends,
                        const BiStrides& strides, const StridedSliceLayerInfo& masks)
      : starts_(starts), ends_(ends), strides_(strides), masks_(masks) {}

  Coordinates starts() const { return starts_; }
  Coordinates ends() const { return ends_; }
  BiStrides strides() const { return strides_; }
  StridedSliceLayerInfo strided_slice_info() const { return masks_; }
  void follow_recipe(const RecipeCall& call) const override;

 private:
  Coordinates starts_;
  Coordinates ends_;
  BiStrides strides_;
  StridedSliceLayerInfo masks_;
};

class ChannelShuffleLayerNode final
    : public NodeOf<ChannelShuffleLayerNode, NodeType::ChannelShuffleLayer> {
 public:
  ChannelShuffleLayerNode(unsigned int groups) : groups_(groups) {}

  unsigned int num_groups() const { return groups_; }
  void follow_recipe(const RecipeCall& call) const override;

 private:
  unsigned int groups_;
};

class DepthToSpaceLayerNode final
    : public NodeOf<DepthToSpaceLayerNode, NodeType::DepthToSpaceLayer> {
 public:
  DepthToSpaceLayerNode(int block) : block_(block) {}

  int block_shape() const { return block_; }
  void follow_recipe(const RecipeCall& call) const override;

 private:
  int block_;
};

class ReorgLayerNode final : public NodeOf<ReorgLayerNode, NodeType::ReorgLayer> {
 public:
  ReorgLayerNode(int stride) : stride_(stride) {}

  int stride() const { return stride_; }
  void follow_recipe(const RecipeCall& call) const override;

 private:
  int stride_;
};

}  // namespace graph
}  // namespace arm_compute
