#include "ops/support/arguments.hpp"
#include "passes/fuse/fusion.hpp"

namespace junco::passes {

void fuse_cache_updates(const Fuser& fuser) {
  fuser.editor.for_each_node([&](const ir::Node& node) {
    const auto* gather = node.op.as<Gather>();
    const ir::Node* rows = gather ? fuser.editor.private_producer(node.inputs[0]) : nullptr;
    if (rows == nullptr || !rows->op.as<Concat>() || rows->backend != node.backend) return;
    const int rank = fuser.graph.type(node.inputs[0]).shape.rank();
    if (ops::resolve_axis(rows->op.as<Concat>()->axis, rank) !=
            ops::resolve_axis(gather->axis, rank) ||
        !fuser.takes(Fusion::cache_update, node)) {
      return;
    }
    fuser.editor.replace(node, composite_of(ir::composite(ir::CacheUpdate{}), {rows, &node}));
  });
}

}  // namespace junco::passes
