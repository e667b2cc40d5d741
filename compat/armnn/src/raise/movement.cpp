#include <algorithm>

#include "armnn/src/raise/raiser.hpp"

namespace armnn::detail::raise {
namespace {

/// A layer that only moves the elements of the first operand. It takes them in the encoding that
/// they are stored in, so that a view in another one need not be made.
template <class Descriptor>
Term moved(const Use& use, LayerType type, const Descriptor& descriptor) {
  demand(!use[0].encoding().quantization.axis(), "Arm NN moves only tensors of one scale");
  const junco::Encoding stored = use.raiser.stored_encoding(use[0]);
  return use.raiser
      .layer(type, descriptor, {use[0].then(junco::Reinterpret{stored})},
             {stored.dtype, use.result().shape, stored.quantization})
      .then(junco::Reinterpret{use.result().encoding()});
}

template <class Op>
Term raise_reshape(const Op& /*op*/, const Use& use) {
  if (use[0].type() == use.result()) return use[0];
  return moved(use, LayerType::Reshape, ReshapeDescriptor(to_armnn(use.result().shape)));
}

Term raise_transpose(const junco::Transpose& op, const Use& use) {
  Ints order = use.integers(1, op.order);
  if (order.empty()) {
    order = junco::compose::axes_below(use[0].rank());
    std::ranges::reverse(order);
  }
  for (std::int64_t& axis : order) axis = use[0].axis(axis);
  return use.raiser.view(use[0], order, use.result());
}

Term raise_shape_of(const junco::ShapeOf& op, const Use& use) {
  return Term::list(use.raiser, ints_of(use[0].known_shape())).cast(op.index_type);
}

Term raise_concat(const junco::Concat& op, const Use& use) {
  Terms parts = use.operands;
  std::erase_if(parts, [](const Term& part) { return part.known_shape().elements() == 0; });
  demand(!parts.empty(), "its result is empty");
  if (parts.size() == 1) return parts[0];
  std::vector<TensorShape> shapes;
  for (const Term& part : parts) shapes.push_back(to_armnn(part.known_shape()));
  demand(parts[0].rank() <= int{MaxNumOfTensorDimensions}, "it has too many dimensions");
  const OriginsDescriptor origins = origins_along(shapes, parts[0].axis(op.axis));
  return use.raiser.layer(LayerType::Concat, origins, parts, use.result());
}

Term raise_pad(const junco::Pad& op, const Use& use) {
  if (use[0].type() == use.result()) return use[0];
  demand(op.border != junco::Border::edge && op.border != junco::Border::wrap,
         "Arm NN pads only with a constant or a mirror");
  PadDescriptor pad({}, static_cast<float>(use.result().quantization.zero_point()));
  const std::vector<unsigned int> pads = narrowed(use.integers(1, op.pads));
  for (std::size_t i = 0; i < pads.size(); i += 2) pad.m_PadList.emplace_back(pads[i], pads[i + 1]);
  if (op.border == junco::Border::reflect) pad.m_PaddingMode = PaddingMode::Reflect;
  if (op.border == junco::Border::symmetric) pad.m_PaddingMode = PaddingMode::Symmetric;
  if (use[2]) {
    demand(use[2].constant() != nullptr, "its value is known only at run time");
    const Term stored = use[2].then(junco::Reinterpret{{use[2].dtype()}});
    pad.m_PadValue = stored.real().constant()->values<float>()[0];
  }
  return use.raiser.layer(LayerType::Pad, pad, {use[0]}, use.result());
}

Term raise_broadcast(const junco::Broadcast& /*op*/, const Use& use) {
  const junco::Shape shape = use.result().shape;
  if (use[0].known_shape().elements() == shape.elements()) return use.shaped(use[0]);
  const Term x = with_rank(use[0], shape.rank());
  Ints multiples = ints_of(shape);
  for (int axis = 0; axis < shape.rank(); ++axis) {
    if (x.known_extent(axis) != 1) multiples[axis] = 1;
  }
  return use.raiser.layer(LayerType::Tile, TileDescriptor(narrowed(multiples)), {x}, use.result());
}

Term raise_slice(const junco::Slice& op, const Use& use) {
  const Term x = use[0];
  const junco::Shape sizes = use.result().shape;
  demand(sizes.elements() > 0, "its result is empty");
  const Ints begin = use.integers(1, op.begin);
  const Ints strides = use.integers(3, op.strides);
  const Ints axes = use.integers(4, op.axes);
  // For every axis, and all within range. The sizes say where each ends.
  Ints firsts(x.rank(), 0);
  Ints steps(x.rank(), 1);
  for (std::size_t i = 0; i < begin.size(); ++i) {
    const int axis = axes.empty() ? static_cast<int>(i) : x.axis(axes[i]);
    const std::int64_t extent = x.known_extent(axis);
    firsts[axis] = std::clamp<std::int64_t>(begin[i] + (begin[i] < 0 ? extent : 0), 0, extent - 1);
    if (!strides.empty() && sizes[axis] > 1) steps[axis] = strides[i];
  }
  if (steps == Ints(x.rank(), 1)) {
    if (sizes == x.known_shape()) return x;
    return moved(use, LayerType::Slice,
                 SliceDescriptor(narrowed(firsts), narrowed(ints_of(sizes))));
  }
  StridedSliceDescriptor slice(narrowed<int>(firsts), {}, narrowed<int>(steps));
  for (int axis = 0; axis < x.rank(); ++axis) {
    const std::int64_t last = firsts[axis] + (sizes[axis] - 1) * steps[axis];
    slice.m_End.push_back(static_cast<int>(steps[axis] > 0 ? last + 1 : last - 1));
    if (slice.m_End.back() < 0) slice.m_EndMask |= 1 << axis;
  }
  return moved(use, LayerType::StridedSlice, slice);
}

/// A Slice, and then a Reshape for the axes that come and go.
Term raise_strided_slice(const junco::StridedSlice& op, const Use& use) {
  const Ints begin = use.integers(1, op.begin);
  const Ints end = use.integers(2, op.end);
  const Ints strides = use.integers(3, op.strides);
  const auto has = [](std::int64_t mask, std::size_t item) { return (mask >> item & 1) != 0; };
  junco::Slice slice;
  std::int64_t axis = 0;
  for (std::size_t i = 0; i < begin.size(); ++i) {
    if (has(op.ellipsis_mask, i)) {
      axis = 0;  // the rest count from the end
      for (std::size_t j = i + 1; j < begin.size(); ++j) axis -= has(op.new_axis_mask, j) ? 0 : 1;
      continue;
    }
    if (has(op.new_axis_mask, i)) continue;
    const bool shrinks = has(op.shrink_mask, i);
    const std::int64_t step = shrinks || strides.empty() ? 1 : strides[i];
    const std::int64_t far = step > 0 ? INT64_MAX : INT64_MIN;
    const bool ends_far = shrinks ? begin[i] == -1 : has(op.end_mask, i);
    const std::int64_t near = step > 0 ? 0 : -1;
    slice.begin.push_back(!shrinks && has(op.begin_mask, i) ? near : begin[i]);
    slice.end.push_back(ends_far ? far : shrinks ? begin[i] + 1 : end[i]);
    slice.strides.push_back(step);
    slice.axes.push_back(axis++);
  }
  return use.shaped(use[0].then(slice));
}

/// As int32. Arm NN has no index that counts from the end, but a constant one can be turned.
Term indices_into(const Term& indices, std::optional<std::int64_t> extent = {}) {
  std::optional<Ints> known = indices.known();
  if (!known) return indices.cast(DType::i32);
  for (std::int64_t& index : *known) {
    demand(index >= 0 || extent, "it has a negative index");
    if (index < 0) index += *extent;
  }
  const Term turned(indices.emitter(),
                    junco::Tensor::of<std::int64_t>(indices.known_shape(), *known));
  return turned.cast(DType::i32);
}

Term raise_gather(const junco::Gather& op, const Use& use) {
  demand(op.batch_axes == 0, "Arm NN's gather has no batch axes");
  const Term x = use[0];
  const int axis = x.axis(op.axis);
  if (use[1].rank() == 0 && use[1].constant() != nullptr) {
    const std::int64_t index = indices_into(use[1], x.known_extent(axis)).known().value()[0];
    return use.shaped(x.slice(axis, index, index + 1));
  }
  // As one list, so that the result has the rank of x.
  const Term indices = indices_into(use[1], x.known_extent(axis)).reshape({-1});
  junco::TensorType result = x.type();
  result.shape[axis] = indices.known_extent(0);
  return use.shaped(
      use.raiser.layer(LayerType::Gather, GatherDescriptor(axis), {x, indices}, result));
}

Term raise_gather_nd(const junco::GatherNd& op, const Use& use) {
  demand(op.batch_axes == 0, "Arm NN's gather has no batch axes");
  return use.raiser.layer(LayerType::GatherNd, NullDescriptor(), {use[0], indices_into(use[1])},
                          use.result());
}

Term raise_scatter_nd(const junco::ScatterNd& op, const Use& use) {
  using enum ScatterNdFunction;
  constexpr ScatterNdFunction functions[] = {Update, Add, Sub, Mul, Max, Min};
  const ScatterNdDescriptor scatter(functions[static_cast<std::size_t>(op.combine)],
                                    !op.onto_zeros);
  demand(op.out_of_range == junco::OutOfRange::refuse, "Arm NN takes no index out of range");
  const Term base = op.onto_zeros ? use[0].cast(DType::i32) : use[0];
  // Arm NN wants a table of indices, with a row for each update.
  const Term indices = indices_into(use[1]).reshape({-1, use[1].known_extent(-1)});
  Ints rows = ints_of(use[2].known_shape());
  rows.erase(rows.begin(), rows.begin() + (use[1].rank() - 1));
  rows.insert(rows.begin(), indices.known_extent(0));
  return use.raiser.layer(LayerType::ScatterNd, scatter, {base, indices, use[2].reshape(rows)},
                          use.result());
}

constexpr Raising movement_list[] = {
    raising<junco::Reshape, raise_reshape<junco::Reshape>>,
    raising<junco::Squeeze, raise_reshape<junco::Squeeze>>,
    raising<junco::Unsqueeze, raise_reshape<junco::Unsqueeze>>,
    raising<junco::Transpose, raise_transpose>,
    raising<junco::ShapeOf, raise_shape_of>,
    raising<junco::Concat, raise_concat>,
    raising<junco::Pad, raise_pad>,
    raising<junco::Broadcast, raise_broadcast>,
    raising<junco::Slice, raise_slice>,
    raising<junco::StridedSlice, raise_strided_slice>,
    raising<junco::Gather, raise_gather>,
    raising<junco::GatherNd, raise_gather_nd>,
    raising<junco::ScatterNd, raise_scatter_nd>,
};

}  // namespace

std::span<const Raising> movement_raisings() { return movement_list; }

}  // namespace armnn::detail::raise
