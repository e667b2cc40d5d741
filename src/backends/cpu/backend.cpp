#include "backends/backend.hpp"

#include <algorithm>

#include "backends/cpu/abilities.hpp"
#include "backends/cpu/elementwise/chain.hpp"
#include "backends/cpu/lowering.hpp"

namespace junco::backends {
namespace cpu {
namespace {

using Tuned =
    TypeList<Unary, Binary, Multiply, Compare, Select, Cast, Accumulate, Normalize, Quantize,
             Dequantize, Conv, MatMul, Pool, Reduce, Softmax, Resize, ConvTranspose, GridSample,
             Concat, Pad, ArgMax, ArgMin, ScatterNd, ScatterElements, Gather, GatherNd,
             GatherElements, TopK, Recurrent, Dft, Range, BlockMatMul, Rotate, ExtendCache, Attend>;
/// A Product is lowered as its Conv or MatMul, and an Elementwise as any one of its nodes would be.
using TunedComposites = TypeList<ir::RowPipeline, ir::BlockProducts, ir::Attention, ir::Copy,
                                 ir::Extremes, ir::QuantizeToFit>;

class CpuBackend final : public Backend {
 public:
  explicit CpuBackend(const Settings& settings) : settings_(settings) {}

  std::string_view name() const override { return "cpu"; }

  bool supports(const ir::Graph& graph, const ir::Node& node) const override {
    if (ir::has_layers(node.op)) {
      return std::ranges::all_of(node.body,
                                 [&](const ir::Node& layer) { return supports(graph, layer); });
    }
    const ir::Node& core = ir::core_of(node);
    // What only moves elements becomes a Copy.
    bool is_supported =
        ir::is_composite(core.op) || takes(passes::Fusion::strided_copy, graph, core);
    ir::visit(core.op, Tuned(), [&](const auto& op) {
      is_supported = cpu::supports(op, {graph, core}) && keeps_its_fusions(graph, node);
    });
    return is_supported;
  }

  bool takes(passes::Fusion fusion, const ir::Graph& graph, const ir::Node& node) const override {
    return is_able(fusion, graph, node);
  }

  std::vector<Step> lower(ir::Graph& graph, const ir::Node& node,
                          ir::SymbolValues symbols) override {
    Lowering::Context context{graph, symbols, settings_, weights_};
    lower_node(node, context);
    return std::move(context.steps);
  }

  void finish_plan() override { weights_.finish_plan(); }

 private:
  Settings settings_;
  WeightCache weights_;
};

}  // namespace

void lower_node(const ir::Node& node, Lowering::Context& context) {
  Lowering lowering(context, node);
  if (ir::as<ir::Elementwise>(node.op)) return lower_chain(node.body, lowering);
  if (ir::is_elementwise(node.op)) return lower_chain({&node, 1}, lowering);
  const auto lower_as = [&]<class T>(const T& op) {
    if constexpr (!ir::ElementwiseOperators::contains<T>) lower(op, lowering);
  };
  ir::visit(ir::core_of(node).op, Tuned(), lower_as);
  ir::visit(node.op, TunedComposites(), lower_as);
}

}  // namespace cpu

std::unique_ptr<Backend> make_cpu_backend(const Settings& settings) {
  return std::make_unique<cpu::CpuBackend>(settings);
}

}  // namespace junco::backends
