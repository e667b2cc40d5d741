#include "backends/cpu/job.hpp"

#include "backends/cpu/avoid_moves.hpp"
#include "backends/cpu/companions.hpp"
#include "backends/cpu/grouping.hpp"

namespace junco::backends::cpu {

std::vector<Job> fuse(const ir::Graph& graph, std::span<const ir::Node> nodes,
                      const ir::Usage& usage) {
  const std::vector<int>& uses = usage.counts;
  std::vector<Job> jobs;
  for (Fused& fused : fuse_epilogues(graph, nodes, uses)) jobs.push_back({std::move(fused)});
  join_elementwise(graph, usage, jobs);
  avoid_moves(jobs, graph, uses);
  find_companions(graph, uses, jobs);
  return jobs;
}

}  // namespace junco::backends::cpu
