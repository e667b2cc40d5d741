#include <algorithm>

#include "core/check.hpp"
#include "inspect/inspect.hpp"
#include "ops/dispatch.hpp"
#include "runtime/loading.hpp"

namespace junco::inspect {
namespace {

Graph wrapped(ir::Graph inner) {
  Graph graph;
  ir::Access::graph_of(graph) = std::move(inner);
  return graph;
}

}  // namespace

Graph load_graph(const std::filesystem::path& path, std::string_view signature,
                 const Options& options) {
  if (signature.empty()) return Graph::load(path, options);
  runtime::Loading loading(path, options);
  std::vector<ir::Graph> graphs = loading.finish_with([&] { return loading.read(); });
  const auto named = std::ranges::find(graphs, signature, &ir::Graph::signature);
  check(named != graphs.end(), "there is no signature \"{}\"", signature);
  return wrapped(std::move(*named));
}

std::vector<Graph> subgraphs_of(const Op& op) {
  std::vector<Graph> graphs;
  const auto add = [&](const Subgraph& part) {
    graphs.push_back(wrapped(ir::Access::graph_of(part)));
  };
  if (const If* branches = op.as<If>()) {
    add(branches->then_branch);
    add(branches->else_branch);
  }
  if (const Loop* loop = op.as<Loop>()) add(loop->body);
  return graphs;
}

std::string label_of(const Op& op) { return std::string(ops::label(op)); }

}  // namespace junco::inspect
