#include "ops/gather.hpp"

#include "backends/cpu/copy/gathered_runs.hpp"
#include "backends/cpu/copy/nest.hpp"
#include "backends/cpu/cost_model.hpp"
#include "backends/cpu/product/tables.hpp"
#include "junco/error.hpp"
#include "ops/support/arguments.hpp"
#include "ops/support/shapes.hpp"

// A gather is two steps. The first checks the indices and turns them into byte offsets, so that the
// second, which copies, has nothing to refuse.

namespace junco::backends::cpu {
namespace {

struct IndexedAxis {
  std::int64_t extent;
  std::int64_t stride;  ///< in bytes
};

/// What the indices mean.
struct Indexing {
  /// Each run has an index for each.
  std::vector<IndexedAxis> axes;
  bool negative_from_end;
  /// Over the runs: their numbers, and the offsets to which their indices add.
  Nest runs;

  /// Negative if the index is out of range.
  std::int64_t place_of(std::int64_t index, std::int64_t extent) const {
    if (index < 0) return negative_from_end ? index + extent : index;
    return index < extent ? index : -1;
  }
};

template <class Index>
struct LocateStep {
  Indexing indexing;
  Split split;

  void operator()(const Task& task) const {
    const Nest& nest = indexing.runs;
    nest.walk(split.begin(task.index), split.end(task.index),
              [&](const Offsets& at, std::int64_t rows, std::int64_t count) {
                for (std::int64_t row = 0; row < rows; ++row) {
                  locate(task, at[0] + row * count, at[1] + row * nest.rows().strides[1], count);
                }
              });
  }

  void locate(const Task& task, std::int64_t first, std::int64_t origin, std::int64_t count) const {
    const std::int64_t depth = std::ssize(indexing.axes);
    const std::int64_t stride = indexing.runs.row().strides[1];
    const Index* index = task.input<Index>(0) + first * depth;
    std::int64_t* offsets = task.output<std::int64_t>() + first;
    for (std::int64_t i = 0; i < count; ++i) {
      std::int64_t offset = origin + i * stride;
      for (const IndexedAxis& axis : indexing.axes) {
        const std::int64_t place = indexing.place_of(*index++, axis.extent);
        if (place < 0) refuse(task.input<Index>(0));
        offset += place * axis.stride;
      }
      offsets[i] = offset;
    }
  }

