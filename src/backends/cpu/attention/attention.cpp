#include "backends/cpu/attention/attention.hpp"

#include "graph/view.hpp"

namespace junco::backends::cpu {
namespace {

attention::Matrices matrices_of(ir::ValueId id, const Lowering& lowering) {
  const std::vector<ir::Walk>& axes = lowering.site().graph.values[id].view->axes;
  std::vector<StridedLoop> heads;
  heads.reserve(axes[0].size());
  for (const auto& [extent, stride] : axes[0]) {
    heads.push_back({lowering.number(extent), {lowering.number(stride)}});
  }
  const auto stride_along = [&](int axis) {
    return axes[axis].empty() ? 1 : lowering.number(axes[axis][0].stride);
  };
  return {Nest(heads), stride_along(1), stride_along(2)};
}

}  // namespace

template <>
void lower(const ir::Attention& op, Lowering& lowering) {
  const Site site = lowering.site();
  const Shape& result = site.output().shape;
  kernels::AttentionArgs args{};
  args.rows = result[1];
  args.depth = site.input(1).shape[1];
  args.keys = site.input(1).shape[2];
  args.width = result[2];
  args.key_scale = op.key_scale;
  args.value_scale = op.value_scale;
  args.beta = op.beta;
  args.zeroes_nan_weights = op.zeroes_nan_weights;
  std::vector<attention::Matrices> masks;
  for (const auto& [kind, fill] : op.masks) {
    masks.push_back(matrices_of(site.id(3 + args.mask_count), lowering));
    args.masks[args.mask_count++] = {kind, fill, nullptr, 0};
  }
  attention::lower({result[0], args, matrices_of(site.id(0), lowering),
                    matrices_of(site.id(1), lowering), matrices_of(site.id(2), lowering),
                    matrices_of(lowering.output(), lowering), std::move(masks)},
                   lowering);
}

}  // namespace junco::backends::cpu
