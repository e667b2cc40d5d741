#include "plan/units.hpp"

#include <algorithm>
#include <cstring>
#include <set>
#include <unordered_map>

#include "graph/composites.hpp"
#include "graph/view.hpp"
#include "ops/dispatch.hpp"

namespace junco::plan {
namespace {

/// Constants of up to so many elements may be built into a step, and are compared by their bytes.
constexpr std::int64_t most_compared_elements = 16;

/// Whether the node's steps do as well with a constant that they see only when they run.
bool reads_constants_late(const ir::Node& node) {
  return ir::is_elementwise(node.op) || ir::as<ir::Elementwise>(node.op) ||

         ops::is_one_of<Normalize, Concat, Rotate, Attend>(node.op);
}

bool is_hidden(const ir::Graph& graph, const ir::Node& node, ir::ValueId id) {
  return graph.constant(id) && graph.constant(id)->elements() > most_compared_elements &&
         reads_constants_late(node);
}

/// Calls `visit` with each value that the node or its body has, in a fixed order.
template <class Visit>
void for_each_value(const ir::Node& node, const Visit& visit) {
  std::ranges::for_each(node.inputs, visit);
  std::ranges::for_each(node.outputs, visit);
  for (const ir::Node& inner : node.body) for_each_value(inner, visit);
}

std::vector<ir::ValueId> values_of(const ir::Node& node) {
  std::vector<ir::ValueId> values;
  for_each_value(node, [&](ir::ValueId id) { values.push_back(id); });
  return values;
}

bool have_same_operators(const ir::Node& a, const ir::Node& b) {
  return a.backend == b.backend && a.is_view == b.is_view && a.inputs.size() == b.inputs.size() &&
         a.outputs.size() == b.outputs.size() && ir::are_equal(a.op, b.op) &&
         std::ranges::equal(a.body, b.body, have_same_operators);
}

bool have_same_elements(const ir::Value& a, const ir::Value& b) {
  if (!a.constant || !b.constant) {
    const auto elements = [](const ir::Value& value) {
      return ir::is_bound(value) ? value.symbolic->elements : ir::Dims();
    };
    return !a.constant && !b.constant && elements(a) == elements(b);
  }
  return a.constant.elements() <= most_compared_elements &&
         std::memcmp(a.constant.data(), b.constant.data(), a.constant.bytes()) == 0;
}

/// Whether the steps of one would serve the other, given its addresses.
bool are_alike(const ir::Graph& graph, const ir::Node& a, const ir::Node& b) {
  if (!have_same_operators(a, b)) return false;
  const std::vector<ir::ValueId> of_a = values_of(a);
  const std::vector<ir::ValueId> of_b = values_of(b);
  for (std::size_t i = 0; i < of_a.size(); ++i) {
    const ir::ValueId x = of_a[i];
    const ir::ValueId y = of_b[i];
    if (std::ranges::find(of_a, x) - of_a.begin() != std::ranges::find(of_b, y) - of_b.begin()) {
      return false;
    }
    if (x == y && ir::strided_view(graph, x) == nullptr) continue;
    if (x == ir::no_value || y == ir::no_value) return false;
    const ir::View* x_view = ir::strided_view(graph, x);
    const ir::View* y_view = ir::strided_view(graph, y);
    const bool have_same_strides =
        x_view && y_view ? x_view->axes == y_view->axes &&
                               (x_view->buffer == a.outputs[0]) == (y_view->buffer == b.outputs[0])
                         : x_view == y_view;
    if (graph.type(x) != graph.type(y) || ir::dims_of(graph, x) != ir::dims_of(graph, y) ||
        !have_same_strides) {
      return false;
    }
    const bool are_hidden = is_hidden(graph, a, x) && is_hidden(graph, b, y);
    if (!are_hidden && !have_same_elements(graph.values[x], graph.values[y])) return false;
  }
  return true;
}

/// A product's steps hold its own weights, and may read values that are not its operands.
bool may_share(const ir::Node& node) {
  constexpr std::size_t most_operands = 64;
  return !ir::has_layers(node.op) && !ir::as<ir::Product>(node.op) && !node.op.as<Conv>() &&
         node.inputs.size() <= most_operands;
}

Unit unit_for(const ir::Graph& graph, int index) {
  const ir::Node& node = graph.nodes[index];
  Unit unit{.node = index, .shape_operands = bound_shape_operands(graph, node)};
  for_each_value(node, [&](ir::ValueId id) {
    if (id == ir::no_value) return;
    if (ir::has_open_dims(graph.values[id])) unit.open_values.push_back(id);
    // A convolution counts the channels of what it has a slice of.
    const ir::View* view = may_share(node) ? nullptr : ir::strided_view(graph, id);
    if (view && ir::has_open_dims(graph.values[view->buffer]))
      unit.open_values.push_back(view->buffer);
  });
  std::ranges::sort(unit.open_values);
  const auto repeats = std::ranges::unique(unit.open_values);
  unit.open_values.erase(repeats.begin(), repeats.end());
  return unit;
}

void add_symbols(const ir::Dims& dims, std::set<int>& symbols) {
  for (const ir::Dim& dim : dims) {
    for (const int symbol : dim.symbols()) symbols.insert(symbol);
  }
}

std::set<int> symbols_of(const ir::Graph& graph, const Unit& unit) {
  std::set<int> symbols;
  for (const ir::ValueId id : unit.open_values)
    add_symbols(graph.values[id].symbolic->dims, symbols);
  for (const ir::ValueId id : unit.shape_operands) {
    add_symbols(graph.values[id].symbolic->elements, symbols);
  }
  for_each_value(graph.nodes[unit.node], [&](ir::ValueId id) {
    const ir::View* view = ir::strided_view(graph, id);
    if (view == nullptr) return;
    for (const auto& [extent, stride] : ir::joined(view->axes))
      add_symbols({extent, stride}, symbols);
  });
  return symbols;
}

void find_key_symbols(Program& program) {
  std::set<int> all;
  add_symbols(program.sizes, all);
  for (const ir::Port& output : program.graph.outputs) {
    add_symbols(ir::dims_of(program.graph, output.value), all);
  }
  std::vector<std::set<int>> by_unit;
  for (const Unit& unit : program.units) {
    by_unit.push_back(symbols_of(program.graph, unit));
    all.insert(by_unit.back().begin(), by_unit.back().end());
  }
  program.key_symbols.assign(all.begin(), all.end());
  for (std::size_t i = 0; i < by_unit.size(); ++i) {
    for (const int symbol : by_unit[i]) {
      const auto place = std::ranges::lower_bound(program.key_symbols, symbol);
      program.units[i].symbols |= std::uint64_t{1} << (place - program.key_symbols.begin()) % 64;
    }
  }
}

}  // namespace

std::vector<ir::ValueId> bound_shape_operands(const ir::Graph& graph, const ir::Node& node) {
  std::vector<ir::ValueId> operands;
  for (std::size_t i = 0; i < node.inputs.size() && !ir::is_composite(node.op); ++i) {
    const ir::ValueId id = node.inputs[i];
    if (id != ir::no_value && ir::is_bound(graph.values[id]) && ops::is_shape_operand(node.op, i)) {
      operands.push_back(id);
    }
  }
  return operands;
}

void find_units(Program& program) {
  // Few nodes that are not alike have the same operator and size, but a hostile graph's may.
  constexpr int most_comparisons = 16;
  const ir::Graph& graph = program.graph;
  std::unordered_multimap<std::size_t, int> shareable;
  for (int index = 0; index < std::ssize(graph.nodes); ++index) {
    const ir::Node& node = graph.nodes[index];
    Unit own = unit_for(graph, index);
    int found = -1;
    // A node with no open shape is lowered only once, and does best with its own constants.
    const bool shares = !own.open_values.empty() && may_share(node);
    const std::size_t key =
        (graph.type(node.outputs[0]).bytes() * 31 + node.body.size()) * 64 + node.op.index();
    auto [candidate, end] = shareable.equal_range(key);
    for (int tries = 0; shares && found < 0 && candidate != end && tries < most_comparisons;
         ++candidate, ++tries) {
      const ir::Node& other = graph.nodes[program.units[candidate->second].node];
      if (are_alike(graph, other, node)) found = candidate->second;
    }
    if (found < 0) {
      if (shares) shareable.emplace(key, std::ssize(program.units));
      program.unit_of_node.push_back(static_cast<int>(program.units.size()));
      program.units.push_back(std::move(own));
      continue;
    }
    program.unit_of_node.push_back(found);
    Unit& unit = program.units[found];
    const ir::Node& first = graph.nodes[unit.node];
    if (!unit.hidden_constants.empty()) continue;
    std::ranges::copy_if(first.inputs, std::back_inserter(unit.hidden_constants),
                         [&](ir::ValueId id) { return is_hidden(graph, first, id); });
  }
  find_key_symbols(program);
}

UnitInstance::UnitInstance(const Unit& unit, ir::Graph& graph, ir::SymbolValues symbols)
    : unit_(unit), graph_(graph) {
  for (const ir::ValueId id : unit.open_values) {
    ir::Value& value = graph.values[id];
    const ir::Dims& dims = value.symbolic->dims;
    for (int axis = 0; axis < std::ssize(dims); ++axis)
      value.type.shape[axis] = dims[axis].at(symbols);
  }
  for (const ir::ValueId id : unit.shape_operands) {
    ir::Value& value = graph.values[id];
    value.constant = ir::tensor_at(value.type, value.symbolic->elements, symbols);
  }
  hidden_.reserve(unit.hidden_constants.size());
  for (const ir::ValueId id : unit.hidden_constants) {
    hidden_.push_back(std::exchange(graph.values[id].constant, {}));
  }
}

UnitInstance::~UnitInstance() {
  for (const ir::ValueId id : unit_.shape_operands) graph_.values[id].constant = {};
  for (std::size_t i = hidden_.size(); i-- > 0;) {
    graph_.values[unit_.hidden_constants[i]].constant = std::move(hidden_[i]);
  }
}

}  // namespace junco::plan
