#include <algorithm>

#include "passes/fuse/fusion.hpp"

namespace junco::passes {
namespace {

/// A pipeline is lowered anew for each shape, which the few rows of a sentence do not repay.
bool has_few_open_rows(const Fuser& fuser, const ir::Node& layer) {
  constexpr std::int64_t least_open_rows = 256;
  const ir::Dims dims = ir::dims_of(fuser.graph, ir::core_of(layer).outputs[0]);
  const ir::Dim rows = ir::product_of({dims.begin(), dims.end() - 1});
  return ir::core_of(layer).op.as<MatMul>() && !rows.is_constant() &&
         fuser.symbols.less(rows, least_open_rows);
}

/// The product whose result serves only as this one's first operand, or null.
const ir::Node* layer_before(const Fuser& fuser, const ir::Node& layer) {
  const ir::ValueId input = ir::core_of(layer).inputs[0];
  const ir::Node* before = fuser.editor.private_producer(input);
  const bool is_alone = before != nullptr && reads_of(layer, input) == 1;
  const bool joins = is_alone && fuser.takes(Fusion::row_pipeline, *before);
  return joins && !has_few_open_rows(fuser, layer) ? before : nullptr;
}

}  // namespace

void fuse_row_pipelines(const Fuser& fuser) {
  fuser.editor.for_each_node_backwards([&](const ir::Node& last) {
    if (!fuser.takes(Fusion::row_pipeline, last)) return;
    std::vector layers = {&last};
    while (const ir::Node* before = layer_before(fuser, *layers.back())) layers.push_back(before);
    if (layers.size() == 1) return;
    std::ranges::reverse(layers);
    fuser.editor.replace(last, composite_of(ir::composite(ir::RowPipeline{}), layers));
  });
}

}  // namespace junco::passes
