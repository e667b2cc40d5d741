#include "backends/backend.hpp"

#include "backends/opencl/ops/primitives.hpp"
#include "ops/delicate.hpp"

namespace junco::backends {
namespace opencl {
namespace {

using Lowered = TypeList<Unary, Binary, Multiply, Compare, Select, Cast, Quantize, Dequantize, Conv,
                         ConvTranspose, MatMul, Pool, Softmax, Normalize, Reduce, ArgMax, ArgMin,
                         Resize, Transpose, Slice, StridedSlice, Concat, Pad, Broadcast, Gather,
                         GatherNd, GatherElements, ScatterNd, ScatterElements>;

bool ends_in_activation(const Fused& job, const TensorType& result) {
  const Op& op = job.node->op;
  if (job.activation.kind == UnaryKind::identity) return true;
  if (ops::has_subnormal_bound(job.activation)) return false;
  if (job.activation.kind == UnaryKind::clamp) return is_float(result.dtype) || result.quantization;
  return result.dtype == DType::f32 && (op.as<Conv>() || op.as<ConvTranspose>() || op.as<MatMul>());
}

class OpenclBackend final : public Backend {
 public:
  explicit OpenclBackend(const Settings& settings)
      : resources_{Context::of(choose_device(settings.device)), settings.precision == DType::f16} {}

  std::string_view name() const override { return "opencl"; }
  Device* device() const override { return &resources_.context; }

  bool supports(const ir::Graph& graph, const ir::Node& node) const override {
    const Site site{graph, node};
    const Fused job{.node = &node, .activation = activation_of(node.op)};
    bool is_supported = false;
    visit(node.op, Lowered(), [&](const auto& op) {
      is_supported = opencl::supports(op, site, resources_.context.traits());
    });
    return is_supported && (ends_in_activation(job, site.output()) || has_functions(site.output()));
  }

  std::vector<Step> lower(ir::Graph& graph, std::span<const ir::Node> nodes,
                          ir::Usage& usage) override {
    Storage storage(graph, usage.homes);
    if (resources_.stores_halves) storage.halve_inner_values(graph, nodes, usage.counts);
    std::vector<Step> steps;
    for (Fused& job : fuse_epilogues(graph, nodes, usage.counts)) {
      Activation afterwards;
      if (!ends_in_activation(job, graph.type(job.output))) std::swap(afterwards, job.activation);
      Lowering lowering(graph, storage, job, resources_);
      visit(job.node->op, Lowered(), [&](const auto& op) { opencl::lower(op, lowering); });
      if (afterwards.kind != UnaryKind::identity) {
        apply_function(lowering, lowering.output(), lowering.output(), afterwards);
      }
      steps.push_back(std::move(lowering).finish());
    }
    return steps;
  }

 private:
  Resources resources_;
};

}  // namespace
}  // namespace opencl

std::unique_ptr<Backend> make_opencl_backend(const Settings& settings) {
  opencl::cl();  // a child of `fork` would otherwise find its parent's devices
  return std::make_unique<opencl::OpenclBackend>(settings);
}

}  // namespace junco::backends
