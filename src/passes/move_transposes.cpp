#include <algorithm>
#include <map>
#include <numeric>
#include <utility>

#include "passes/layout/permuted.hpp"
#include "passes/layout/regions.hpp"
#include "passes/passes.hpp"

// A Transpose's result is "pending": its operand stores it, in another order. A node that can work
// on stored tensors gets a twin that does, and its result is pending too. A pending value is really
// transposed only for a user that needs it so. Values that are linked in this way form a region,
// which takes the twins if they transpose no more than the original nodes do.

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

/// For each value, whether it reaches a Transpose through nodes that may have twins.
std::vector<bool> find_transposed_later(const ir::Graph& graph) {
  std::vector<bool> reaches(graph.values.size());
  for (auto node = graph.nodes.rbegin(); node != graph.nodes.rend(); ++node) {
    if (node->op.as<Transpose>()) reaches[node->inputs[0]] = true;
    for (std::size_t i = 0; reaches[node->outputs[0]] && i < count_data(*node); ++i) {
      if (node->inputs[i] != ir::no_value) reaches[node->inputs[i]] = true;
    }
  }
  return reaches;
}

class Mover {
 public:
  explicit Mover(ir::Graph& graph)
      : graph_(graph),
        is_transposed_later_(find_transposed_later(graph)),
        forms_(graph.values.size()) {
    for (std::size_t id = 0; id < forms_.size(); ++id) forms_[id].stored = static_cast<int>(id);
  }

  void run() {
    for (const ir::Node& node : std::exchange(graph_.nodes, {})) {
      name_ = node.name;
      if (!add_transpose(node) && !add_shape(node) && !add_twin(node)) {
        for (const ir::ValueId id : node.inputs) settle(id);
      }
      graph_.nodes.push_back(node);
    }
    for (const ir::Port& output : graph_.outputs) settle(output.value);
    replace();
  }

 private:
  /// How one of the original values is held.
  struct Form {
    ir::ValueId stored = ir::no_value;
    Order order = {};  ///< empty unless the value is pending
    int region = -1;
    /// What stands for the value itself, if its region takes the twins.
    ir::ValueId settled = ir::no_value;
  };
  struct Copy {
    ir::ValueId value;
    int region;
  };

  bool is_pending(ir::ValueId id) const { return id != ir::no_value && !forms_[id].order.empty(); }

  ir::ValueId add(const Op& op, std::vector<ir::ValueId> operands) {
    while (operands.back() == ir::no_value) operands.pop_back();
    return graph_.add_node(op, operands, name_);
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

  void settle(ir::ValueId id) {
    if (!is_pending(id)) return;
    forms_[id].settled = transposed(forms_[id].stored, forms_[id].order, forms_[id].region);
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
    settle(id);
    if (shape.rank() == 0) return id;
    const ir::ValueId whole = missing == 0 ? id : add(Unsqueeze{identity_order(missing)}, {id});
    return transposed(whole, inverse(order), region, graph_.constant(id) != nullptr);
  }

  /// Whether a twin is likely to pay: it needs no Transposes that a later one cannot make up for.
  bool is_promising(const ir::Node& node, const Permuted& twin) const {
    if (is_transposed_later_[node.outputs[0]]) return true;
    double spared = 0;
    double added = 0;
    for (const ir::ValueId id : std::span(twin.operands).first(twin.data)) {
      if (id == ir::no_value || graph_.constant(id)) continue;
      const Order needed = compose(forms_[id].order, inverse(twin.input));
      if (forms_[id].order == twin.input) {
        spared += bytes_of(graph_.type(id));
      } else if (!copies_.contains({forms_[id].stored, needed})) {
        added += bytes_of(graph_.type(id));
      }
    }
    const double left = is_identity(twin.output) ? 0 : bytes_of(graph_.type(node.outputs[0]));
    return added <= spared / 4 && left <= spared;
  }

  bool add_twin(const ir::Node& node) {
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
    std::optional<Permuted> twin = permuted(graph_, node, forms_[leader].order);
    if (!twin || !is_promising(node, *twin)) return false;

    const int region = forms_[leader].region;
    for (std::size_t i = 0; i < twin->operands.size(); ++i) {
      ir::ValueId& id = twin->operands[i];
      if (i >= twin->data) settle(id);
      if (i < twin->data && id != ir::no_value) id = in_order(id, twin->input, region);
    }
    if (twin->has_axis_list) twin->operands[1] = pick(twin->operands[1], inverse(twin->output));
    const ir::ValueId stored = add(twin->op, twin->operands);
    // A reader may have known more of the extents than `infer` does.
    for (int axis = 0; axis < std::ssize(twin->output); ++axis) {
      graph_.values[stored].type.shape[static_cast<int>(twin->output[axis])] =
          graph_.type(node.outputs[0]).shape[axis];
    }
    define(node.outputs[0], stored, twin->output, region);
    return true;
  }

  void replace() {
    std::vector<ir::ValueId> current(graph_.values.size());
    std::iota(current.begin(), current.end(), 0);
    for (ir::Node& node : graph_.nodes) {
      for (ir::ValueId& id : node.inputs) id = id == ir::no_value ? id : current[id];
      const ir::ValueId result = node.outputs[0];
      if (result >= std::ssize(forms_) || forms_[result].settled == ir::no_value) continue;
      if (regions_.is_no_worse(forms_[result].region))
        current[result] = current[forms_[result].settled];
    }
    for (ir::Port& output : graph_.outputs) output.value = current[output.value];
  }

  ir::Graph& graph_;
  // These two are indexed by the original values.
  std::vector<bool> is_transposed_later_;
  std::vector<Form> forms_;
  Regions regions_;
  std::map<std::pair<ir::ValueId, Order>, Copy> copies_;
  std::string name_;  ///< of the node at hand
};

}  // namespace

void move_transposes(ir::Graph& graph) {
  const auto is_transpose = [](const ir::Node& node) { return node.op.as<Transpose>() != nullptr; };
  if (std::ranges::none_of(graph.nodes, is_transpose)) return;
  Mover(graph).run();
  remove_dead_nodes(graph);
}

}  // namespace junco::passes
