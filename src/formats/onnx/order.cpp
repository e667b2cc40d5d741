#include "formats/onnx/order.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "core/check.hpp"
#include "formats/frame.hpp"

namespace junco::formats::onnx {
namespace {

/// For each name, the node that computes it; none for an input or an initializer.
using Producers = std::map<std::string_view, std::optional<std::size_t>>;
using IsOuter = std::function<bool(std::string_view)>;
/// For each node, some others.
using Edges = std::vector<std::vector<std::size_t>>;

void define(Producers& producers, std::string_view name, std::optional<std::size_t> node = {}) {
  check<InvalidModel>(producers.emplace(name, node).second, "the name \"{}\" is defined twice",
                      name);
}

Producers find_producers(const proto::Graph& graph) {
  Producers producers;
  for (const proto::Tensor& initializer : graph.initializers) define(producers, initializer.name);
  Producers inputs;  // apart, since an input may have an initializer
  for (const proto::ValueInfo& input : graph.inputs) define(inputs, input.name);
  producers.merge(inputs);
  for (std::size_t index = 0; index < graph.nodes.size(); ++index) {
    for (const std::string_view name : graph.nodes[index].outputs) {
      if (!name.empty()) define(producers, name, index);
    }
  }
  return producers;
}

/// Its operands, and the outer names that its subgraphs read.
std::vector<std::string_view> names_read_by(const proto::Node& node, int depth = 0) {
  std::vector<std::string_view> names = node.inputs;
  for (const proto::Attribute& attribute : node.attributes) {
    if (attribute.type != proto::AttributeType::graph || !attribute.reference.empty()) continue;
    ir::check_nesting(depth + 1);
    const proto::Graph graph = proto::parse_graph(attribute.bytes);
    const Producers own = find_producers(graph);
    const auto add = [&](std::string_view name) {
      if (!own.contains(name)) names.push_back(name);
    };
    for (const proto::Node& inner : graph.nodes)
      std::ranges::for_each(names_read_by(inner, depth + 1), add);
    std::ranges::for_each(graph.outputs, add, &proto::ValueInfo::name);
  }
  return names;
}

/// The nodes whose results each node reads.
Edges find_sources(const proto::Graph& graph, const IsOuter& is_outer) {
  const Producers producers = find_producers(graph);
  for (const proto::ValueInfo& output : graph.outputs) {
    check<InvalidModel>(
        !output.name.empty() && (producers.contains(output.name) || is_outer(output.name)),
        "output \"{}\" is never defined", output.name);
  }
  Edges sources(graph.nodes.size());
  for (std::size_t index = 0; index < sources.size(); ++index) {
    for (const std::string_view name : names_read_by(graph.nodes[index])) {
      if (name.empty()) continue;
      const auto found = producers.find(name);
      if (found == producers.end()) {
        if (is_outer(name)) continue;
        fail<InvalidModel>(R"(node {} "{}" reads "{}", which is never defined)", index,
                           name_of(graph.nodes[index]), name);
      }
      if (found->second) sources[index].push_back(*found->second);
    }
  }
  return sources;
}

/// Each node that still waits does so for another, so following them must come round.
std::size_t find_node_in_cycle(const Edges& sources, const std::vector<std::size_t>& awaited) {
  const auto waits = [&](std::size_t node) { return awaited[node] > 0; };
  std::size_t node = 0;
  while (!waits(node)) ++node;
  for (std::set<std::size_t> seen; seen.insert(node).second;) {
    node = *std::ranges::find_if(sources[node], waits);
  }
  return node;
}

}  // namespace

std::string name_of(const proto::Node& node) {
  return std::string(node.name.empty() && !node.outputs.empty() ? node.outputs[0] : node.name);
}

std::vector<std::size_t> running_order(const proto::Graph& graph, const IsOuter& is_outer) {
  const Edges sources = find_sources(graph, is_outer);
  Edges readers(sources.size());
  std::vector<std::size_t> awaited(sources.size());
  std::set<std::size_t> ready;
  for (std::size_t node = 0; node < sources.size(); ++node) {
    for (const std::size_t source : sources[node]) readers[source].push_back(node);
    awaited[node] = sources[node].size();
    if (awaited[node] == 0) ready.insert(node);
  }

  std::vector<std::size_t> order;
  while (!ready.empty()) {
    order.push_back(ready.extract(ready.begin()).value());
    for (const std::size_t reader : readers[order.back()]) {
      if (--awaited[reader] == 0) ready.insert(reader);
    }
  }
  if (order.size() == sources.size()) return order;
  const std::size_t node = find_node_in_cycle(sources, awaited);
  fail<InvalidModel>("the graph has a cycle: node {} \"{}\" depends on its own result", node,
                     name_of(graph.nodes[node]));
}

}  // namespace junco::formats::onnx
