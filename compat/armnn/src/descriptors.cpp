#include "armnn/Descriptors.hpp"

#include <algorithm>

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

}  // namespace armnn
