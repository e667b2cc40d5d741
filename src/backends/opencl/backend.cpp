#include "backends/backend.hpp"

#include "backends/opencl/ops/primitives.hpp"
#include "ops/support/delicate.hpp"

namespace junco::backends {
namespace opencl {
namespace {

using Lowered = TypeList<Unary, Binary, Multiply, Compare, Select, Cast, Quantize, Dequantize, Conv,
                         ConvTranspose, MatMul, Pool, Softmax, Normalize, Reduce, ArgMax, ArgMin,
                         Resize, Transpose, Slice, StridedSlice, Concat, Pad, Broadcast, Gather,
                         GatherNd, GatherElements, ScatterNd, ScatterElements>;

bool ends_in(const Activation& activation, const Op& op, const TensorType& result) {
  if (activation.kind == UnaryKind::identity) return true;
  if (ops::has_subnormal_bound(activation)) return false;
  if (activation.kind == UnaryKind::clamp) return is_float(result.dtype) || result.quantization;
  return result.dtype == DType::f32 && (op.as<Conv>() || op.as<ConvTranspose>() || op.as<MatMul>());
}

class OpenclBackend final : public Backend {
 public:
  explicit OpenclBackend(const Settings& settings)
      : resources_{Context::of(choose_device(settings.device)), settings.precision == DType::f16} {}

  std::string_view name() const override { return "opencl"; }
  Device* device() const override { return &resources_.context; }

  bool supports(const ir::Graph& graph, const ir::Node& node) const override {
    const Site site{graph, ir::core_of(node)};
    bool is_supported = false;
    ir::visit(site.node.op, Lowered(), [&](const auto& op) {
      is_supported = opencl::supports(op, site, resources_.context.traits());
    });
    return is_supported && (ends_in(ir::activation_of(node.op), site.node.op, site.output()) ||
                            has_functions(site.output()));
  }

  bool takes(passes::Fusion fusion, const ir::Graph& graph, const ir::Node& node) const override {
    const Site site{graph, ir::core_of(node)};
    return fusion == passes::Fusion::activation ||
           (fusion == passes::Fusion::epilogue && ops::is_one_of<Conv, MatMul>(site.node.op) &&
            site.output().dtype == DType::f32);
  }

  void choose_storage(ir::Graph& graph, int position) const override {
    if (resources_.stores_halves) halve_inner_values(graph, position);
  }

  std::vector<Step> lower(ir::Graph& graph, const ir::Node& node, ir::SymbolValues) override {
    const Op& op = ir::core_of(node).op;
    ir::Epilogue epilogue = ir::epilogue_of(node);
    Activation afterwards;
    if (!ends_in(epilogue.activation, op, graph.type(node.outputs[0]))) {
      std::swap(afterwards, epilogue.activation);
    }
    Lowering lowering(graph, node, epilogue, resources_);
    ir::visit(op, Lowered(), [&](const auto& own) { opencl::lower(own, lowering); });
    if (afterwards.kind != UnaryKind::identity) {
      apply_function(lowering, lowering.output(), lowering.output(), afterwards);
    }
    return {std::move(lowering).finish()};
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
