#include "formats/fragment.hpp"

#include <algorithm>
#include <set>

#include "core/check.hpp"

namespace junco::formats {
namespace {

/// Appends the nodes to `to` with `place` applied to each value, and returns `results` likewise.
template <class Place>
Results append_nodes(ir::Graph& to, std::span<const ir::Node> nodes, Results results,
                     const Place& place) {
  const auto renumber = [&](Results& ids) {
    for (ir::ValueId& id : ids) id = id == ir::no_value ? id : place(id);
  };
  for (ir::Node node : nodes) {
    renumber(node.inputs);
    renumber(node.outputs);
    to.nodes.push_back(std::move(node));
  }
  renumber(results);
  return results;
}

ir::ValueId copy_value(ir::Graph& to, const ir::Value& value) {
  return value.constant ? to.add_constant(value.constant) : to.add_value(value.type);
}

/// A branch holds its own lists of axes and the like, which inference reads. Weights stay outside,
/// so that the branches share them.
bool is_small_constant(const ir::Value& value) {
  constexpr std::int64_t most_elements = 64;
  return value.constant && value.constant.elements() <= most_elements;
}

Subgraph as_branch(Fragment fragment, const std::set<ir::ValueId>& captures,
                   const ir::Graph& outer) {
  ir::Graph& graph = fragment.graph;
  for (const ir::ValueId id : captures) {
    const ir::ValueId inner =
        fragment.imports.contains(id) ? fragment.imports[id] : graph.add_value(outer.type(id));
    graph.inputs.push_back({fmt::format("input {}", graph.inputs.size()), inner});
  }
  for (const ir::ValueId id : fragment.results) {
    if (id != ir::no_value)
      graph.outputs.push_back({fmt::format("output {}", graph.outputs.size()), id});
  }
  return ir::Access::subgraph_of(std::move(graph));
}

}  // namespace

void Checkpoint::restore(ir::Graph& graph) const {
  graph.nodes.erase(graph.nodes.begin() + nodes, graph.nodes.end());
  graph.values.erase(graph.values.begin() + values, graph.values.end());
}

Fragment cut(ir::Graph& graph, const Checkpoint& start, const Results& results) {
  Fragment fragment;
  ValueMap own;
  const auto place = [&](ir::ValueId id) {
    const ir::Value& value = graph.values[id];
    const bool is_import = id < start.values && !is_small_constant(value);
    const auto [found, is_new] = (is_import ? fragment.imports : own).try_emplace(id);
    if (is_new) {
      found->second =
          is_import ? fragment.graph.add_value(value.type) : copy_value(fragment.graph, value);
    }
    return found->second;
  };
  fragment.results =
      append_nodes(fragment.graph, std::span(graph.nodes).subspan(start.nodes), results, place);
  start.restore(graph);
  return fragment;
}

Results paste(ir::Graph& graph, const Fragment& fragment, const ValueMap& replacements) {
  Results places(fragment.graph.values.size(), ir::no_value);
  for (const auto& [outer, inner] : fragment.imports)
    places[inner] = replacements.contains(outer) ? replacements.at(outer) : outer;
  return append_nodes(graph, fragment.graph.nodes, fragment.results, [&](ir::ValueId id) {
    if (places[id] == ir::no_value) places[id] = copy_value(graph, fragment.graph.values[id]);
    return places[id];
  });
}

Results add_branches(const Emitter& op, ir::ValueId condition, Fragment yes, Fragment no) {
  const auto is_given = [](ir::ValueId id) { return id != ir::no_value; };
  check<Unsupported>(std::ranges::equal(yes.results, no.results, {}, is_given, is_given),
                     "its branches do not give the same results");
  Results results = yes.results;
  if (std::ranges::none_of(results, is_given)) return results;

  std::set<ir::ValueId> captures;
  for (const Fragment* fragment : {&yes, &no}) {
    for (const auto& [outer, inner] : fragment->imports) captures.insert(outer);
  }
  Results operands = {condition};
  operands.insert(operands.end(), captures.begin(), captures.end());
  const Results given = op.add_all(If{as_branch(std::move(yes), captures, op.graph),
                                      as_branch(std::move(no), captures, op.graph)},
                                   operands);
  auto next = given.begin();
  for (ir::ValueId& id : results) id = is_given(id) ? *next++ : id;
  return results;
}

}  // namespace junco::formats
