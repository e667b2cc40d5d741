#include "kernels/arg_extreme.hpp"

#include "backends/cpu/cost_model.hpp"
#include "backends/cpu/lowering.hpp"
#include "core/arithmetic.hpp"
#include "core/dtype.hpp"
#include "ops/arg_extreme.hpp"
#include "ops/support/arguments.hpp"
#include "ops/support/shapes.hpp"

namespace junco::backends::cpu {
namespace {

using Args = kernels::ArgExtremeArgs;

static_assert(cost::arg_extreme::fewest_strip_bytes / sizeof(double) >= Args::fewest_columns);

/// The whole search, without its addresses.
template <class Arg>
Args search_of(const Arg& op, const Site& site) {
  const Shape& shape = site.input(0).shape;
  const int axis =
      ops::resolve_axis(ops::searched_axis(op.axis, site.operands()).value(), shape.rank());
  Args search{};
  search.blocks = ops::extents_between(shape, 0, axis).elements();
  search.length = shape[axis];
  search.stride = ops::extents_between(shape, axis + 1, shape.rank()).elements();
  search.columns = search.stride;
  search.dtype = site.input(0).dtype;
  search.index_bytes = static_cast<int>(size_of(op.index_type));
  search.least = std::is_same_v<Arg, ArgMin>;
  search.last = op.last;
  return search;
}

std::int64_t element_bytes(const Args& search) { return std::int64_t(size_of(search.dtype)); }

DType table_dtype(DType dtype) {
  if (is_float(dtype)) return dtype == DType::bf16 ? DType::f16 : dtype;
  const std::size_t size = size_of(dtype);
  return size == 1 ? DType::u8 : size == 2 ? DType::u16 : size == 4 ? DType::u32 : DType::u64;
}

std::string_view variant_for(const Args& search) {
  if (search.stride > 1) return "columns";
  const std::int64_t size = element_bytes(search);
  const std::int64_t longest =
      size == 1 ? Args::most_short_row_int8s : Args::most_short_row_bytes / size;
  return search.length <= longest ? "short_rows" : "long_rows";
}

/// A task takes some blocks, a strip of their columns, and a part of the axis. Each kind of cut is
/// made only where those before it give too few tasks.
struct Cuts {
  Split blocks;
  std::int64_t strips;
  Split parts;

  std::int64_t tasks() const { return blocks.tasks * strips * parts.tasks; }
};

Cuts cut(const Args& search, int threads, std::int64_t granule) {
  const double cycles_per_column =
      cost::arg_extreme::result +
      cost::arg_extreme::byte * double(search.length * element_bytes(search));
  const std::int64_t wanted =
      tasks_worth(cycles_per_column * double(search.blocks * search.stride), threads);
  const Split blocks = split_into(search.blocks, wanted, granule);
  if (search.blocks >= wanted) return {blocks, 1, split_into(search.length, 1)};

  const std::int64_t strips = std::clamp<std::int64_t>(
      search.stride * element_bytes(search) / cost::arg_extreme::fewest_strip_bytes, 1,
      ceil_div(wanted, blocks.tasks));
  // Parts cost a second step, so they are only for threads that would otherwise be idle.
  const std::int64_t tasks = blocks.tasks * strips;
  const std::int64_t parts =
      tasks % threads == 0
          ? 1
          : std::clamp<std::int64_t>(search.length / cost::arg_extreme::shortest_part, 1,
                                     ceil_div(wanted, tasks));
  return {blocks, strips, split_into(search.length, parts)};
}

/// The task's share of a search. Each part of the axis has an output of its own.
Args share_of(const Args& search, std::int64_t size, const Cuts& cuts, const Task& task) {
  Args share = search;
  share.input = task.input(0);
  share.output = task.output();
  if (cuts.tasks() == 1) return share;

  const std::int64_t strip = task.index % cuts.strips;
  const std::int64_t part = task.index / cuts.strips % cuts.parts.tasks;
  const std::int64_t group = task.index / cuts.strips / cuts.parts.tasks;
  const std::int64_t block = cuts.blocks.begin(group);
  const std::int64_t row = cuts.parts.begin(part);
  const std::int64_t column = search.stride * strip / cuts.strips;
  share.input += ((block * search.length + row) * search.stride + column) * size;
  share.output += ((part * search.blocks + block) * search.stride + column) * search.index_bytes;
  share.blocks = cuts.blocks.end(group) - block;
  share.length = cuts.parts.end(part) - row;
  share.columns = search.stride * (strip + 1) / cuts.strips - column;
  return share;
}

void emit_merge(Args search, const Split& parts, ir::ValueId candidates, Lowering& lowering) {
  search.parts = parts.tasks;
  search.part_length = parts.items_per_task;
  const auto kernel = lowering.find<Args>("merge", table_dtype(search.dtype));
  const auto run = [=](const Task& task) {
    Args args = search;
    args.input = task.input(0);
    args.candidates = task.input<std::int64_t>(1);
    args.output = task.output();
    kernel(args);
  };
  lowering.emit({.inputs = {lowering.site().id(0), candidates}, .run = run}, split_into(1, 1),
                {kernel.entry});
}

void lower_search(const Args& whole, Lowering& lowering) {
  const auto kernel = lowering.find<Args>(variant_for(whole), table_dtype(whole.dtype));
  const Cuts cuts = cut(whole, lowering.threads(), kernel.entry->tile_rows);
  const bool has_parts = cuts.parts.tasks > 1;
  Args search = whole;
  ir::ValueId output = lowering.output();
  if (has_parts) {
    output = lowering.add_temporary({DType::i64, {cuts.parts.tasks, whole.blocks, whole.stride}});
    search.index_bytes = sizeof(std::int64_t);
  }
  const auto run = [=, size = element_bytes(whole)](const Task& task) {
    kernel(share_of(search, size, cuts, task));
  };
  lowering.emit({.inputs = {lowering.site().id(0)}, .outputs = {output}, .run = run},
                split_into(cuts.tasks(), cuts.tasks()), {kernel.entry});
  if (has_parts) emit_merge(whole, cuts.parts, output, lowering);
}

}  // namespace

template <>
bool supports(const ArgMax& op, const Site& site) {
  return ops::searched_axis(op.axis, site.operands()).has_value();
}

template <>
bool supports(const ArgMin& op, const Site& site) {
  return ops::searched_axis(op.axis, site.operands()).has_value();
}

template <>
void lower(const ArgMax& op, Lowering& lowering) {
  lower_search(search_of(op, lowering.site()), lowering);
}

template <>
void lower(const ArgMin& op, Lowering& lowering) {
  lower_search(search_of(op, lowering.site()), lowering);
}

}  // namespace junco::backends::cpu
