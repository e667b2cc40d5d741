#pragma once

#include "armnn/descriptors/Base.hpp"

// Where the parts of a tensor lie in it. Setting a view or a coordinate that does not exist gives
// Status::Failure, and reading one throws InvalidArgumentException.

namespace armnn {

/// Where each input of a Concat layer starts. The origins alone decide; the axis is only kept.
struct OriginsDescriptor : BaseDescriptor {
  OriginsDescriptor() = default;
  OriginsDescriptor(std::uint32_t views, std::uint32_t rank = 4)
      : rank_(rank), origins_(views, std::vector<std::uint32_t>(rank)) {}

  Status SetViewOriginCoord(std::uint32_t view, std::uint32_t coordinate, std::uint32_t value);
  const std::uint32_t* GetViewOrigin(std::uint32_t view) const;
  std::uint32_t GetNumViews() const { return static_cast<std::uint32_t>(origins_.size()); }
  std::uint32_t GetNumDimensions() const { return rank_; }
  /// View i becomes what view `order[i]` was.
  void ReorderOrigins(const unsigned int* order, unsigned int count);
  void SetConcatAxis(unsigned int axis) { axis_ = axis; }
  unsigned int GetConcatAxis() const { return axis_; }

 private:
  unsigned int axis_ = 1;
  std::uint32_t rank_ = 0;
  std::vector<std::vector<std::uint32_t>> origins_;

 public:
  JUNCO_COMPARED(axis_, rank_, origins_)
};
using ConcatDescriptor = OriginsDescriptor;
using MergerDescriptor = OriginsDescriptor;

/// Where each output of a Splitter layer starts, and its extents.
struct ViewsDescriptor : BaseDescriptor {
  ViewsDescriptor() = default;
  ViewsDescriptor(std::uint32_t views, std::uint32_t rank = 4)
      : origins_(views, rank), sizes_(views, rank) {}

  Status SetViewOriginCoord(std::uint32_t view, std::uint32_t coordinate, std::uint32_t value) {
    return origins_.SetViewOriginCoord(view, coordinate, value);
  }
  Status SetViewSize(std::uint32_t view, std::uint32_t coordinate, std::uint32_t value) {
    return sizes_.SetViewOriginCoord(view, coordinate, value);
  }
  const std::uint32_t* GetViewOrigin(std::uint32_t view) const {
    return origins_.GetViewOrigin(view);
  }
  const std::uint32_t* GetViewSizes(std::uint32_t view) const { return sizes_.GetViewOrigin(view); }
  std::uint32_t GetNumViews() const { return origins_.GetNumViews(); }
  std::uint32_t GetNumDimensions() const { return origins_.GetNumDimensions(); }
  const OriginsDescriptor& GetOrigins() const { return origins_; }
  void SetAxis(std::int32_t axis) { axis_ = axis; }
  std::int32_t GetAxis() const { return HasAxis() ? axis_.value() : 0; }
  bool HasAxis() const { return axis_.has_value(); }

 private:
  OriginsDescriptor origins_;
  OriginsDescriptor sizes_;
  Optional<std::int32_t> axis_;

 public:
  JUNCO_COMPARED(origins_, sizes_)
};
using SplitterDescriptor = ViewsDescriptor;

namespace detail {
OriginsDescriptor origins_along(const std::vector<TensorShape>& shapes, unsigned int axis);
}

/// Throws InvalidArgumentException if the shapes differ in any other dimension.
template <class ShapeIterator>
OriginsDescriptor CreateDescriptorForConcatenation(ShapeIterator first, ShapeIterator last,
                                                   unsigned int axis) {
  return detail::origins_along(std::vector<TensorShape>(first, last), axis);
}

template <class ShapeIterator>
OriginsDescriptor CreateMergerDescriptorForConcatenation(ShapeIterator first, ShapeIterator last,
                                                         unsigned int axis) {
  return CreateDescriptorForConcatenation(first, last, axis);
}

}  // namespace armnn
