#include "plan/placement.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "core/check.hpp"
#include "graph/control.hpp"
#include "ops/dispatch.hpp"
#include "plan/regroup.hpp"
#include "plan/units.hpp"

namespace junco::plan {
namespace {

bool does_work(const ir::Graph& graph, const ir::Node& node) {
  const auto has_elements = [&](ir::ValueId id) { return graph.type(id).shape.elements() > 0; };
  return !node.is_view && std::ranges::any_of(node.outputs, has_elements);
}

void check_strict(const ir::Graph& graph, const ir::Node& node, std::string_view backend,
                  const Options& options) {
  if (!options.strict || std::ranges::count(options.backends, backend) > 0) return;
  if (node.op.as<Custom>() != nullptr) return;  // the user's own code, on any backend
  fail<Unsupported>("{}: {} cannot run {} on {}, and strict forbids falling back to {}",
                    ir::describe(node), fmt::join(options.backends, ", "), to_string(node.op),
                    to_string(graph.type(node.inputs.front())), backend);
}

}  // namespace

void place_nodes(ir::Graph& graph, ir::SymbolValues symbols, Backends backends,
                 const Options& options) {
  bool uses_device = false;
  for (ir::Node& node : graph.nodes) {
    if (!does_work(graph, node)) continue;
    const Unit alone{.node = 0, .shape_operands = bound_shape_operands(graph, node)};
    const UnitInstance instance(alone, graph, symbols);
    // The reference backend is among them, and takes every node.
    const auto taker = std::ranges::find_if(
        backends, [&](const auto& backend) { return backend->supports(graph, node); });
    check_strict(graph, node, (*taker)->name(), options);
    node.backend = static_cast<int>(taker - backends.begin());
    uses_device |= (*taker)->device() != nullptr;
  }
  if (uses_device) regroup(graph, backends, options);
}

void check_boundary(const ir::Graph& graph, std::span<const ir::Node> nodes,
                    const Options& options) {
  for (const ir::Node& node : nodes) {
    if (ops::depends_on_data(node.op) && !ir::has_subgraphs(node.op)) {
      check_strict(graph, node, "reference", options);
    }
  }
}

}  // namespace junco::plan
