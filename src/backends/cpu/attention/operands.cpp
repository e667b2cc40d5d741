#include "backends/cpu/attention/operands.hpp"

#include <functional>
#include <utility>

#include "ops/shapes.hpp"

namespace junco::backends::cpu::attention {
namespace {

constexpr std::size_t most_moves = 10;

using Fit = std::function<std::optional<Matrices>(View)>;

std::optional<Matrices> as_matrices(const View& view, const Shape& grid) {
  const std::optional<std::vector<Walk>> axes = cut(view.walk, grid);
  if (!axes || (*axes)[1].size() > 1 || (*axes)[2].size() > 1) return {};
  const auto stride = [&](int axis) { return (*axes)[axis].empty() ? 1 : (*axes)[axis][0].stride; };
  return Matrices{view.source, view.first, (*axes)[0], stride(1), stride(2)};
}

/// From the earliest value that `id` is a view of, and that `fit` accepts.
std::optional<Factor> trace(const Links& links, ir::ValueId id, bool may_scale, const Fit& fit) {
  const ir::Graph& graph = links.graph();
  struct Hop {
    const ir::Node* node;
    std::optional<Scaled> scaled;
  };
  std::vector<Hop> hops;
  std::vector<ir::ValueId> values = {id};
  while (const ir::Node* node = links.producer(values.back())) {
    const std::optional<Scaled> scaled = may_scale ? as_scaling(graph, *node) : std::nullopt;
    if (hops.size() == most_moves || (!scaled && !only_moves(graph, *node))) break;
    hops.push_back({node, scaled});
    values.push_back(scaled ? scaled->operand : node->inputs[0]);
  }
  for (std::size_t start = values.size(); start-- > 0;) {
    std::optional<View> view = whole(graph, values[start]);
    double scale = 1;
    for (std::size_t i = start; view && i-- > 0;) {
      if (const std::optional<Scaled>& scaled = hops[i].scaled) {
        scale *= scaled->factor;
      } else {
        view = moved(std::move(*view), graph, *hops[i].node);
      }
    }
    if (!view) continue;
    if (std::optional<Matrices> matrices = fit(*view)) return Factor{std::move(*matrices), scale};
  }
  return {};
}

}  // namespace

std::optional<Factor> find_factor(const Links& links, const ir::Node& product, std::size_t side,
                                  const Shape& grid) {
  const Shape& own = links.graph().type(product.inputs[side]).shape;
  const Shape& result = links.graph().type(product.outputs[0]).shape;
  const Shape own_batch = ops::extents_between(own, 0, own.rank() - 2);
  const Shape batch = ops::extents_between(result, 0, result.rank() - 2);
  const MatMul& op = *product.op.as<MatMul>();
  const bool is_transposed = side == 0 ? op.transpose_a : op.transpose_b;
  const Shape stack = {own_batch.elements(), own[own.rank() - 2], own[own.rank() - 1]};
  return trace(links, product.inputs[side], true, [&](View view) -> std::optional<Matrices> {
    const std::optional<std::vector<Walk>> axes = cut(view.walk, stack);
    std::optional<Walk> walk = axes ? broadcast((*axes)[0], own_batch, batch) : std::nullopt;
    if (!axes || !walk) return {};
    if (side == 1) walk->push_back({grid[0] / batch.elements(), 0});
    for (const int axis : {is_transposed ? 2 : 1, is_transposed ? 1 : 2}) {
      walk->insert(walk->end(), (*axes)[axis].begin(), (*axes)[axis].end());
    }
    view.walk = std::move(*walk);
    const std::optional<Matrices> matrices = as_matrices(view, grid);
    return side == 1 || (matrices && matrices->column_stride == 1) ? matrices : std::nullopt;
  });
}

std::optional<Matrices> find_mask(const Links& links, ir::ValueId mask, const Shape& shape,
                                  const Shape& grid) {
  const auto found = trace(links, mask, false, [&](const View& view) -> std::optional<Matrices> {
    const std::optional<Walk> walk = broadcast(view.walk, links.graph().type(mask).shape, shape);
    const auto matrices = walk ? as_matrices({view.source, view.first, *walk}, grid) : std::nullopt;
    return matrices && matrices->column_stride == 1 ? matrices : std::nullopt;
  });
  return found ? std::optional(found->matrices) : std::nullopt;
}

Matrices find_output(const Links& links, const ir::Node& product, const Shape& grid) {
  const ir::Graph& graph = links.graph();
  ir::ValueId id = product.outputs[0];
  Matrices output{id, 0, {{grid[0], grid[1] * grid[2]}}, grid[2], 1};
  std::optional<View> view = whole(graph, id);
  for (std::size_t moves = 0; moves < most_moves; ++moves) {
    const ir::Node* node = links.only_user(id);
    if (node == nullptr || !(only_reshapes(graph, *node) || node->op.as<Transpose>())) break;
    view = moved(std::move(*view), graph, *node);
    if (!view) break;
    id = node->outputs[0];
    if (node->is_view) continue;  // which has no bytes of its own
    const std::optional<Matrices> matrices = as_matrices({id, 0, inverse(view->walk)}, grid);
    if (matrices && matrices->column_stride == 1) output = *matrices;
  }
  return output;
}

}  // namespace junco::backends::cpu::attention
