#include "runtime/partition.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "core/check.hpp"
#include "graph/control.hpp"
#include "runtime/device_memory.hpp"
#include "runtime/regroup.hpp"

namespace junco::runtime {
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

backends::Backend* place(const ir::Graph& graph, const ir::Node& node, Backends backends,
                         const Options& options) {
  // The reference backend is among them, and takes every node.
  const auto taker = std::ranges::find_if(
      backends, [&](const auto& backend) { return backend->supports(graph, node); });
  check_strict(graph, node, (*taker)->name(), options);
  return taker->get();
}

/// `last` is the node that gives the step's result, and is null if that is a temporary.
Origin origin_of(const backends::Step& step, std::string_view backend, const ir::Node* last) {
  if (last == nullptr || step.is_product()) return {backend};
  const bool selects =
      ops::is_one_of<Slice, StridedSlice, Gather, GatherNd, GatherElements>(last->op);
  return {
      .backend = backend,
      .is_copy = selects || ops::is_one_of<Transpose, Concat, Pad, Broadcast, Reshape>(last->op),
      .is_selective = selects,
      .is_custom = ops::is_one_of<Custom>(last->op)};
}

}  // namespace

Lowered partition_and_lower(ir::Graph& graph, Backends backends, const Options& options) {
  std::vector<Partition> partitions;
  for (const ir::Node& node : graph.nodes) {
    if (!does_work(graph, node)) continue;
    append(partitions, place(graph, node, backends, options), node);
  }
  if (std::ranges::any_of(partitions, &Partition::is_on_device)) {
    partitions = regroup(graph, partitions, backends, options);
  }

  ir::Usage usage(graph);
  const std::vector<int> producers = ir::find_producers(graph);
  Lowered lowered;
  for (const auto& [backend, nodes] : partitions) {
    if (backend->device() != nullptr) lowered.device = backend->device();
    for (backends::Step& step : backend->lower(graph, nodes, usage)) {
      const ir::ValueId result = step.outputs.front();
      const int last = result < std::ssize(producers) ? producers[result] : -1;
      lowered.origins.push_back(
          origin_of(step, backend->name(), last < 0 ? nullptr : &graph.nodes[last]));
      lowered.steps.push_back(std::move(step));
    }
  }
  if (lowered.device != nullptr) add_transfers(graph, lowered);
  return lowered;
}

void check_placement(const ir::Graph& graph, Backends backends, const Options& options) {
  for (const ir::Node& node : graph.nodes) {
    if (does_work(graph, node)) place(graph, node, backends, options);
  }
}

void check_boundary(const ir::Graph& graph, std::span<const ir::Node> nodes,
                    const Options& options) {
  for (const ir::Node& node : nodes) {
    if (!ir::has_subgraphs(node.op)) check_strict(graph, node, "reference", options);
  }
}

}  // namespace junco::runtime
