#include "backends/cpu/ops/scatter_targets.hpp"

#include <bit>
#include <numeric>

#include "backends/cpu/copy/nest.hpp"
#include "backends/cpu/cost_model.hpp"
#include "core/arithmetic.hpp"
#include "core/buffer.hpp"
#include "junco/error.hpp"
#include "kernels/scatter.hpp"
#include "ops/support/indexing.hpp"

namespace junco::backends::cpu {
namespace {

using kernels::Placement;

// A digit's counters then fill no more than the first-level cache.
constexpr int most_digit_bits = 12;

/// Over the updates: the slices that their own places give, and their numbers.
Nest nest_of(const ops::Scatter& scatter) {
  std::vector<StridedLoop> loops = {
      {scatter.count / std::max<std::int64_t>(scatter.places.elements(), 1), {0, 1}}};
  const ops::Strides slices = ops::strides_of(scatter.result);
  const ops::Strides updates = ops::strides_of(scatter.places);
  for (int axis = 0; axis < scatter.places.rank(); ++axis) {
    const std::int64_t stride = axis == scatter.first_axis ? 0 : slices[axis];
    loops.push_back({scatter.places[axis], {stride, updates[axis]}});
  }
  return Nest(loops);
}

std::vector<kernels::IndexedAxis> indexed_axes(const ops::Scatter& scatter) {
  const ops::Strides strides = ops::strides_of(scatter.result);
  std::vector<kernels::IndexedAxis> axes;
  for (int axis = scatter.first_axis; axis < scatter.first_axis + scatter.depth; ++axis) {
    axes.push_back({scatter.result[axis], strides[axis] / scatter.width});
  }
  return axes;
}

struct TargetsStep {
  kernels::Kernel<kernels::LocateArgs> locate;
  ops::Scatter scatter;
  TensorType indices;
  Split split;
  Nest nest = nest_of(scatter);
  std::vector<kernels::IndexedAxis> axes = indexed_axes(scatter);
  std::size_t update_bytes = scatter.depth * size_of(indices.dtype);

  void operator()(const Task& task) const {
    bool is_any_outside = false;
    nest.walk(split.begin(task.index), split.end(task.index),
              [&](const Offsets& at, std::int64_t rows, std::int64_t columns) {
                locate({.indices = task.input(0) + at[1] * update_bytes,
                        .targets = task.output<std::int64_t>() + at[1],
                        .rows = rows,
                        .columns = columns,
                        .origin = at[0],
                        .row_stride = nest.rows().strides[0],
                        .column_stride = nest.row().strides[0],
                        .axes = axes.data(),
                        .depth = scatter.depth,
                        .negative_from_end = scatter.negative_from_end,
                        .wraps = scatter.out_of_range == OutOfRange::wrap,
                        .is_any_outside = &is_any_outside});
              });
    if (is_any_outside && scatter.out_of_range == OutOfRange::refuse) {
      // The reference throws, and names the same index whichever task gets here first.
      ops::targets_of(scatter, Tensor::view(indices, task.input(0)));
    }
  }
};

/// A stable radix sort, from the lowest digit.
struct SortStep {
  explicit SortStep(const ops::Scatter& scatter) : count(scatter.count) {
    const auto bits_of = [](std::uint64_t number) {
      return static_cast<int>(std::bit_width(number));
    };
    // Counters that far outnumber the updates would cost more than another pass.
    const int most_bits = std::clamp(bits_of(count) + 1, 4, most_digit_bits);
    const int key_bits = std::max(bits_of(scatter.slices() - 1), 1);
    passes = static_cast<int>(ceil_div(key_bits, most_bits));
    digit_bits = static_cast<int>(ceil_div(key_bits, passes));
  }

  /// One for each digit, after one for the updates that are skipped.
  std::int64_t buckets() const { return (std::int64_t{1} << digit_bits) + 1; }

  std::size_t scratch_bytes() const {
    return buckets() * sizeof(std::int64_t) + (passes > 1 ? count * sizeof(Placement) : 0);
  }

