#include <algorithm>
#include <map>
#include <utility>

#include "passes/layout/permuted.hpp"
#include "passes/layout/regions.hpp"
#include "passes/passes.hpp"

// A Transpose's result is "pending": its operand stores it, in another order. A node that can work
// on stored tensors gets a permuted copy that does, and its result is pending too. A pending value
// is materialized, by a real Transpose, only for a user that needs it so. Values that are linked in
// this way form a region, which takes the permuted nodes if they transpose no more than the
// original nodes do.
//
// In `Conv, Transpose to NCHW, Relu, Transpose to NHWC, Conv`, the Relu's copy reads the first
// Conv. The second Transpose then cancels the pending order, so the second Conv reads that copy.

namespace junco::passes {
namespace {

double bytes_of(const TensorType& type) {
  constexpr double typical_extent = 64;
  auto bytes = static_cast<double>(size_of(type.dtype));
  for (const std::int64_t extent : type.shape) {
    bytes *= extent == Shape::unknown ? typical_extent : static_cast<double>(extent);
  }
  return bytes;
}

/// `first`, and then `second`, as one Transpose.
Order compose(const Order& first, Order second) {
  if (first.empty()) return second;
  for (std::int64_t& axis : second) axis = first[axis];
  return second;
}

/// For each value, whether it reaches a Transpose through nodes that may be permuted.
std::vector<bool> find_transposed_later(const ir::Editor& editor) {
  std::vector<bool> reaches(editor.graph().values.size());
  editor.for_each_node_backwards([&](const ir::Node& node) {
    if (node.op.as<Transpose>()) reaches[node.inputs[0]] = true;
    for (std::size_t i = 0; reaches[node.outputs[0]] && i < count_data(node); ++i) {
      if (node.inputs[i] != ir::no_value) reaches[node.inputs[i]] = true;
    }
  });
  return reaches;
}

class Mover {
 public:
  explicit Mover(ir::Editor& editor)
      : editor_(editor),
        graph_(editor.graph()),
        is_transposed_later_(find_transposed_later(editor)),
        forms_(graph_.values.size()) {
    for (std::size_t id = 0; id < forms_.size(); ++id) forms_[id].stored = static_cast<int>(id);
  }

  void run() {
    editor_.for_each_node([&](const ir::Node& node) {
      node_ = &node;
      if (add_transpose(node) || add_shape(node) || add_permuted(node)) return;
      for (const ir::ValueId id : node.inputs) materialize(id);
    });
    // Only nodes before the last, and their copies, store pending values.
    for (const ir::Port& output : graph_.outputs) materialize(output.value);
    editor_.replace_uses(replacements());
  }

 private:
  /// How one of the original values is held.
  struct Form {
    ir::ValueId stored = ir::no_value;
    Order order = {};  ///< empty unless the value is pending
    int region = -1;
    /// What stands for the value itself, if its region takes the permuted nodes.
    ir::ValueId materialized = ir::no_value;
  };
  struct Copy {
    ir::ValueId value;
    int region;
  };

  bool is_pending(ir::ValueId id) const { return id != ir::no_value && !forms_[id].order.empty(); }

  ir::ValueId add(const Op& op, std::vector<ir::ValueId> operands) {
    while (operands.back() == ir::no_value) operands.pop_back();
    return editor_.insert(*node_, op, operands, node_->name);
  }

  /// What a Transpose copies. One that moves only axes of extent 1 becomes a view.
  double bytes_moved(ir::ValueId id, Order order) const {
    const TensorType& type = graph_.type(id);
    std::erase_if(order,
                  [&](std::int64_t axis) { return type.shape[static_cast<int>(axis)] == 1; });
    return is_identity(order) ? 0 : bytes_of(type);
  }

  /// The Transpose of `stored` by `order`, which `region` pays for.
  ir::ValueId transposed(ir::ValueId stored, const Order& order, int region, bool is_free = false) {
    if (is_identity(order)) return stored;
    const auto [copy, is_new] = copies_.try_emplace({stored, order}, Copy{ir::no_value, region});
    if (is_new) copy->second.value = add(Transpose{order}, {stored});
    if (is_free) return copy->second.value;
    if (is_new) regions_.gain(region, -bytes_moved(stored, order), -1);
    regions_.join(copy->second.region, region);
    return copy->second.value;
  }

  void materialize(ir::ValueId id) {
    if (!is_pending(id)) return;
    forms_[id].materialized = transposed(forms_[id].stored, forms_[id].order, forms_[id].region);
  }

  void define(ir::ValueId id, ir::ValueId stored, const Order& order, int region) {
    forms_[id] = is_identity(order) ? Form{id, {}, region, stored} : Form{stored, order, region};
  }

  bool add_transpose(const ir::Node& node) {
    const Order order = order_of_transpose(graph_, node);
    if (order.empty()) return false;
    const Form from = forms_[node.inputs[0]];
    const int region = from.order.empty() ? regions_.add() : from.region;
    regions_.gain(region, bytes_moved(node.inputs[0], order), 1);
    define(node.outputs[0], from.stored, compose(from.order, order), region);
    return true;
  }

