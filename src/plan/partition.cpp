#include "plan/partition.hpp"

#include <algorithm>
#include <numeric>
#include <queue>
#include <set>

#include "backends/plugin/backend.hpp"
#include "core/budget.hpp"
#include "passes/fuse/fusion.hpp"

namespace junco::plan {
namespace {

/// For each node, the nodes whose results it reads.
using Sources = std::vector<std::set<int>>;

Sources find_sources(const ir::Graph& graph) {
  const std::vector<int> producers = ir::find_producers(graph);
  Sources sources(graph.nodes.size());
  for (std::size_t i = 0; i < sources.size(); ++i) {
    for (const ir::ValueId id : graph.nodes[i].inputs) {
      if (id != ir::no_value && producers[id] >= 0) sources[i].insert(producers[id]);
    }
  }
  return sources;
}

/// A view, such as a Reshape, is free where it is, but would cut a subgraph in two. So the plug-in
/// at `position` is offered each one that lies between its nodes.
void offer_views(ir::Graph& graph, const Sources& sources, Backends backends, int position) {
  std::vector<bool> follows(
      sources.size());  // whether it is the plug-in's, or a view that could be
  for (std::size_t i = 0; i < sources.size(); ++i) {
    const ir::Node& node = graph.nodes[i];
    const bool may_join = node.is_view && std::ranges::any_of(sources[i], [&](int source) {
                            return follows[source];
                          });
    follows[i] = may_join ? backends[position]->supports(graph, node) : node.backend == position;
  }
  for (std::size_t i = sources.size(); i-- > 0;) {
    if (graph.nodes[i].backend != position) continue;
    for (const int source : sources[i]) {
      ir::Node& node = graph.nodes[source];
      if (!follows[source] || !node.is_view) continue;
      node.is_view = false;
      node.backend = position;
      graph.values[node.outputs[0]].view = nullptr;
    }
  }
}

/// Sets of nodes, and which sets read which. Each is known by its first node.
class Groups {
 public:
  explicit Groups(std::size_t nodes) : leaders_(nodes), readers_(nodes) {
    std::iota(leaders_.begin(), leaders_.end(), 0);
  }

  int of(int node) {
    while (leaders_[node] != node) node = leaders_[node] = leaders_[leaders_[node]];
    return node;
  }

  void connect(int source, int reader) { readers_[of(source)].push_back(reader); }

  /// The other groups that read this one, each once.
  const std::vector<int>& readers_of(int group) {
    std::set<int> others;
    spend(std::ssize(readers_[group]));
    for (const int reader : readers_[group]) others.insert(of(reader));
    others.erase(group);
    return readers_[group] = {others.begin(), others.end()};
  }

  /// Joins the groups of two connected nodes, unless a way from one to the other leads through a
  /// third group, which would make a cycle.
  void try_to_join(int source, int reader) {
    const int from = of(source);
    const int to = of(reader);
    if (from == to || has_detour(from, to)) return;
    const auto [first, second] = std::minmax(from, to);
    leaders_[second] = first;
    readers_[first].insert(readers_[first].end(), readers_[second].begin(), readers_[second].end());
  }

 private:
  bool has_detour(int from, int to) {
    std::set<int> seen = {to};
    for (std::vector<int> open = {from}; !open.empty();) {
      const int group = open.back();
      open.pop_back();
      for (const int reader : readers_of(group)) {
        if (reader == to && group != from) return true;
        if (seen.insert(reader).second) open.push_back(reader);
      }
    }
    return false;
  }

  std::vector<int> leaders_;
  std::vector<std::vector<int>> readers_;  // by group: some node of each group that reads it
};

/// The groups' nodes. Each group comes after those that it reads, and otherwise keeps its place.
std::vector<std::vector<const ir::Node*>> in_running_order(const ir::Graph& graph, Groups& groups) {
  std::vector<std::vector<const ir::Node*>> members(graph.nodes.size());
  std::vector<int> waits_for(graph.nodes.size());
  for (int i = 0; i < std::ssize(graph.nodes); ++i) {
    members[groups.of(i)].push_back(&graph.nodes[i]);
    if (groups.of(i) != i) continue;
    for (const int reader : groups.readers_of(i)) ++waits_for[reader];
  }
  std::priority_queue<int, std::vector<int>, std::greater<>> ready;
  for (int i = 0; i < std::ssize(members); ++i) {
    if (!members[i].empty() && waits_for[i] == 0) ready.push(i);
  }
  std::vector<std::vector<const ir::Node*>> ordered;
  while (!ready.empty()) {
    const int next = ready.top();
    ready.pop();
    ordered.push_back(std::move(members[next]));
    for (const int reader : groups.readers_of(next)) {
      if (--waits_for[reader] == 0) ready.push(reader);
    }
  }
  return ordered;
}

/// `uses` counts those of each value, and loses the members' own.
ir::Node subgraph_of(const std::vector<const ir::Node*>& members, std::vector<int>& uses) {
  ir::Node node = passes::composite_of(Custom{}, members);
  node.op = Custom{.op_name = std::exchange(node.name, {})};  // messages then list the members
  std::set<ir::ValueId> results;
  for (const ir::Node* member : members) {
    for (const ir::ValueId id : member->inputs) {
      if (results.contains(id)) --uses[id];
    }
    results.insert(member->outputs.begin(), member->outputs.end());
  }
  std::erase_if(results, [&](ir::ValueId id) { return uses[id] == 0; });
  if (!results.empty()) node.outputs.assign(results.begin(), results.end());
  return node;
}

}  // namespace

void make_subgraphs(ir::Graph& graph, Backends backends) {
  const auto is_claimed = [&](const ir::Node& node) {
    return node.backend >= 0 && backends::is_plugin(*backends[node.backend]);
  };
  const auto is_plugin = [](const auto& backend) { return backends::is_plugin(*backend); };
  if (std::ranges::none_of(backends, is_plugin)) return;

  const Sources sources = find_sources(graph);
  for (int position = 0; position < std::ssize(backends); ++position) {
    if (is_plugin(backends[position])) offer_views(graph, sources, backends, position);
  }
  Groups groups(graph.nodes.size());
  for (int i = 0; i < std::ssize(graph.nodes); ++i) {
    for (const int source : sources[i]) groups.connect(source, i);
    if (!is_claimed(graph.nodes[i])) continue;
    for (const int source : sources[i]) {
      if (graph.nodes[source].backend == graph.nodes[i].backend) groups.try_to_join(source, i);
    }
  }
  std::vector<int> uses = ir::count_uses(graph);
  std::vector<ir::Node> nodes;
  for (const std::vector<const ir::Node*>& members : in_running_order(graph, groups)) {
    nodes.push_back(is_claimed(*members[0]) ? subgraph_of(members, uses) : *members[0]);
  }
  graph.nodes = std::move(nodes);
}

}  // namespace junco::plan
