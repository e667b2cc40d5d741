#include <algorithm>
#include <map>
#include <unordered_map>

#include "passes/fuse/fusion.hpp"

namespace junco::passes {
namespace {

/// Grows a group back from its last node. It tries the latest producer first, so by then the group
/// has every reader of that node's result that it will ever have.
class Group {
 public:
  Group(const Fuser& fuser, const ir::Node& last)
      : fuser_(fuser), last_(last), elements_(ir::elements_in(fuser.graph, last.outputs[0])) {
    add(last);
    while (!candidates_.empty()) {
      const ir::ValueId id = candidates_.extract(std::prev(candidates_.end())).mapped();
      if (reads_[id] == fuser.editor.uses(id)) try_to_add(id);
    }
  }

  std::vector<const ir::Node*> members() && {
    std::ranges::sort(members_, {},
                      [&](const ir::Node* node) { return fuser_.editor.position(*node); });
    return std::move(members_);
  }

 private:
  void add(const ir::Node& node) {
    members_.push_back(&node);
    for (const ir::ValueId id : node.inputs) {
      const ir::Node* producer = fuser_.editor.producer(id);
      if (producer == nullptr) continue;
      ++reads_[id];
      candidates_[fuser_.editor.position(*producer)] = id;
    }
  }

  /// A view joins only with the elementwise node before it.
  void try_to_add(ir::ValueId id) {
    if (ir::elements_in(fuser_.graph, id) != elements_) return;  // the group broadcasts it
    std::vector<const ir::Node*> views;
    const ir::Node* node = fuser_.editor.producer(id);
    while (node != nullptr && is_transparent_view(fuser_.graph, *node)) {
      views.push_back(node);
      node = fuser_.editor.private_producer(node->inputs[0]);
    }
    if (node == nullptr || node->backend != last_.backend ||
        !fuser_.takes(Fusion::elementwise, *node) ||
        std::ssize(members_) + std::ssize(views) >= ir::Elementwise::most_nodes) {
      return;
    }
    members_.insert(members_.end(), views.begin(), views.end());
    add(*node);
  }

  const Fuser& fuser_;
  const ir::Node& last_;
  ir::Dim elements_;
  std::vector<const ir::Node*> members_;
  std::unordered_map<ir::ValueId, int> reads_;
  std::map<int, ir::ValueId> candidates_;  // by their producers' positions
};

}  // namespace

void fuse_elementwise(const Fuser& fuser) {
  fuser.editor.for_each_node_backwards([&](const ir::Node& node) {
    if (!fuser.takes(Fusion::elementwise, node)) return;
    const std::vector<const ir::Node*> members = Group(fuser, node).members();
    if (members.size() == 1) return;
    fuser.editor.replace(node, composite_of(ir::composite(ir::Elementwise{}), members));
  });
}

}  // namespace junco::passes
