#include "armnn/Descriptors.hpp"

#include <algorithm>
#include <numeric>

#include "armnn/Logging.hpp"
#include "armnn/src/types.hpp"

namespace armnn {

using detail::check;

PermutationVector::PermutationVector(const ValueType* mappings, SizeType count) {
  check(count <= MaxNumOfTensorDimensions && (count == 0 || mappings != nullptr),
        "PermutationVector: it needs up to {} mappings", MaxNumOfTensorDimensions);
  mappings_.assign(mappings, mappings + count);
  for (ValueType axis = 0; axis < count; ++axis) {
    check(std::ranges::count(mappings_, axis) == 1,
          "PermutationVector: {} mappings must hold the number {} once", count, axis);
  }
}

PermutationVector::PermutationVector(std::initializer_list<ValueType> mappings)
    : PermutationVector(mappings.begin(), static_cast<SizeType>(mappings.size())) {}

PermutationVector::ValueType PermutationVector::operator[](SizeType index) const {
  check(index < GetSize(), "PermutationVector: it has {} mappings, so none with index {}",
        GetSize(), index);
  return mappings_[index];
}

bool PermutationVector::IsInverse(const PermutationVector& other) const {
  return detail::inverse(other).IsEqual(*this);
}

PermutationVector detail::inverse(const PermutationVector& mappings) {
  std::vector<unsigned int> sources(mappings.GetSize());
  for (unsigned int i = 0; i < mappings.GetSize(); ++i) sources[mappings[i]] = i;
  return {sources.data(), mappings.GetSize()};
}

Status OriginsDescriptor::SetViewOriginCoord(std::uint32_t view, std::uint32_t coordinate,
                                             std::uint32_t value) {
  if (view >= GetNumViews() || coordinate >= rank_) {
    ARMNN_LOG(error) << fmt::format("{} views of {} dimensions have no coordinate {} in view {}",
                                    GetNumViews(), rank_, coordinate, view);
    return Status::Failure;
  }
  origins_[view][coordinate] = value;
  return Status::Success;
}

const std::uint32_t* OriginsDescriptor::GetViewOrigin(std::uint32_t view) const {
  check(view < GetNumViews(), "there are {} views, so none with index {}", GetNumViews(), view);
  return origins_[view].data();
}

void OriginsDescriptor::ReorderOrigins(const unsigned int* order, unsigned int count) {
  check(count == GetNumViews(), "there are {} views to reorder, not {}", GetNumViews(), count);
  std::vector<std::vector<std::uint32_t>> reordered;
  for (const unsigned int view : std::span(order, count)) {
    reordered.emplace_back(GetViewOrigin(view), GetViewOrigin(view) + rank_);
  }
  origins_ = std::move(reordered);
}

OriginsDescriptor detail::origins_along(const std::vector<TensorShape>& shapes, unsigned int axis) {
  check(!shapes.empty() && axis < shapes[0].GetNumDimensions(),
        "a concatenation along dimension {} needs inputs that have it", axis);
  OriginsDescriptor origins(static_cast<std::uint32_t>(shapes.size()),
                            shapes[0].GetNumDimensions());
  origins.SetConcatAxis(axis);
  std::uint32_t offset = 0;
  for (std::uint32_t view = 0; view < shapes.size(); ++view) {
    TensorShape expected = shapes[0];
    if (axis < shapes[view].GetNumDimensions()) expected[axis] = shapes[view][axis];
    check(shapes[view] == expected, "the shapes {} and {} cannot be joined along dimension {}",
          to_string(to_junco(shapes[0])), to_string(to_junco(shapes[view])), axis);
    origins.SetViewOriginCoord(view, axis, offset);
    offset += shapes[view][axis];
  }
  return origins;
}

namespace {

/// One bound of a slice along an axis. `masked` takes its place where the mask has that axis.
int slice_bound(const std::vector<int>& bounds, std::int32_t mask, int masked,
                const TensorShape& shape, unsigned int axis) {
  if ((mask >> axis & 1) != 0) return masked;
  check(axis < bounds.size(), "StridedSliceDescriptor: it has no bound for axis {}", axis);
  return bounds[axis] < 0 ? bounds[axis] + static_cast<int>(shape[axis]) : bounds[axis];
}

bool runs_forward(const StridedSliceDescriptor& slice, unsigned int axis) {
  check(axis < slice.m_Stride.size(), "StridedSliceDescriptor: it has no stride for axis {}", axis);
  return slice.m_Stride[axis] > 0;
}

std::vector<unsigned int> axes_of(const TensorShape& shape) {
  std::vector<unsigned int> axes(shape.GetNumDimensions());
  std::iota(axes.begin(), axes.end(), 0U);
  return axes;
}

}  // namespace

int StridedSliceDescriptor::GetStartForAxis(const TensorShape& input_shape,
                                            unsigned int axis) const {
  const int last = std::max(static_cast<int>(input_shape[axis]) - 1, 0);
  const int edge = runs_forward(*this, axis) ? 0 : last;
  return std::clamp(slice_bound(m_Begin, m_BeginMask, edge, input_shape, axis), 0, last);
}

int StridedSliceDescriptor::GetStopForAxis(const TensorShape& input_shape, unsigned int axis,
                                           int start) const {
  const auto extent = static_cast<int>(input_shape[axis]);
  if ((m_ShrinkAxisMask >> axis & 1) != 0) return start + 1;
  if (runs_forward(*this, axis)) {
    return std::clamp(slice_bound(m_End, m_EndMask, extent, input_shape, axis), 0, extent);
  }
  return std::clamp(slice_bound(m_End, m_EndMask, -1, input_shape, axis), -1, extent - 1);
}

std::pair<unsigned int, unsigned int> BatchMatMulDescriptor::GetAxesToMul(
    DataLayout layout, const TensorShape& shape) {
  const unsigned int from_end = layout == DataLayout::NHWC || layout == DataLayout::NDHWC ? 3 : 2;
  const unsigned int rank = shape.GetNumDimensions();
  check(rank >= from_end, "BatchMatMulDescriptor: the layout needs {} dimensions, not {}", from_end,
        rank);
  return {rank - from_end, rank - from_end + 1};
}

std::vector<unsigned int> BatchMatMulDescriptor::GetAxesNotMul(DataLayout layout,
                                                               const TensorShape& shape) {
  std::vector<unsigned int> axes = axes_of(shape);
  const auto rows = axes.begin() + GetAxesToMul(layout, shape).first;
  axes.erase(rows, rows + 2);
  return axes;
}

PermutationVector BatchMatMulDescriptor::GetPermuteVec(DataLayout layout,
                                                       const TensorShape& shape) {
  const auto [rows, columns] = GetAxesToMul(layout, shape);
  std::vector<unsigned int> axes = axes_of(shape);
  std::swap(axes[rows], axes[columns]);
  return {axes.data(), shape.GetNumDimensions()};
}

}  // namespace armnn
