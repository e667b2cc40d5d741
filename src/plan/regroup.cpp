#include "plan/regroup.hpp"

#include <algorithm>
#include <array>
#include <queue>

namespace junco::plan {
namespace {

/// Nodes that do no work go as soon as they can, in the turn of either side.
enum Side : std::size_t { on_host, on_device, on_either };

Side side_of(const ir::Node& node, Backends backends) {
  if (node.backend == ir::no_backend) return on_either;
  return backends[node.backend]->device() != nullptr ? on_device : on_host;
}

/// The host goes first, so that what it does to the inputs costs the device no wait.
void order_in_long_turns(ir::Graph& graph, Backends backends) {
  const std::vector<int> producers = ir::find_producers(graph);
  std::vector<int> waits_for(graph.nodes.size());
  std::vector<std::vector<std::size_t>> users(graph.nodes.size());
  for (std::size_t i = 0; i < graph.nodes.size(); ++i) {
    for (const ir::ValueId id : graph.nodes[i].inputs) {
      if (id == ir::no_value || producers[id] < 0) continue;
      users[producers[id]].push_back(i);
      ++waits_for[i];
    }
  }
  // For each side, the earliest in the graph first.
  std::array<std::priority_queue<std::size_t, std::vector<std::size_t>, std::greater<>>, 3> ready;
  const auto offer = [&](std::size_t i) {
    if (waits_for[i] == 0) ready[side_of(graph.nodes[i], backends)].push(i);
  };
  for (std::size_t i = 0; i < graph.nodes.size(); ++i) offer(i);

  std::vector<ir::Node> ordered;
  for (Side side = on_host; ordered.size() < graph.nodes.size();) {
    if (ready[on_either].empty() && ready[side].empty())
      side = side == on_host ? on_device : on_host;
    auto& queue = ready[ready[on_either].empty() ? side : on_either];
    const std::size_t next = queue.top();
    queue.pop();
    ordered.push_back(std::move(graph.nodes[next]));
    for (const std::size_t user : users[next]) {
      --waits_for[user];
      offer(user);
    }
  }
  graph.nodes = std::move(ordered);
}

/// Gives the turn to the first backend on the host that the options name and that takes it all.
void hand_to_host(std::span<ir::Node* const> turn, const ir::Graph& graph, Backends backends,
                  const Options& options) {
  const auto multiplies = [](const ir::Node* node) {
    return ops::is_one_of<Conv, ConvTranspose, MatMul>(node->op);
  };
  if (std::ranges::any_of(turn, multiplies)) return;
  for (int position = 0; position < std::ssize(backends); ++position) {
    const backends::Backend& backend = *backends[position];
    const auto is_taken = [&](const ir::Node* node) { return backend.supports(graph, *node); };
    if (backend.device() == nullptr && std::ranges::count(options.backends, backend.name()) > 0 &&
        std::ranges::all_of(turn, is_taken)) {
      for (ir::Node* node : turn) node->backend = position;
      return;
    }
  }
}

}  // namespace

void regroup(ir::Graph& graph, Backends backends, const Options& options) {
  const auto is_on_host = [&](const ir::Node& node) { return side_of(node, backends) == on_host; };
  if (std::ranges::none_of(graph.nodes, is_on_host)) return;
  order_in_long_turns(graph, backends);
  std::vector<ir::Node*> turn;
  for (ir::Node& node : graph.nodes) {
    if (side_of(node, backends) == on_device) turn.push_back(&node);
    if (is_on_host(node)) hand_to_host(std::exchange(turn, {}), graph, backends, options);
  }
  hand_to_host(turn, graph, backends, options);
  order_in_long_turns(graph, backends);
}

}  // namespace junco::plan
