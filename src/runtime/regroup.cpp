#include "runtime/regroup.hpp"

#include <algorithm>
#include <array>
#include <queue>

#include "graph/views.hpp"

namespace junco::runtime {
namespace {

struct Placed {
  const Partition* partition;
  const ir::Node* node;
  int waits_for = 0;
  std::vector<std::size_t> users = {};
};

std::vector<Placed> with_dependencies(const ir::Graph& graph,
                                      const std::vector<Partition>& partitions) {
  const std::vector<ir::Home> homes = ir::find_homes(graph);
  std::vector<std::ptrdiff_t> producers(homes.size(), -1);
  std::vector<Placed> all;
  for (const Partition& partition : partitions) {
    for (const ir::Node& node : partition.nodes) {
      Placed placed{&partition, &node};
      for (const ir::ValueId id : node.inputs) {
        if (id == ir::no_value || producers[homes[id].owner] < 0) continue;
        all[producers[homes[id].owner]].users.push_back(all.size());
        ++placed.waits_for;
      }
      for (const ir::ValueId id : node.outputs) producers[id] = std::ssize(all);
      all.push_back(placed);
    }
  }
  return all;
}

/// The host goes first, so that what it does to the inputs costs the device no wait.
std::vector<Partition> in_long_turns(const ir::Graph& graph,
                                     const std::vector<Partition>& partitions) {
  std::vector<Placed> all = with_dependencies(graph, partitions);
  // On the host and on the device, the earliest in the graph first.
  std::array<std::priority_queue<std::size_t, std::vector<std::size_t>, std::greater<>>, 2> ready;
  const auto offer = [&](std::size_t i) {
    if (all[i].waits_for == 0) ready[all[i].partition->is_on_device() ? 1 : 0].push(i);
  };
  for (std::size_t i = 0; i < all.size(); ++i) offer(i);

  std::vector<Partition> turns;
  for (std::size_t side = 0, done = 0; done < all.size(); ++done) {
    if (ready[side].empty()) side = 1 - side;
    const Placed& next = all[ready[side].top()];
    ready[side].pop();
    append(turns, next.partition->backend, *next.node);
    for (const std::size_t user : next.users) {
      --all[user].waits_for;
      offer(user);
    }
  }
  return turns;
}

bool multiplies(const ir::Node& node) {
  return node.op.as<Conv>() || node.op.as<ConvTranspose>() || node.op.as<MatMul>();
}

/// The first backend on the host that the options name and that takes all the nodes, or null.
backends::Backend* stand_in_for(const Partition& turn, const ir::Graph& graph, Backends backends,
                                const Options& options) {
  for (const auto& backend : backends) {
    const auto is_taken = [&](const ir::Node& node) { return backend->supports(graph, node); };
    if (backend->device() == nullptr && std::ranges::count(options.backends, backend->name()) > 0 &&
        std::ranges::all_of(turn.nodes, is_taken)) {
      return backend.get();
    }
  }
  return nullptr;
}

}  // namespace

void append(std::vector<Partition>& partitions, backends::Backend* backend, const ir::Node& node) {
  if (partitions.empty() || partitions.back().backend != backend) {
    partitions.push_back({backend, {}});
  }
  partitions.back().nodes.push_back(node);
}

std::vector<Partition> regroup(const ir::Graph& graph, const std::vector<Partition>& partitions,
                               Backends backends, const Options& options) {
  if (partitions.size() == 1) return partitions;
  std::vector<Partition> turns = in_long_turns(graph, partitions);
  for (Partition& turn : turns) {
    if (!turn.is_on_device() || std::ranges::any_of(turn.nodes, multiplies)) continue;
    if (backends::Backend* host = stand_in_for(turn, graph, backends, options)) turn.backend = host;
  }
  return in_long_turns(graph, turns);
}

}  // namespace junco::runtime
