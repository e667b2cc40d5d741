#include <algorithm>
#include <bitset>
#include <cstdlib>

#include "armnn/src/layers/layers.hpp"

namespace armnn::detail {
namespace {

Term box(const Term& x, const Ints& origin, const Ints& sizes) {
  require(std::ssize(origin) == x.rank() && std::ssize(sizes) == x.rank(),
          "the input has {} dimensions, but there are {} starts and {} sizes", x.rank(),
          origin.size(), sizes.size());
  junco::Slice op = {.begin = origin};
  for (int axis = 0; axis < x.rank(); ++axis) {
    op.end.push_back(origin[axis] + sizes[axis]);
    require(op.end[axis] <= x.known_extent(axis),
            "dimension {} has {} elements, but {} are taken from index {}", axis,
            x.known_extent(axis), sizes[axis], origin[axis]);
  }
  return x.then(op);
}

Results slice(const Call& call) {
  const auto& descriptor = call.descriptor<SliceDescriptor>();
  return {box(call[0], to_ints(descriptor.m_Begin), to_ints(descriptor.m_Size))};
}

Results splitter(const Call& call) {
  const auto& views = call.descriptor<ViewsDescriptor>();
  const auto list = [&](const std::uint32_t* first) {
    return to_ints(std::span(first, views.GetNumDimensions()));
  };
  Results parts;
  for (std::uint32_t view = 0; view < views.GetNumViews(); ++view) {
    parts.push_back(box(call[0], list(views.GetViewOrigin(view)), list(views.GetViewSizes(view))));
    // CpuRef alone converts a part to the scale of its output.
    const std::optional<TensorInfo> output =
        view < call.outputs.size() ? call.outputs[view] : std::nullopt;
    if (call.is_for_reference && output && output->GetQuantizationScale() > 0 &&
        call.operand_infos[0].GetQuantizationScale() > 0) {
      parts.back() = parts.back().as(encoding_of(*output));
    }
  }
  return parts;
}

/// A dimension that is removed has room for one element.
void check_shrinking(const StridedSliceDescriptor& descriptor) {
  const std::bitset<32> removed =
      descriptor.m_ShrinkAxisMask & ~(descriptor.m_BeginMask | descriptor.m_EndMask |
                                      descriptor.m_NewAxisMask | descriptor.m_EllipsisMask);
  const std::size_t count =
      std::min({descriptor.m_Begin.size(), descriptor.m_End.size(), removed.size()});
  for (std::size_t i = 0; i < count; ++i) {
    require(!removed[i] || std::abs(std::int64_t{descriptor.m_End[i]} - descriptor.m_Begin[i]) <= 1,
            "m_ShrinkAxisMask removes dimension {}, but its slice is from {} to {}", i,
            descriptor.m_Begin[i], descriptor.m_End[i]);
  }
}

Results strided_slice(const Call& call) {
  const auto& descriptor = call.descriptor<StridedSliceDescriptor>();
  check_shrinking(descriptor);
  return {call[0].then(junco::StridedSlice{.begin = to_ints(descriptor.m_Begin),
                                           .end = to_ints(descriptor.m_End),
                                           .strides = to_ints(descriptor.m_Stride),
                                           .begin_mask = descriptor.m_BeginMask,
                                           .end_mask = descriptor.m_EndMask,
                                           .shrink_mask = descriptor.m_ShrinkAxisMask,
                                           .new_axis_mask = descriptor.m_NewAxisMask,
                                           .ellipsis_mask = descriptor.m_EllipsisMask})};
}

Results reverse_v2(const Call& call) {
  if (call[1].known_shape().elements() == 0) return {call[0]};
  return {junco::compose::reverse(call[0], call[1].reshape({-1}))};
}

Results gather(const Call& call) {
  const junco::Gather op = {.axis = call.descriptor<GatherDescriptor>().m_Axis,
                            .negative_from_end = true};
  return {call[0].then(op, {call[1]})};
}

Results gather_nd(const Call& call) { return {call[0].then(junco::GatherNd{}, {call[1]})}; }

Results scatter_nd(const Call& call) {
  using enum junco::Combine;
  const auto& descriptor = call.descriptor<ScatterNdDescriptor>();
  const junco::Combine combine =
      choose(descriptor.m_Function, {update, add, subtract, max, min, multiply});
  const Term updates = call[2];
  const Term base = descriptor.m_InputEnabled ? call[0] : call.extents();
  std::optional<junco::Encoding> output;
  if (call.outputs[0]) output = call.output_for(updates);
  if (!descriptor.m_AxisEnabled) {
    const junco::ScatterNd op = {
        .combine = combine, .onto_zeros = !descriptor.m_InputEnabled, .output = output};
    return {base.then(op, {call[1], updates})};
  }
  const Term start = descriptor.m_InputEnabled
                         ? base
                         : updates.like(0).as(updates.encoding()).then(junco::Broadcast{}, {base});
  const junco::ScatterElements op = {
      .axis = descriptor.m_Axis, .combine = combine, .output = output};
  return {start.then(op, {call[1], updates})};
}

constexpr Rule indexing_table[] = {
    {LayerType::Gather, gather, "fi"},
    {LayerType::GatherNd, gather_nd, "fi"},
    {LayerType::ReverseV2, reverse_v2, "fi"},
    {LayerType::ScatterNd, scatter_nd, "i"},
    {LayerType::Slice, slice, "f", true},
    {LayerType::Splitter, splitter, "f", true},
    {LayerType::StridedSlice, strided_slice, "f", true},
};

}  // namespace

std::span<const Rule> indexing_rules() { return indexing_table; }

}  // namespace armnn::detail
