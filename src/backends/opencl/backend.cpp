#include "backends/backend.hpp"

#include "backends/opencl/ops/attention.hpp"
#include "backends/opencl/ops/group.hpp"
#include "backends/opencl/ops/primitives.hpp"
#include "ops/support/delicate.hpp"

namespace junco::backends {
namespace opencl {
namespace {

using Lowered = TypeList<Unary, Binary, Multiply, Compare, Select, Cast, Quantize, Dequantize, Conv,
                         ConvTranspose, MatMul, Pool, Softmax, Normalize, Reduce, ArgMax, ArgMin,
                         Resize, Transpose, Slice, StridedSlice, Concat, Pad, Broadcast, Gather,
                         GatherNd, GatherElements, ScatterNd, ScatterElements>;
/// A Product is lowered as its Conv or MatMul.
using LoweredComposites = TypeList<ir::Elementwise, ir::Attention>;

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
    if (ir::is_composite(site.node.op)) return true;  // it is only given those that it takes
    bool is_supported = false;
    ir::visit(site.node.op, Lowered(), [&](const auto& op) {
      is_supported = opencl::supports(op, site, resources_.context.traits());
    });
    return is_supported && (ends_in(ir::activation_of(node.op), site.node.op, site.output()) ||
                            has_functions(site.output()));
  }

  bool takes(passes::Fusion fusion, const ir::Graph& graph, const ir::Node& node) const override {
    const Site site{graph, ir::core_of(node)};
    const Op& op = site.node.op;
    using enum passes::Fusion;
    switch (fusion) {
      case activation: return ends_in(ir::activation_of(node.op), op, site.output());
      case elementwise: return can_join_group(site);
      case epilogue: return ops::is_one_of<Conv, MatMul>(op) && site.output().dtype == DType::f32;
      case attention: return !ir::as<ir::Attention>(op) || has_narrow_heads(site);
      default: return false;
    }
  }

  void choose_storage(ir::Graph& graph, int position) const override {
    if (resources_.stores_halves) halve_inner_values(graph, position);
  }

  std::vector<Step> lower(ir::Graph& graph, const ir::Node& node, ir::SymbolValues) override {
    const Op& op = ir::core_of(node).op;
    const ir::Epilogue epilogue = ir::epilogue_of(node);
    Lowering lowering(graph, node, epilogue, resources_);
    const auto lower_as = [&](const auto& own) { opencl::lower(own, lowering); };
    ir::visit(op, Lowered(), lower_as);
    ir::visit(op, LoweredComposites(), lower_as);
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