  /// The entries of `list` at `places`.
  ir::ValueId pick(ir::ValueId list, const Order& places) {
    const Tensor indices = Tensor::of<std::int64_t>({std::ssize(places)}, places);
    return add(Gather{}, {list, graph_.add_constant(indices)});
  }

  bool add_shape(const ir::Node& node) {
    if (!node.op.as<ShapeOf>() || !is_pending(node.inputs[0])) return false;
    const Form from = forms_[node.inputs[0]];
    define(node.outputs[0], pick(add(node.op, {from.stored}), from.order), {}, from.region);
    return true;
  }

  /// An operand, stored in `order`. One of a lower rank gets the axes that it broadcasts along.
  ir::ValueId in_order(ir::ValueId id, const Order& order, int region) {
    const Shape shape = graph_.type(id).shape;
    const int missing = static_cast<int>(order.size()) - shape.rank();
    if (is_pending(id) && missing == 0) {
      regions_.join(region, forms_[id].region);
      return transposed(forms_[id].stored, compose(forms_[id].order, inverse(order)), region);
    }
    materialize(id);
    if (shape.rank() == 0) return id;
    const ir::ValueId whole = missing == 0 ? id : add(Unsqueeze{identity_order(missing)}, {id});
    return transposed(whole, inverse(order), region, graph_.constant(id) != nullptr);
  }

  /// Whether a permuted node is likely to pay: it needs no Transposes that a later one cannot make
  /// up for.
  bool is_promising(const ir::Node& node, const Permuted& permutation) const {
    if (is_transposed_later_[node.outputs[0]]) return true;
    double spared = 0;
    double added = 0;
    for (const ir::ValueId id : std::span(permutation.operands).first(permutation.data)) {
      if (id == ir::no_value || graph_.constant(id)) continue;
      const Order needed = compose(forms_[id].order, inverse(permutation.input));
      if (forms_[id].order == permutation.input) {
        spared += bytes_of(graph_.type(id));
      } else if (!copies_.contains({forms_[id].stored, needed})) {
        added += bytes_of(graph_.type(id));
      }
    }
    const double left =
        is_identity(permutation.output) ? 0 : bytes_of(graph_.type(node.outputs[0]));
    return added <= spared / 4 && left <= spared;
  }

  bool add_permuted(const ir::Node& node) {
    ir::ValueId leader = ir::no_value;
    int rank = 0;
    for (const ir::ValueId id : std::span(node.inputs).first(count_data(node))) {
      if (id == ir::no_value) continue;
      if (!graph_.type(id).shape.has_rank()) return false;
      rank = std::max(rank, graph_.type(id).shape.rank());
      if (!is_pending(id)) continue;
      if (leader == ir::no_value || bytes_of(graph_.type(id)) > bytes_of(graph_.type(leader))) {
        leader = id;
      }
    }
    if (leader == ir::no_value || std::ssize(forms_[leader].order) != rank) return false;
    std::optional<Permuted> permutation = permuted(graph_, node, forms_[leader].order);
    if (!permutation || !is_promising(node, *permutation)) return false;

    const int region = forms_[leader].region;
    for (std::size_t i = 0; i < permutation->operands.size(); ++i) {
      ir::ValueId& id = permutation->operands[i];
      if (i >= permutation->data) materialize(id);
      if (i < permutation->data && id != ir::no_value)
        id = in_order(id, permutation->input, region);
    }
    if (permutation->has_axis_list)
      permutation->operands[1] = pick(permutation->operands[1], inverse(permutation->output));
    const ir::ValueId stored = add(permutation->op, permutation->operands);
    // A reader may have known more of the extents than `infer` does.
    for (int axis = 0; axis < std::ssize(permutation->output); ++axis) {
      graph_.values[stored].type.shape[static_cast<int>(permutation->output[axis])] =
          graph_.type(node.outputs[0]).shape[axis];
    }
    define(node.outputs[0], stored, permutation->output, region);
    return true;
  }

  std::vector<ir::Replacement> replacements() {
    std::vector<ir::Replacement> taken;
    editor_.for_each_node([&](const ir::Node& node) {
      const Form& form = forms_[node.outputs[0]];
      if (form.materialized != ir::no_value && regions_.is_no_worse(form.region)) {
        taken.push_back({node.outputs[0], form.materialized});
      }
    });
    return taken;
  }

  ir::Editor& editor_;
  ir::Graph& graph_;
  // These two are indexed by the original values.
  std::vector<bool> is_transposed_later_;
  std::vector<Form> forms_;
  Regions regions_;
  std::map<std::pair<ir::ValueId, Order>, Copy> copies_;
  const ir::Node* node_ = nullptr;  ///< the one at hand, before which new nodes go
};

}  // namespace

void move_transposes(ir::Editor& editor) {
  if (has_transpose(editor)) Mover(editor).run();
}

}  // namespace junco::passes