  /// Names the first bad index of all, whichever task has found one.
  [[noreturn]] void refuse(const Index* indices) const {
    for (std::int64_t i = 0;; ++i) {
      const std::int64_t extent = indexing.axes[i % indexing.axes.size()].extent;
      if (indexing.place_of(indices[i], extent) < 0)
        ops::refuse_gather_index(indices[i], i, extent);
    }
  }
};

/// The offsets of constant indices, unless one is bad: that is for a run to report.
Tensor known_offsets(const Step& locate, const Split& split, const Tensor* indices) {
  if (indices == nullptr) return {};
  Tensor offsets({DType::i64, {split.items}});
  void* const input = const_cast<void*>(indices->data());
  void* const output = offsets.mutable_data();
  try {
    for (std::int64_t task = 0; task < split.tasks; ++task) {
      locate.run({task, &input, &output, nullptr});
    }
  } catch (const BadInput&) {
    return {};
  }
  return offsets;
}

/// Returns the offsets.
ir::ValueId lower_locate(const Indexing& indexing, Lowering& lowering) {
  const std::int64_t count = indexing.runs.elements();
  const Site site = lowering.site();
  const Split split = split_work(
      count, cost::gather::index * static_cast<double>(indexing.axes.size()), lowering.threads());
  Step step{.kernel = "locate", .inputs = {site.id(1)}};
  if (site.input(1).dtype == DType::i32) {
    step.run = LocateStep<std::int32_t>{indexing, split};
  } else {
    step.run = LocateStep<std::int64_t>{indexing, split};
  }
  const Tensor known = known_offsets(step, split, site.constant(1));
  const ir::ValueId offsets =
      known ? lowering.add_constant(known) : lowering.add_temporary({DType::i64, {count}});
  step.outputs = {offsets};
  if (!known) lowering.emit(std::move(step), split, {});
  return offsets;
}

/// For the gathers whose indices pick whole slices along the axes `[first, end)` of the input.
/// Returns the offsets, and what is left to do with them.
std::pair<ir::ValueId, GatheredRuns> locate_slices(int batch_axes, int first, int end,
                                                   bool negative_from_end, Lowering& lowering) {
  const Site site = lowering.site();
  const TensorType& x = site.input(0);
  const auto elements = [&](int from, int to) {
    return ops::extents_between(x.shape, from, to).elements();
  };
  const std::vector<std::ptrdiff_t> strides = strides_of(x);
  std::vector<IndexedAxis> axes;
  for (int axis = first; axis < end; ++axis) axes.push_back({x.shape[axis], strides[axis]});

  const std::int64_t slabs = elements(0, first);
  const std::int64_t run_elements = elements(end, x.shape.rank());
  const std::int64_t run_bytes = run_elements * static_cast<std::int64_t>(size_of(x.dtype));
  const std::int64_t runs_per_slab = site.output().shape.elements() / slabs / run_elements;
  const StridedLoop runs{elements(0, batch_axes) * runs_per_slab, {1}};
  const GatheredRuns gathered{slabs, elements(first, end) * run_bytes, elements(batch_axes, first),
                              runs_per_slab, run_bytes};
  return {lower_locate({axes, negative_from_end, Nest(std::vector{runs})}, lowering), gathered};
}

std::pair<ir::ValueId, GatheredRuns> locate_slices(const Gather& op, Lowering& lowering) {
  const int axis = ops::resolve_axis(op.axis, lowering.site().input(0).shape.rank());
  return locate_slices(static_cast<int>(op.batch_axes), axis, axis + 1, op.negative_from_end,
                       lowering);
}

}  // namespace

template <>
bool supports(const Gather&, const Site&) {
  return true;
}

template <>
void lower(const Gather& op, Lowering& lowering) {
  const auto [offsets, gathered] = locate_slices(op, lowering);
  if (lower_table_gather(offsets, gathered, lowering)) return;
  lower_gather({.inputs = {lowering.site().id(0), offsets}}, gathered, lowering);
}

template <>
bool supports(const GatherNd&, const Site&) {
  return true;
}

template <>
void lower(const GatherNd& op, Lowering& lowering) {
  const Shape indices = lowering.site().input(1).shape;
  const auto first = static_cast<int>(op.batch_axes);
  const auto depth = static_cast<int>(indices[indices.rank() - 1]);
  const auto [offsets, gathered] =
      locate_slices(first, first, first + depth, op.negative_from_end, lowering);
  lower_gather({.inputs = {lowering.site().id(0), offsets}}, gathered, lowering);
}

template <>
bool supports(const GatherElements&, const Site&) {
  return true;
}

template <>
void lower(const GatherElements& op, Lowering& lowering) {
  const TensorType x = lowering.site().input(0);
  const Shape shape = lowering.site().output().shape;
  const int picked = ops::resolve_axis(op.axis, shape.rank());
  const std::vector<std::ptrdiff_t> strides = strides_of(x);
  const std::vector<std::ptrdiff_t> numbers = strides_of({DType::u8, shape});
  std::vector<StridedLoop> loops(shape.rank());
  for (int axis = 0; axis < shape.rank(); ++axis) {
    loops[axis] = {shape[axis], {numbers[axis], axis == picked ? 0 : strides[axis]}};
  }
  const ir::ValueId offsets = lower_locate(
      {{{x.shape[picked], strides[picked]}}, op.negative_from_end, Nest(loops)}, lowering);
  lower_gather({.inputs = {lowering.site().id(0), offsets}},
               {1, 0, 1, shape.elements(), static_cast<std::int64_t>(size_of(x.dtype))}, lowering);
}

}  // namespace junco::backends::cpu