  template <class Source>
  void sort_by_digit(int pass, const Source& source, std::span<std::int64_t> starts,
                     Placement* sorted) const {
    const auto bucket_of = [shift = pass * digit_bits, mask = buckets() - 2](std::int64_t slice) {
      return slice < 0 ? 0 : (slice >> shift & mask) + 1;
    };
    const std::int64_t total = count;
    std::ranges::fill(starts, 0);
    for (std::int64_t i = 0; i < total; ++i) ++starts[bucket_of(source(i).slice)];
    std::exclusive_scan(starts.begin(), starts.end(), starts.begin(), std::int64_t{0});
    for (std::int64_t i = 0; i < total; ++i) {
      const Placement placement = source(i);
      sorted[starts[bucket_of(placement.slice)]++] = placement;
    }
  }

  void operator()(const Task& task) const {
    const std::span starts(reinterpret_cast<std::int64_t*>(task.scratch), buckets());
    auto* sorted = task.output<Placement>();
    auto* spare = reinterpret_cast<Placement*>(starts.data() + starts.size());
    if (passes % 2 == 0) std::swap(sorted, spare);  // so that the last pass writes the output

    const auto* targets = task.input<std::int64_t>(0);
    sort_by_digit(
        0,
        [=](std::int64_t i) {
          return Placement{targets[i], i};
        },
        starts, sorted);
    for (int pass = 1; pass < passes; ++pass) {
      std::swap(sorted, spare);
      sort_by_digit(
          pass, [=](std::int64_t i) { return spare[i]; }, starts, sorted);
    }
  }

  std::int64_t count;
  int passes;
  int digit_bits;
};

}  // namespace

std::optional<Ints> known_targets(ops::Scatter& scatter, const Site& site) {
  if (site.constant(1) == nullptr || scatter.count == 0) return {};
  Ints targets;
  try {
    targets = ops::targets_of(scatter, *site.constant(1));
  } catch (const BadInput&) {
    return {};
  }
  std::int64_t block = std::gcd(scatter.count, scatter.slices());
  for (std::int64_t i = 0; i < scatter.count && block > 1; ++i) {
    const bool runs_on = i > 0 && targets[i] == targets[i - 1] + 1;
    if (!runs_on) block = std::gcd(block, std::gcd(i, targets[i]));
  }
  scatter.count /= block;
  scatter.width *= block;
  for (std::int64_t i = 0; i < scatter.count; ++i) targets[i] = targets[i * block] / block;
  targets.resize(scatter.count);
  return targets;
}

ir::ValueId add_known_list(const Ints& targets, bool is_sorted, Lowering& lowering) {
  const std::int64_t count = std::ssize(targets);
  const Tensor list({DType::i64, {count, is_sorted ? 2 : 1}});
  if (is_sorted) {
    const std::span placements(static_cast<Placement*>(list.mutable_data()), count);
    for (std::int64_t i = 0; i < count; ++i) placements[i] = {targets[i], i};
    std::ranges::stable_sort(placements, {}, &Placement::slice);
  } else {
    std::ranges::copy(targets, list.mutable_values<std::int64_t>().begin());
  }
  return lowering.add_constant(list);
}

ir::ValueId lower_targets(const ops::Scatter& scatter, Lowering& lowering) {
  const ir::ValueId targets = lowering.add_temporary({DType::i64, {scatter.count}});
  const Site site = lowering.site();
  const auto locate = lowering.find<kernels::LocateArgs>("slices", site.input(1).dtype);
  const Split split = split_work(scatter.count, cost::scatter::index * scatter.depth,
                                 lowering.threads(), buffer_alignment);
  lowering.emit({.inputs = {site.id(1)},
                 .outputs = {targets},
                 .run = TargetsStep{locate, scatter, site.input(1), split}},
                split, {locate.entry});
  return targets;
}

ir::ValueId lower_sorting(const ops::Scatter& scatter, ir::ValueId targets, Lowering& lowering) {
  const ir::ValueId placements = lowering.add_temporary({DType::i64, {scatter.count, 2}});
  const SortStep sort(scatter);
  lowering.emit({.kernel = "sort",
                 .inputs = {targets},
                 .outputs = {placements},
                 .run = sort,
                 .scratch_bytes = sort.scratch_bytes()},
                {.tasks = 1}, {});
  return placements;
}

}  // namespace junco::backends::cpu
