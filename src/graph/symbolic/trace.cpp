#include "graph/symbolic/trace.hpp"

#include <algorithm>
#include <iterator>
#include <set>

#include <fmt/format.h>

#include "core/budget.hpp"
#include "core/check.hpp"
#include "graph/control.hpp"
#include "graph/propagate.hpp"
#include "graph/symbolic/infer.hpp"
#include "ops/dispatch.hpp"

namespace junco::ir {
namespace {

class Tracer {
 public:
  Tracer(Graph& graph, const Inputs& inputs, Symbols& symbols, Folding folding)
      : graph_(graph),
        inputs_(inputs),
        symbols_(symbols),
        inference_(graph, symbols),
        folds_all_(folding == Folding::all),
        decides_shape_(find_shape_values(graph)) {
    track_new_values();
    for (std::size_t i = 0; i < graph.inputs.size(); ++i) {
      if (!inputs.open_dims[i].empty()) facts_[graph.inputs[i].value].inputs = bit_of(i);
    }
  }

  std::vector<Node> run() && {
    // The next node is the last, so that an If's branch can take its place.
    std::vector<Node> open = std::exchange(graph_.nodes, {});
    std::ranges::reverse(open);
    std::vector<Node> waiting;
    while (!open.empty()) {
      Node node = std::move(open.back());
      open.pop_back();
      spend(std::ssize(node.inputs));
      for (ValueId& id : node.inputs) id = current(id);
      if (const bool is_ready = has_operands(node); is_ready && node.op.as<If>()) {
        inline_branch(node, open);
      } else if (!is_ready || !trace_node(node)) {
        for (const ValueId id : node.outputs) facts_[id].waits = true;
        waiting.push_back(std::move(node));
      }
    }
    for (Port& output : graph_.outputs) output.value = current(output.value);
    for (Value& value : graph_.values) simplify(value, symbols_);
    return waiting;
  }

 private:
  struct Facts {
    ValueId replacement = no_value;
    bool waits = false;
    std::uint64_t inputs = 0;  // a bit for each with open dimensions that it depends on
  };

  static std::uint64_t bit_of(std::size_t input) { return std::uint64_t{1} << input % 64; }

  void track_new_values() {
    facts_.resize(graph_.values.size());
    decides_shape_.resize(graph_.values.size(), true);
  }

  ValueId current(ValueId id) const {
    while (id != no_value && facts_[id].replacement != no_value) id = facts_[id].replacement;
    return id;
  }

  bool has_operands(const Node& node) const {
    for (std::size_t i = 0; i < node.inputs.size(); ++i) {
      const ValueId id = node.inputs[i];
      if (id == no_value) continue;
      const bool is_known = graph_.constant(id) || is_bound(graph_.values[id]);
      if (facts_[id].waits || (!is_known && ops::is_shape_operand(node.op, i))) return false;
    }
    return true;
  }

  void inline_branch(const Node& node, std::vector<Node>& open) {
    const Example example(graph_, node, symbols_);
    blaming(node, [&] { ops::infer(node.op, example.operands()); });
    const bool condition = symbols_.fix(example.elements(0)[0]) != 0;
    const auto own = std::ssize(graph_.nodes);
    const std::vector<ValueId> results = append_branch(graph_, node, condition);
    open.insert(open.end(), std::make_move_iterator(graph_.nodes.rbegin()),
                std::make_move_iterator(graph_.nodes.rend() - own));
    graph_.nodes.erase(graph_.nodes.begin() + own, graph_.nodes.end());
    track_new_values();
    for (std::size_t i = 0; i < results.size(); ++i)
      facts_[node.outputs[i]].replacement = results[i];
  }

  /// Moves the node into the graph, unless its results are known without it. False, with the node
  /// left as it is, if their shapes are known only by running it.
  bool trace_node(Node& node) {
    const std::uint64_t inputs = inputs_behind(node);
    bool decides_shape = false;
    for (const ValueId id : node.outputs) {
      facts_[id].inputs = inputs;
      decides_shape |= decides_shape_[id];
    }
    bool is_traced = true;
    blaming(node, [&] {
      if ((folds_all_ || decides_shape) && fold(graph_, node)) return;
      is_traced = !ops::depends_on_data(node.op);
      if (!is_traced) return;
      inference_.infer(node);
      if (!reads_symbols(node) || !inference_.bind_elements(node, decides_shape)) {
        graph_.nodes.push_back(std::move(node));
      }
    });
    return is_traced;
  }

  bool reads_symbols(const Node& node) const {
    return std::ranges::any_of(
        node.inputs, [&](ValueId id) { return id != no_value && graph_.values[id].symbolic; });
  }

  std::uint64_t inputs_behind(const Node& node) const {
    std::uint64_t inputs = 0;
    for (const ValueId id : node.inputs) inputs |= id == no_value ? 0 : facts_[id].inputs;
    return inputs;
  }

  /// Such as `; input "mask" has batch = 2, length = 5`. It names each dimension once.
  std::string describe_inputs(std::uint64_t bits) const {
    constexpr int most_named = 6;
    std::string text;
    std::set<std::string> said;
    for (std::size_t i = 0, named = 0; i < graph_.inputs.size() && named < most_named; ++i) {
      const std::vector<std::string>& dims = inputs_.open_dims[i];
      if ((bits & bit_of(i)) == 0 || dims.empty() || graph_.inputs[i].name.empty()) continue;
      const std::string list = fmt::format("{}", fmt::join(dims, ", "));
      if (!said.insert(list).second) continue;
      text += fmt::format("; input \"{}\" has {}", graph_.inputs[i].name, list);
      ++named;
    }
    return text;
  }

  template <class Body>
  void blaming(const Node& node, const Body& body) const {
    try {
      with_context([&] { return describe(node); }, body);
    } catch (const BadInput& error) {
      throw BadInput(error.what() + describe_inputs(inputs_behind(node)));
    }
  }

  Graph& graph_;
  const Inputs& inputs_;
  Symbols& symbols_;
  Inference inference_;
  bool folds_all_;
  std::vector<bool> decides_shape_;
  std::vector<Facts> facts_;
};

}  // namespace

std::vector<Node> trace(Graph& graph, const Inputs& inputs, Symbols& symbols, Folding folding) {
  return Tracer(graph, inputs, symbols, folding).run();
}

void trace_new_values(Graph& graph, Symbols& symbols) {
  Inference inference(graph, symbols);
  const auto is_new = [&](ValueId id) {
    return !graph.values[id].symbolic && !graph.type(id).shape.is_static();
  };
  bool has_any = false;
  for (const Node& node : graph.nodes) {
    if (std::ranges::none_of(node.outputs, is_new)) continue;
    inference.infer(node);
    has_any = true;
  }
  if (!has_any) return;
  for (Value& value : graph.values) simplify(value, symbols);
}

}  // namespace junco::ir
