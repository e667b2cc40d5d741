#include "backends/backend.hpp"

#include "backends/cpu/attention/attention.hpp"
#include "backends/cpu/chain.hpp"
#include "backends/cpu/depth_first.hpp"
#include "backends/cpu/formats.hpp"
#include "backends/cpu/lowering.hpp"

namespace junco::backends {
namespace cpu {
namespace {

using Tuned =
    TypeList<Unary, Binary, Multiply, Compare, Select, Cast, Accumulate, Normalize, Quantize,
             Dequantize, Conv, MatMul, Pool, Reduce, Softmax, Resize, ConvTranspose, GridSample,
             Transpose, Slice, StridedSlice, Concat, Pad, ArgMax, ArgMin, ScatterNd,
             ScatterElements, Broadcast, Gather, GatherNd, GatherElements, TopK, Recurrent, Dft>;

class CpuBackend final : public Backend {
 public:
  explicit CpuBackend(const Settings& settings) : settings_(settings) {}

  std::string_view name() const override { return "cpu"; }

  bool supports(const ir::Graph& graph, const ir::Node& node) const override {
    bool is_supported = false;
    visit(node.op, Tuned(), [&](const auto& op) {
      is_supported = cpu::supports(op, {graph, node});
    });
    return is_supported;
  }

  std::vector<Step> lower(ir::Graph& graph, std::span<const ir::Node> nodes,
                          ir::Usage& usage) override {
    std::vector<Step> steps = lower_with_attention(graph, nodes, usage);
    weights_.memory().finish();
    return steps;
  }

 private:
  std::vector<Step> lower_with_attention(ir::Graph& graph, std::span<const ir::Node> nodes,
                                         ir::Usage& usage) {
    std::vector<Step> steps;
    const attention::Extraction parts = attention::extract(graph, nodes, usage);
    if (parts.stretches.empty()) return lower_nodes(graph, nodes, usage);
    const auto add_steps = [&](std::span<const ir::Node> some) {
      std::ranges::move(lower_nodes(graph, some, usage), std::back_inserter(steps));
    };
    for (const auto& [before, found] : parts.stretches) {
      add_steps(before);
      Lowering lowering(graph, found.job, settings_, weights_, steps);
      attention::lower(found, lowering);
    }
    add_steps(parts.rest);
    return steps;
  }

  std::vector<Step> lower_nodes(ir::Graph& graph, std::span<const ir::Node> nodes,
                                const ir::Usage& usage) {
    std::vector<Step> steps;
    for (const Job& job : fuse(graph, nodes, usage)) {
      if (kernels_end_in(job.activation, graph.type(job.output))) {
        lower_job(graph, job, steps);
      } else {
        lower_with_function(graph, job, steps);
      }
    }
    chain_depth_first(steps, usage.counts, settings_.threads);
    return steps;
  }

  void lower_job(ir::Graph& graph, const Job& job, std::vector<Step>& steps) {
    Lowering lowering(graph, job, settings_, weights_, steps);
    visit(job.node->op, Tuned(), [&]<class T>(const T& op) {
      if constexpr (Elementwise::contains<T>) {
        lower_chain(job.tail, lowering);
      } else {
        cpu::lower(op, lowering);
      }
    });
  }

  /// An activation that neither a kernel nor a tail takes is a second step, which works in place.
  void lower_with_function(ir::Graph& graph, const Job& job, std::vector<Step>& steps) {
    const TensorType type = graph.type(job.output);
    Job first = job;
    first.activation = {};
    first.output = graph.add_value(type);
    lower_job(graph, first, steps);
    Lowering lowering(graph, job, settings_, weights_, steps);
    const auto [kind, alpha, beta] = job.activation;
    const ir::Node function{Unary{kind, alpha, beta}, {first.output}, {job.output}};
    lower_chain({&function, 1}, lowering);
  }

  Settings settings_;
  WeightCache weights_;
};

}  // namespace
}  // namespace cpu

std::unique_ptr<Backend> make_cpu_backend(const Settings& settings) {
  return std::make_unique<cpu::CpuBackend>(settings);
}

}  // namespace junco::backends
