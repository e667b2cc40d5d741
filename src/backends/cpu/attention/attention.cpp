#include "backends/cpu/attention/attention.hpp"

#include <limits>
#include <numeric>

#include "backends/cpu/copy/strided_copy.hpp"
#include "graph/view.hpp"
#include "ops/attend.hpp"

namespace junco::backends::cpu {
namespace attention {
namespace {

/// Of a view of [heads, rows, columns], in bytes.
std::int64_t stride_along(int axis, ir::ValueId id, const Lowering& lowering) {
  const ir::Value& value = lowering.site().graph.values[id];
  const ir::Walk& walk = value.view->axes[axis];
  return (walk.empty() ? 1 : lowering.number(walk[0].stride)) *
         static_cast<std::int64_t>(size_of(value.type.dtype));
}

Matrices matrices_in_view(ir::ValueId id, const Lowering& lowering) {
  const ir::Value& value = lowering.site().graph.values[id];
  const auto size = static_cast<std::int64_t>(size_of(value.type.dtype));
  std::vector<StridedLoop> heads;
  heads.reserve(value.view->axes[0].size());
  for (const auto& [extent, stride] : value.view->axes[0]) {
    heads.push_back({lowering.number(extent), {lowering.number(stride) * size}});
  }
  return {Nest(heads), stride_along(1, id, lowering)};
}

/// The keys, or the values, are counted by this axis of the view.
kernels::KeyRows key_rows_in_view(int axis, ir::ValueId id, const Lowering& lowering) {
  const std::int64_t length = lowering.site().graph.type(id).shape[3 - axis];
  const std::int64_t element_stride = stride_along(3 - axis, id, lowering) / 4;
  return {nullptr, DType::f32, stride_along(axis, id, lowering), element_stride,
          element_stride == 1 ? 4 * length : 0};
}

/// How many neighbouring heads have one matrix.
std::int64_t heads_sharing(const Matrices& all) {
  return all.heads.row().strides[0] == 0 ? all.heads.row().extent : 1;
}

/// For an operand of [B, heads, rows, columns], whose first three axes may broadcast. Each of its
/// heads serves `group` of the query's.
Matrices matrices_in_operand(std::size_t operand, std::int64_t group, const Lowering& lowering) {
  const Site site = lowering.site();
  const Shape& query = site.input(0).shape;
  std::vector<std::ptrdiff_t> strides = strides_in_memory(site.id(operand), lowering);
  for (int axis = 0; axis < 3; ++axis) {
    if (site.input(operand).shape[axis] == 1) strides[axis] = 0;
  }
  return {Nest({{query[0], {strides[0]}}, {query[1] / group, {strides[1]}}, {group, {0}}}),
          strides[2]};
}

kernels::KeyRows key_rows_of(const TensorType& type, const Matrices& all) {
  return {nullptr, type.dtype, all.row_stride, 1,
          type.shape[3] * static_cast<std::int64_t>(size_of(type.dtype))};
}

/// The operands that follow the masks.
enum Extra : std::size_t { lengths, starts, sinks };

ops::PerSequence list_of(const Attention& attention, const Task& task, Extra extra) {
  const Positions& positions = *attention.positions;
  return {task.input<std::int64_t>(3 + attention.masks.size() + extra),
          extra == lengths ? positions.shares_length : positions.shares_start};
}

}  // namespace

void Attention::check_lengths(const Task& task) const {
  if (!positions) return;
  ops::check_lengths(list_of(*this, task, lengths), positions->batch, positions->bias_columns,
                     keys);
}

void Attention::describe_rows(const Task& task, std::int64_t group_index, std::int64_t first,
                              std::int64_t count, kernels::QueryRow* to) const {
  for (std::int64_t i = 0; i < std::min(group, count); ++i) {
    const std::int64_t head = group_index * group + (first + i) % group;
    const std::byte* const queries = task.input(0) + query.offset_of(head);
    std::byte* const outputs = task.output() + output.offset_of(head);
    const std::byte* mask_rows[kernels::ScoreMask::most] = {};
    for (std::size_t m = 0; m < masks.size(); ++m) {
      mask_rows[m] = task.input(3 + m) + masks[m].offset_of(head);
    }
    std::int64_t length = keys;
    std::int64_t start = 0;
    float sink = -std::numeric_limits<float>::infinity();
    if (positions) {
      const std::int64_t own_heads = heads / positions->batch;
      length = list_of(*this, task, lengths).at(head / own_heads, keys);
      start = list_of(*this, task, starts).at(head / own_heads, length - rows);
      if (const auto* all = task.input<float>(3 + masks.size() + sinks))
        sink = all[head % own_heads];
    }
    for (std::int64_t at = i, row = (first + i) / group; at < count; at += group, ++row) {
      const auto [begin, end] =
          positions ? ops::visible_keys(positions->op, length, start, row) : ops::KeyRange{0, keys};
      to[at] = {reinterpret_cast<const float*>(queries + row * query.row_stride),
                reinterpret_cast<float*>(outputs + row * output.row_stride),
                {},
                begin,
                end,
                sink,
                0,
                0};
      for (std::size_t m = 0; m < masks.size(); ++m)
        to[at].masks[m] = mask_rows[m] + row * masks[m].row_stride;
    }
  }
}

}  // namespace attention

template <>
void lower(const ir::Attention& op, Lowering& lowering) {
  const Site site = lowering.site();
  const Shape& result = site.output().shape;
  const auto matrices = [&](ir::ValueId id) { return attention::matrices_in_view(id, lowering); };
  attention::Attention all{site.node.inputs,
                           result[0],
                           1,
                           result[1],
                           site.input(1).shape[2],
                           {},
                           matrices(site.id(0)),
                           matrices(site.id(1)),
                           matrices(site.id(2)),
                           matrices(lowering.output())};
  all.group = std::gcd(attention::heads_sharing(all.key), attention::heads_sharing(all.value));
  kernels::AttentionArgs& args = all.args;
  args.depth = site.input(1).shape[1];
  args.width = result[2];
  args.keys = attention::key_rows_in_view(2, site.id(1), lowering);
  args.values = attention::key_rows_in_view(1, site.id(2), lowering);
  args.key_scale = op.key_scale;
  args.value_scale = op.value_scale;
  args.beta = op.beta;
  args.zeroes_nan_weights = op.zeroes_nan_weights;
  for (const kernels::ScoreMask& mask : op.masks) {
    all.masks.push_back(matrices(site.id(3 + args.mask_count)));
    args.masks[args.mask_count++] = mask;
  }
  attention::lower(std::move(all), lowering);
}

template <>
bool supports(const Attend&, const Site&) {
  return true;
}

template <>
void lower(const Attend& op, Lowering& lowering) {
  namespace operand = ops::attend_operand;
  const Site site = lowering.site();
  const Shape& query = site.input(operand::query).shape;
  const Shape& keys = site.input(operand::keys).shape;
  const std::int64_t group = query[1] / keys[1];
  const std::vector<std::ptrdiff_t> result = strides_of(site.output());
  attention::Attention all{{site.id(0), site.id(1), site.id(2)},
                           query[0] * query[1],
                           group,
                           query[2],
                           keys[2],
                           {},
                           attention::matrices_in_operand(operand::query, 1, lowering),
                           attention::matrices_in_operand(operand::keys, group, lowering),
                           attention::matrices_in_operand(operand::values, group, lowering),
                           {Nest({{query[0], {result[0]}}, {query[1], {result[2]}}}), result[1]}};
  kernels::AttentionArgs& args = all.args;
  args.depth = query[3];
  args.width = site.output().shape[3];
  args.keys = attention::key_rows_of(site.input(operand::keys), all.key);
  args.values = attention::key_rows_of(site.input(operand::values), all.value);
  args.key_scale = ops::scale_of(op, args.depth);
  args.value_scale = args.beta = 1;
  args.soft_cap = op.soft_cap;
  args.zeroes_blind_rows = true;

  const auto has = [&](std::size_t index) { return site.id(index) != ir::no_value; };
  const auto is_shared = [&](std::size_t index) {
    return !has(index) || site.input(index).shape[0] == 1;
  };
  all.positions = {op, query[0], has(operand::bias) ? site.input(operand::bias).shape[3] : keys[2],
                   is_shared(operand::lengths), is_shared(operand::starts)};
  if (has(operand::bias)) {
    all.inputs.push_back(site.id(operand::bias));
    all.masks.push_back(attention::matrices_in_operand(operand::bias, 1, lowering));
    args.masks[args.mask_count++] = {kernels::ScoreMask::add, 0};
  }
  all.inputs.insert(all.inputs.end(),
                    {site.id(operand::lengths), site.id(operand::starts), site.id(operand::sinks)});
  attention::lower(std::move(all), lowering);
}

}  // namespace junco::backends::cpu
