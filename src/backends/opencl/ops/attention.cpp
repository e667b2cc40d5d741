#include "backends/opencl/ops/attention.hpp"

#include <algorithm>

#include "backends/opencl/ops/primitives.hpp"
#include "graph/view.hpp"

namespace junco::backends::opencl {
namespace {

static_assert(params::most_masks == kernels::ScoreMask::most);

/// Of the result, the query, the key, the value and the masks.
using OperandViews = std::vector<const ir::View*>;

params::Matrices matrices_of(const Operand& operand, const ir::View& view) {
  const auto stride_along = [&](int axis) {
    return view.axes[axis].empty() ? 0 : to_int(view.axes[axis][0].stride.value());
  };
  return {type_of(operand), stride_along(1), stride_along(2)};
}

/// For each head, where it starts in each view. A table serves walks with any number of legs.
std::vector<std::int32_t> head_starts(const OperandViews& views, std::int64_t heads) {
  std::vector<std::int32_t> starts;
  for (std::int64_t head = 0; head < heads; ++head) {
    for (const ir::View* view : views) {
      std::int64_t start = 0;
      std::int64_t rest = head;
      for (auto leg = view->axes[0].rbegin(); leg != view->axes[0].rend(); ++leg) {
        start += rest % leg->extent.value() * leg->stride.value();
        rest /= leg->extent.value();
      }
      starts.push_back(to_int(start));
    }
  }
  return starts;
}

/// A processor's item works alone, on enough sums at once to hide their latency.
std::vector<Candidate> attention_candidates(const Traits& traits, int block_rows) {
  const auto with = [&](int team, int run) {
    return Candidate{
        {"attention", "attend", {{"VECTOR", block_rows}, {"TEAM", team}, {"RUN", run}}},
        {static_cast<std::size_t>(team), 1, 1}};
  };
  if (traits.is_processor) return {with(1, 8)};
  return {with(64, 1), with(16, 1), with(1, 1)};
}

}  // namespace

bool has_narrow_heads(const Site& site) {
  return std::max(site.input(0).shape[2], site.output().shape[2]) <= params::widest_head;
}

template <>
void lower(const ir::Attention& op, Lowering& lowering) {
  const Site site = lowering.site();
  std::vector<Operand> tensors = {lowering.output()};
  OperandViews views = {ir::strided_view(site.graph, site.node.outputs[0])};
  for (const ir::ValueId id : site.node.inputs) {
    tensors.push_back(lowering.operand(id));
    views.push_back(ir::strided_view(site.graph, id));
  }
  const auto matrices = [&](std::size_t i) { return matrices_of(tensors[i], *views[i]); };
  const std::int64_t heads = site.output().shape[0];
  params::Attention parameters{.rows = to_int(site.output().shape[1]),
                               .depth = to_int(site.input(1).shape[1]),
                               .keys = to_int(site.input(1).shape[2]),
                               .width = to_int(site.output().shape[2]),
                               .result = matrices(0),
                               .query = matrices(1),
                               .key = matrices(2),
                               .value = matrices(3),
                               .key_scale = op.key_scale,
                               .value_scale = op.value_scale,
                               .beta = op.beta,
                               .zeroes_nan_weights = op.zeroes_nan_weights,
                               .mask_count = to_int(op.masks.size()),
                               .masks = {}};
  for (std::size_t i = 0; i < op.masks.size(); ++i) {
    const auto [kind, fill] = op.masks[i];
    parameters.masks[i] = {matrices(4 + i), kind == kernels::ScoreMask::add,
                           kind == kernels::ScoreMask::fill_where_true, fill};
  }
  tensors.resize(4 + params::most_masks);
  tensors.push_back(lowering.upload(head_starts(views, heads)));

  // One item along the first axis is rounded up to a team.
  const int block_rows = std::max(8, lowering.traits().vector);
  const auto blocks = static_cast<std::size_t>(heads * ceil_div(parameters.rows, block_rows));
  lowering.add(lowering.prepare(attention_candidates(lowering.traits(), block_rows), tensors,
                                bytes_of(parameters), {1, blocks, 1}),
               "attend");
  lowering.set_effort({.products = heads * parameters.rows * parameters.keys *
                                   (parameters.depth + parameters.width)});
}

}  // namespace junco::backends::opencl
