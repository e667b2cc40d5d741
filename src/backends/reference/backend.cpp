#include "backends/backend.hpp"

#include "ops/dispatch.hpp"

namespace junco::backends {
namespace {

/// Empty for an operand that is left out.
using Slots = std::vector<std::optional<TensorType>>;

Slots slots_of(const ir::Graph& graph, const std::vector<ir::ValueId>& ids) {
  Slots slots;
  for (const ir::ValueId id : ids) {
    slots.push_back(id == ir::no_value ? std::nullopt : std::optional(graph.type(id)));
  }
  return slots;
}

std::vector<Tensor> views_of(const Slots& slots, void* const* addresses) {
  std::vector<Tensor> tensors(slots.size());
  for (std::size_t i = 0; i < slots.size(); ++i) {
    if (const std::optional<TensorType>& type = slots[i]) {
      tensors[i] = Tensor::view(*type, addresses[i]);
    }
  }
  return tensors;
}

Step lower_node(const ir::Graph& graph, const ir::Node& node) {
  return {.kernel = "reference",
          .inputs = node.inputs,
          .outputs = node.outputs,
          .run = [op = node.op, in = slots_of(graph, node.inputs),
                  out = slots_of(graph, node.outputs)](const Task& task) {
            ops::reference(op, views_of(in, task.inputs), views_of(out, task.outputs));
          }};
}

class ReferenceBackend final : public Backend {
 public:
  std::string_view name() const override { return "reference"; }

  bool supports(const ir::Graph&, const ir::Node&) const override { return true; }

  bool takes(passes::Fusion fusion, const ir::Graph&, const ir::Node&) const override {
    return fusion == passes::Fusion::activation;
  }

  std::vector<Step> lower(ir::Graph& graph, const ir::Node& node, ir::SymbolValues) override {
    return {lower_node(graph, node)};
  }
};

}  // namespace

std::unique_ptr<Backend> make_reference_backend(const Settings&) {
  return std::make_unique<ReferenceBackend>();
}

}  // namespace junco::backends
