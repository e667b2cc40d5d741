#include "passes/fuse/attention_operands.hpp"

#include <functional>
#include <utility>

#include "passes/fuse/moves.hpp"
#include "passes/fuse/scalings.hpp"

namespace junco::passes {
namespace {

constexpr std::size_t most_moves = 10;

using Fit = std::function<std::optional<ir::View>(Elements)>;

std::optional<ir::View> as_matrices(const Elements& elements, const ir::Dims& grid) {
  std::optional<ir::View> view = as_view(elements, grid);
  if (!view || view->axes[1].size() > 1 || view->axes[2].size() > 1) return {};
  return view;
}

std::optional<ir::View> with_dense_rows(std::optional<ir::View> matrices) {
  return matrices && ir::is_dense(matrices->axes[2]) ? std::move(matrices) : std::nullopt;
}

std::optional<Elements> moved_through(const Fuser& fuser, const Elements& operand,
                                      const ir::Node& node) {
  return is_plain_reshape(fuser.graph, node) ? operand
                                             : moved(operand, fuser.graph, node, fuser.symbols);
}

/// From the earliest value that `id` is a view of, and that `fit` accepts.
std::optional<Factor> trace_back(const Fuser& fuser, ir::ValueId id, bool may_scale,
                                 const Fit& fit) {
  const ir::Graph& graph = fuser.graph;
  struct Hop {
    const ir::Node* node;
    std::optional<Scaled> scaled;
  };
  std::vector<Hop> hops;
  std::vector<ir::ValueId> values = {id};
  while (const ir::Node* node = fuser.editor.producer(values.back())) {
    const std::optional<Scaled> scaled = may_scale ? as_scaling(graph, *node) : std::nullopt;
    const bool moves = is_plain_reshape(graph, *node) || only_moves(graph, *node);
    if (hops.size() == most_moves || (!scaled && !moves)) break;
    hops.push_back({node, scaled});
    values.push_back(scaled ? scaled->operand : node->inputs[0]);
  }
  for (std::size_t start = values.size(); start-- > 0;) {
    std::optional<Elements> elements = elements_of(graph, values[start]);
    double scale = 1;
    for (std::size_t i = start; elements && i-- > 0;) {
      if (const std::optional<Scaled>& scaled = hops[i].scaled) {
        scale *= scaled->factor;
      } else {
        elements = moved_through(fuser, *elements, *hops[i].node);
      }
    }
    if (!elements) continue;
    if (std::optional<ir::View> matrices = fit(*elements))
      return Factor{std::move(*matrices), scale};
  }
  return {};
}

}  // namespace

bool is_plain_reshape(const ir::Graph& graph, const ir::Node& node) {
  return is_whole_view(graph, node) &&
         graph.type(node.inputs[0]).encoding() == graph.type(node.outputs[0]).encoding();
}

std::optional<Factor> find_factor(const Fuser& fuser, const ir::Node& product, std::size_t side,
                                  const ir::Dims& grid) {
  const ir::Dims own = ir::dims_of(fuser.graph, product.inputs[side]);
  const ir::Dims result = ir::dims_of(fuser.graph, product.outputs[0]);
  const ir::Dims own_batch(own.begin(), own.end() - 2);
  const ir::Dims batch(result.begin(), result.end() - 2);
  const std::optional<ir::Dim> sharing = divide_exactly(grid[0], ir::product_of(batch));
  if (!sharing) return {};
  const MatMul& op = *product.op.as<MatMul>();
  const bool is_transposed = side == 0 ? op.transpose_a : op.transpose_b;
  const auto fit = [&](Elements elements) -> std::optional<ir::View> {
    const std::optional<std::vector<ir::Walk>> axes = ir::cut(elements.walk, own);
    if (!axes) return {};
    std::vector<ir::Walk> wide = ir::broadcast(*axes, own_batch, batch);
    if (side == 1) wide.push_back({{*sharing, 0}});
    wide.push_back(axes->end()[is_transposed ? -1 : -2]);
    wide.push_back(axes->end()[is_transposed ? -2 : -1]);
    elements.walk = ir::joined(wide);
    std::optional<ir::View> matrices = as_matrices(elements, grid);
    return side == 1 ? matrices : with_dense_rows(matrices);
  };
  return trace_back(fuser, product.inputs[side], true, fit);
}

std::optional<ir::View> find_mask(const Fuser& fuser, ir::ValueId mask, const ir::Dims& dims,
                                  const ir::Dims& grid) {
  const ir::Dims own = ir::dims_of(fuser.graph, mask);
  const auto fit = [&](Elements elements) -> std::optional<ir::View> {
    const std::optional<std::vector<ir::Walk>> axes = ir::cut(elements.walk, own);
    if (!axes) return {};
    elements.walk = ir::joined(ir::broadcast(*axes, own, dims));
    return with_dense_rows(as_matrices(elements, grid));
  };
  const std::optional<Factor> found = trace_back(fuser, mask, false, fit);
  return found ? std::optional(found->matrices) : std::nullopt;
}

ir::View find_output(const Fuser& fuser, const ir::Node& product, const ir::Dims& grid) {
  const ir::Graph& graph = fuser.graph;
  ir::ValueId id = product.outputs[0];
  ir::View output{id, 0, ir::dense_axes(grid)};
  std::optional<Elements> elements = elements_of(graph, id);
  for (std::size_t moves = 0; moves < most_moves; ++moves) {
    const ir::Node* node = fuser.editor.only_user(id);
    if (node == nullptr || !(is_plain_reshape(graph, *node) || node->op.as<Transpose>())) break;
    elements = moved_through(fuser, *elements, *node);
    if (!elements) break;
    id = node->outputs[0];
    if (node->is_view) continue;  // which has no bytes of its own
    const std::optional<ir::Walk> walk = ir::inverse(elements->walk);
    const auto matrices = walk ? with_dense_rows(as_matrices({id, 0, *walk}, grid)) : std::nullopt;
    if (matrices) output = *matrices;
  }
  return output;
}

}  // namespace junco::passes
