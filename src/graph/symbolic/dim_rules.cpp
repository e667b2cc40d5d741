#include <algorithm>

#include "graph/symbolic/rules.hpp"
#include "ops/attend.hpp"
#include "ops/block_matmul.hpp"
#include "ops/slice.hpp"
#include "ops/support/arguments.hpp"

namespace junco::ir {
namespace {

int rank_of(const Dims& dims) { return static_cast<int>(dims.size()); }

/// For dimensions that broadcast in the example.
Dims broadcast_dims(Dims a, Dims b, Symbols& symbols) {
  if (a.size() < b.size()) a.swap(b);
  auto own = a.end() - std::ssize(b);
  for (const Dim& other : b) {
    if (*own == 1) {
      *own = other;
    } else if (other != 1) {
      symbols.equal(*own, other);
    }
    ++own;
  }
  return a;
}

Dims broadcast_operands(const Example& example) {
  Dims dims = example.dims(0);
  for (std::size_t i = 1; i < example.operands().size(); ++i) {
    if (example.has(i)) dims = broadcast_dims(std::move(dims), example.dims(i), example.symbols);
  }
  return dims;
}

/// For a bias and zero points, which have no rule for open dimensions.
void fix_operands_from(std::size_t first, const Example& example) {
  for (std::size_t i = first; i < example.operands().size(); ++i) {
    if (!example.has(i)) continue;
    for (const Dim& dim : example.dims(i)) example.symbols.fix(dim);
  }
}

std::optional<Dims> matmul_dims(const MatMul& op, const Example& example) {
  Dims a = example.dims(0);
  Dims b = example.dims(1);
  if (op.transpose_a) std::swap(a.end()[-2], a.back());
  if (op.transpose_b) std::swap(b.end()[-2], b.back());
  const auto is_scalar = [&](std::size_t i) {
    return !example.has(i) || product_of(example.dims(i)) == 1;
  };
  const bool has_constant_b = std::ranges::all_of(b, &Dim::is_constant);
  if (!is_scalar(3) || (!has_constant_b && (example.has(2) || !is_scalar(4)))) return {};
  fix_operands_from(2, example);
  example.symbols.equal(a.back(), b.end()[-2]);
  Dims dims = broadcast_dims({a.begin(), a.end() - 2}, {b.begin(), b.end() - 2}, example.symbols);
  dims.push_back(a.end()[-2]);
  dims.push_back(b.back());
  return dims;
}

std::optional<Dims> block_matmul_dims(const BlockMatMul& op, const Example& example) {
  Dims dims = example.dims(0);
  example.symbols.equal(dims.back(), op.depth);
  dims.pop_back();
  for (std::size_t i = 1; i < ops::block_operand::experts; ++i) {
    if (example.has(i) && !std::ranges::all_of(example.dims(i), &Dim::is_constant)) return {};
  }
  if (example.has(ops::block_operand::experts)) {
    const Dims rows = example.dims(ops::block_operand::experts);
    for (std::size_t axis = 0; axis < dims.size(); ++axis) {
      example.symbols.equal(dims[axis], rows[axis]);
    }
  }
  dims.push_back(example.dims(ops::block_operand::weights).end()[-2]);
  return dims;
}

/// Guards that the operand, if it is given, broadcasts to `dims` along its first axes.
void expect_broadcast_to(const Dims& dims, std::size_t operand, const Example& example) {
  if (!example.has(operand)) return;
  Dims own = example.dims(operand);
  own.resize(dims.size());
  broadcast_dims(dims, own, example.symbols);
}

Dims rotated_dims(const Example& example) {
  Dims x = example.dims(0);
  Dims angles = broadcast_dims(example.dims(1), example.dims(2), example.symbols);
  example.symbols.fix(angles.back());
  x.back() = example.symbols.fix(x.back());
  angles.back() = 1;
  return broadcast_dims(x, angles, example.symbols);
}

Dims extended_dims(const Example& example) {
  Dims dims = example.dims(0);
  for (const int axis : {0, 1, 3}) example.symbols.equal(dims[axis], example.dims(1)[axis]);
  expect_broadcast_to({dims[0]}, 2, example);
  if (example.has(3)) dims[2] = example.symbols.max(example.list({}, 3)[0], dims[2]);
  return dims;
}

Dims attended_dims(const Example& example, const Shape& result) {
  using namespace ops::attend_operand;
  Symbols& symbols = example.symbols;
  const Dims q = example.dims(query);
  const Dims k = example.dims(keys);
  const Dims v = example.dims(values);
  for (const Dim& dim : {q[1], q[3], k[1], k[3], v[1], v[3]}) symbols.fix(dim);
  if (example.has(sinks)) symbols.fix(example.dims(sinks)[0]);
  symbols.equal(q[0], k[0]);
  symbols.equal(q[0], v[0]);
  symbols.equal(k[2], v[2]);
  expect_broadcast_to({q[0]}, lengths, example);
  expect_broadcast_to({q[0]}, starts, example);
  expect_broadcast_to({q[0], q[1], q[2]}, bias, example);
  return {q[0], q[2], result[2], result[3]};
}

Dims reshaped_dims(const Reshape& op, const Example& example) {
  Symbols& symbols = example.symbols;
  Dims dims = example.list(op.shape, 1);
  Dim given = 1;
  Dim* free = nullptr;
  for (Dim& dim : dims) {
    if (symbols.less(dim, 0)) {
      symbols.fix(dim);
      free = &dim;
    } else {
      dim = symbols.as_extent(dim);
      given = given * dim;
    }
  }
  const Dim elements = product_of(example.dims(0));
  if (free != nullptr) *free = symbols.quotient(elements, given);
  symbols.equal(product_of(dims), elements);
  return dims;
}

/// For Squeeze and Unsqueeze, whose result has the dimensions that are not 1 in the same order.
Dims with_axes_of_one_moved(const Example& example, const Shape& result) {
  Dims long_dims = example.dims(0);
  std::erase(long_dims, Dim(1));
  auto next = long_dims.begin();
  Dims dims;
  for (const std::int64_t extent : result) dims.push_back(extent == 1 ? 1 : *next++);
  return dims;
}

Dims joined_dims(const Concat& op, const Example& example) {
  Dims dims = example.dims(0);
  const int joined = ops::resolve_axis(op.axis, rank_of(dims));
  for (std::size_t i = 1; i < example.operands().size(); ++i) {
    const Dims part = example.dims(i);
    if (part[joined] == 0) continue;
    if (dims[joined] == 0) {
      dims = part;
      continue;
    }
    for (int axis = 0; axis < rank_of(dims); ++axis) {
      if (axis != joined) example.symbols.equal(dims[axis], part[axis]);
    }
    dims[joined] = dims[joined] + part[joined];
  }
  return dims;
}

Dims gathered_dims(const Gather& op, const Example& example) {
  Dims dims = example.dims(0);
  const Dims indices = example.dims(1);
  for (int axis = 0; axis < op.batch_axes; ++axis) example.symbols.equal(dims[axis], indices[axis]);
  const auto place = dims.erase(dims.begin() + ops::resolve_axis(op.axis, rank_of(dims)));
  dims.insert(place, indices.begin() + op.batch_axes, indices.end());
  return dims;
}

Dims reduced_dims(const Reduce& op, const Example& example) {
  const Dims x = example.dims(0);
  const std::vector<bool> is_reduced = ops::reduced_axes(op, example.operands());
  Dims dims;
  for (std::size_t axis = 0; axis < x.size(); ++axis) {
    if (!is_reduced[axis] || op.keep_axes) dims.push_back(is_reduced[axis] ? 1 : x[axis]);
  }
  return dims;
}

Dims padded_dims(const Pad& op, const Example& example) {
  fix_operands_from(2, example);
  Dims dims = example.dims(0);
  const Dims pads = example.list(op.pads, 1);
  for (std::size_t i = 0; i < pads.size(); ++i) {
    if (dims[i / 2] == 0) example.symbols.fix(pads[i]);
    example.symbols.less(pads[i], 0);
    dims[i / 2] = dims[i / 2] + pads[i];
  }
  return dims;
}

/// How many of `0, stride, 2 * stride...` come before `distance`.
Dim steps_within(const Dim& distance, std::int64_t stride, Symbols& symbols) {
  const Dim onward = stride > 0 ? distance : 0 - distance;
  if (!symbols.less(0, onward)) return 0;
  if (stride == INT64_MIN) return 1;
  return symbols.quotient(onward - 1, std::abs(stride)) + 1;
}

std::optional<Dims> range_dims(const Example& example) {
  const DType dtype = example.operands()[0].type->dtype;
  if (dtype != DType::i32 && dtype != DType::i64) return {};
  const std::int64_t step = example.symbols.fix(example.elements(2)[0]);
  const Dim distance = example.list({}, 1)[0] - example.list({}, 0)[0];
  return Dims{steps_within(distance, step, example.symbols)};
}

SliceRange range_within(const ops::AxisBounds& axis, const Dim& begin, const Dim& end,
                        const Dim& length, Symbols& symbols) {
  const auto from_start = [&](const Dim& bound) -> Dim {
    if (!symbols.less(bound, 0)) return bound;
    // Any further back is clamped alike, and this keeps INT64_MIN out of the sum.
    return symbols.less(bound, 0 - length) ? -1 : bound + length;
  };
  if (axis.is_index) {
    const Dim index = from_start(begin);
    symbols.less(index, length);
    return {index, 1, 1, -1};
  }
  const Dim lowest = axis.stride > 0 ? 0 : -1;
  const auto clamped = [&](const Dim& bound) {
    const Dim place = symbols.max(from_start(bound), lowest);
    // On a tie the open one is kept, which says more of how the dimensions are related.
    return place.is_constant() ? symbols.min(lowest + length, place)
                               : symbols.min(place, lowest + length);
  };
  const Dim start = clamped(begin);
  const Dim count = symbols.as_extent(steps_within(clamped(end) - start, axis.stride, symbols));
  return {count == 0 ? 0 : start, count == 0 || count == 1 ? 1 : axis.stride, count,
          axis.result_axis};
}

Dims sliced_dims(const Example& example, int rank) {
  Dims dims(rank, 1);
  for (const SliceRange& range : slice_ranges(example)) {
    if (range.result_axis >= 0) dims[range.result_axis] = range.count;
  }
  return dims;
}

}  // namespace

std::vector<SliceRange> slice_ranges(const Example& example) {
  example.fix_elements(3);
  example.fix_elements(4);
  const Dims lengths = example.dims(0);
  const Dims begins = example.list({}, 1);
  const Dims ends = example.list({}, 2);
  const auto bound = [](const Dims& given, int entry, std::int64_t otherwise) {
    return entry >= 0 && !given.empty() ? given[entry] : otherwise;
  };
  std::vector<SliceRange> ranges;
  for (const ops::AxisBounds& axis : ops::bounds_by_axis(example.node.op, example.operands())) {
    ranges.push_back(range_within(axis, bound(begins, axis.begin_entry, axis.begin),
                                  bound(ends, axis.end_entry, axis.end), lengths[ranges.size()],
                                  example.symbols));
  }
  return ranges;
}

std::optional<Dims> infer_dims(const Example& example, const Shape& result) {
  const Op& op = example.node.op;
  // The second operand of these lists axes.
  if (ops::is_one_of<Squeeze, Unsqueeze, Transpose, Reduce, Accumulate, ArgMax, ArgMin>(op)) {
    example.fix_elements(1);
  }
  if (ops::is_one_of<Unary, Cast, Reinterpret, Softmax, Accumulate>(op)) return example.dims(0);
  if (ops::is_one_of<Binary, Multiply, Compare, Select, Quantize, Dequantize, Normalize>(op)) {
    return broadcast_operands(example);
  }
  if (ops::is_one_of<Squeeze, Unsqueeze>(op)) return with_axes_of_one_moved(example, result);
  if (ops::is_one_of<Slice, StridedSlice>(op)) return sliced_dims(example, result.rank());
  if (op.as<ShapeOf>()) return Dims{result[0]};
  if (op.as<Rotate>()) return rotated_dims(example);
  if (op.as<ExtendCache>()) return extended_dims(example);
  if (op.as<Attend>()) return attended_dims(example, result);
  if (op.as<Range>()) return range_dims(example);
  if (const auto* matmul = op.as<MatMul>()) return matmul_dims(*matmul, example);
  if (const auto* blocks = op.as<BlockMatMul>()) return block_matmul_dims(*blocks, example);
  if (const auto* reshape = op.as<Reshape>()) return reshaped_dims(*reshape, example);
  if (const auto* concat = op.as<Concat>()) return joined_dims(*concat, example);
  if (const auto* gather = op.as<Gather>()) return gathered_dims(*gather, example);
  if (const auto* reduce = op.as<Reduce>()) return reduced_dims(*reduce, example);
  if (const auto* pad = op.as<Pad>()) return padded_dims(*pad, example);
  if (const auto* broadcast = op.as<Broadcast>()) {
    Dims wanted = example.list(broadcast->shape, 1);
    for (Dim& dim : wanted) dim = example.symbols.as_extent(dim);
    return broadcast_dims(example.dims(0), wanted, example.symbols);
  }
  if (const auto* transpose = op.as<Transpose>()) {
    const Dims x = example.dims(0);
    Dims dims;
    for (const int axis : ops::transposed_axes(*transpose, example.operands())) {
      dims.push_back(x[axis]);
    }
    return dims;
  }
  return {};
}

}  // namespace junco::ir
