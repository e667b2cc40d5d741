#include <algorithm>

#include "formats/common.hpp"
#include "formats/movement.hpp"
#include "formats/onnx/converters/control/open_sequences.hpp"
#include "formats/onnx/converters/control/sequence_loop.hpp"
#include "formats/onnx/scope.hpp"
#include "formats/ranks.hpp"
#include "ops/support/arguments.hpp"

namespace junco::formats::onnx {
namespace {

proto::Graph graph_attribute(const Operation& op, std::string_view name) {
  const proto::Attribute* found = op.find(name, proto::AttributeType::graph);
  check(found != nullptr, "attribute \"{}\" is required", name);
  return proto::parse_graph(found->bytes);
}

Items items_of(std::span<const ir::ValueId> tensors) { return {tensors.begin(), tensors.end()}; }

Results tensors_of(std::span<const Item> items) {
  Results tensors(items.size());
  std::ranges::transform(items, tensors.begin(), &Item::tensor);
  return tensors;
}

struct SequencesDiffer : std::exception {};

/// Unless it `opens_sequences`, they pass through the If one tensor at a time.
Items add_conditional(const Operation& op, Scope& scope, bool opens_sequences) {
  std::optional<Items> outputs;
  const auto branch = [&](std::string_view name) {
    return [&, name](Frame& frame) {
      Items items = scope.read_subgraph(graph_attribute(op, name), frame, {});
      for (Item& item : items) {
        if (opens_sequences && item.is_sequence()) item = opened({frame.graph, op.name}, item);
      }
      check(!outputs || outputs->size() == items.size(),
            "the branches differ in their number of outputs");
      for (std::size_t i = 0; outputs && i < items.size(); ++i) {
        const Item& other = (*outputs)[i];
        const bool are_alike =
            items[i].kind == other.kind && items[i].values.size() == other.values.size();
        if (!are_alike && items[i].is_sequence() && other.is_sequence()) throw SequencesDiffer();
        check<Unsupported>(are_alike,
                           "an optional value that depends on the branch is not supported");
        items[i].rank = common_rank(items[i].rank, other.rank);
      }
      outputs = items;
      Results flat;
      for (const Item& item : items)
        flat.insert(flat.end(), item.values.begin(), item.values.end());
      return flat;
    };
  };
  const Results results =
      scope.frame().add_if(op.name, op[0], branch("then_branch"), branch("else_branch"));
  auto next = results.begin();
  for (Item& item : *outputs) {
    for (ir::ValueId& id : item.values) id = *next++;
  }
  return *outputs;
}

Items conditional(const Operation& op, const Items&, Scope& scope) {
  try {
    return add_conditional(op, scope, false);
  } catch (const SequencesDiffer&) {
    return add_conditional(op, scope, true);
  }
}

Items loop(const Operation& op, const Items& operands, Scope& scope) {
  const Items carried(operands.begin() + std::min<std::ptrdiff_t>(2, std::ssize(operands)),
                      operands.end());
  const auto is_tensor = [](const Item& item) { return item.kind == Item::Kind::tensor; };
  check(op.has(0) || op.has(1), "with no trip count and no condition, it would never end");

  const proto::Graph body = graph_attribute(op, "body");
  if (!std::ranges::all_of(carried, is_tensor)) return sequence_loop(op, body, carried, scope);
  const auto read_body = [&](Frame& frame, ir::ValueId turn, const Results& values) {
    const ir::ValueId yes = frame.graph.add_constant(Tensor::of<bool>({}, {true}));
    Items inputs = {turn, yes};
    inputs.insert(inputs.end(), values.begin(), values.end());
    Results results = tensors_of(scope.read_subgraph(body, frame, inputs));
    if (!op.has(1) && !results.empty()) results[0] = yes;  // a plain count ignores the condition
    return results;
  };
  return items_of(
      scope.frame().add_loop(op.name, op.input(0), op.input(1), tensors_of(carried), read_body));
}

/// How a Scan walks its inputs and lays out its outputs. An empty list stands for zeros.
struct Walk {
  std::int64_t scanned;
  Ints input_axes = {};
  Ints input_directions = {};
  Ints output_axes = {};
  Ints output_directions = {};
};

std::int64_t entry(const Ints& list, std::size_t index) {
  check(list.empty() || index < list.size(), "the list {} has no entry for item {}",
        ops::list_text(list), index);
  return list.empty() ? 0 : list[index];
}

Term reversed_along(const Term& x, std::int64_t axis) {
  return x.then(Slice{{-1}, {INT64_MIN}, {-1}, {axis}});
}

/// Moves a stack's axis of turns from the front to `axis`.
Term laid_out(const Term& stack, std::int64_t axis, bool is_reversed) {
  const Term ordered = is_reversed ? reversed_along(stack, 0) : stack;
  if (axis == 0) return ordered;
  const Emitter& op = emitter_of(stack);
  const auto move = [&](const Emitter& moving) -> Results {
    return {move_axis(moving[0], 0, axis)};
  };
  return {op, convert_operation(Emitter{op.graph, op.name, {ordered}}, move)[0]};
}

using Step = std::function<Results(Frame&, const Results& states_and_slices)>;

Results add_scan(Frame& outer, const std::string& name, const Results& operands, const Walk& walk,
                 const Step& step) {
  check(walk.scanned >= 1 && walk.scanned <= std::ssize(operands), "cannot scan {} of {} operands",
        walk.scanned, operands.size());
  const Emitter emitter{outer.graph, name};
  const Results states(operands.begin(), operands.end() - walk.scanned);
  std::vector<Term> sources;
  for (std::size_t i = 0; std::cmp_less(i, walk.scanned); ++i) {
    const Term x(emitter, operands[states.size() + i]);
    sources.push_back(
        entry(walk.input_directions, i) != 0 ? reversed_along(x, entry(walk.input_axes, i)) : x);
  }
  // The longest, so that a shorter one fails to be gathered.
  Term turns = sources[0].extent(entry(walk.input_axes, 0));
  for (std::size_t i = 1; i < sources.size(); ++i)
    turns = turns.with(BinaryKind::maximum, sources[i].extent(entry(walk.input_axes, i)));

  const auto read_body = [&](Frame& frame, ir::ValueId turn, Results inputs) {
    const Emitter inner{frame.graph, name};
    for (std::size_t i = 0; i < sources.size(); ++i) {
      inputs.push_back(
          inner.add(Gather{entry(walk.input_axes, i)}, {frame.import(outer, sources[i]), turn}));
    }
    Results results = step(frame, inputs);
    results.insert(results.begin(), Term::scalar(inner, DType::boolean, 1));
    return results;
  };
  Results results = outer.add_loop(name, turns, ir::no_value, states, read_body);
  for (std::size_t i = 0; states.size() + i < results.size(); ++i) {
    ir::ValueId& stack = results[states.size() + i];
    stack = laid_out({emitter, stack}, entry(walk.output_axes, i),
                     entry(walk.output_directions, i) != 0);
  }
  return results;
}

Step body_of(const Operation& op, Scope& scope) {
  return [&scope, body = graph_attribute(op, "body")](Frame& frame, const Results& inputs) {
    return tensors_of(scope.read_subgraph(body, frame, items_of(inputs)));
  };
}

Items scan(const Operation& op, const Items& operands, Scope& scope) {
  const auto list = [&](std::string_view name) { return op.integers(name).value_or(Ints{}); };
  const Walk walk{op.integer("num_scan_inputs").value_or(0), list("scan_input_axes"),
                  list("scan_input_directions"), list("scan_output_axes"),
                  list("scan_output_directions")};
  return items_of(add_scan(scope.frame(), op.name, tensors_of(operands), walk, body_of(op, scope)));
}

/// In opset 8 every operand has a batch axis, so it is a scan over that, of scans.
Items batched_scan(const Operation& op, const Items& operands, Scope& scope) {
  check<Unsupported>(!op.has(0), "sequence_lens is not supported");
  check_count("operands", operands.size(), 2, any_number);
  const Results batched = tensors_of(std::span(operands).subspan(1));
  const Walk walk{
      op.integer("num_scan_inputs").value_or(0), {}, op.integers("directions").value_or(Ints{})};
  const auto scan_one = [&](Frame& frame, const Results& inputs) {
    return add_scan(frame, op.name, inputs, walk, body_of(op, scope));
  };
  return items_of(add_scan(scope.frame(), op.name, batched, {std::ssize(batched)}, scan_one));
}

Items sequence_map(const Operation& op, const Items& operands, Scope& scope) {
  const proto::Graph body = graph_attribute(op, "body");
  const std::size_t length = operands[0].tensors().size();
  Items results(body.outputs.size(), Item::sequence({}));
  for (std::size_t i = 0; i < length; ++i) {
    Items inputs = operands;
    for (Item& input : inputs) {
      if (!input.is_sequence()) continue;
      check(input.tensors().size() == length, "sequences of {} and {} tensors differ in length",
            length, input.values.size());
      input = Item(input.values[i]);
    }
    const Items outputs = scope.read_subgraph(body, scope.frame(), inputs);
    for (std::size_t k = 0; k < outputs.size(); ++k)
      results[k].values.push_back(outputs[k].tensor());
  }
  return results;
}

constexpr std::string_view scan_attributes =
    "body num_scan_inputs scan_input_axes scan_input_directions scan_output_axes "
    "scan_output_directions";

constexpr ScopedConverter control_table[] = {
    {{"If", 1, nullptr, "then_branch else_branch", 1, 1, any_number}, conditional},
    {{"Loop", 1, nullptr, "body", 0, any_number, any_number}, loop},
    {{"Scan", 9, nullptr, scan_attributes, 1, any_number, any_number}, scan},
    {{"Scan", 8, nullptr, "body num_scan_inputs directions", 0, any_number, any_number},
     batched_scan},
    {{"SequenceMap", 17, nullptr, "body", 1, any_number, any_number}, sequence_map},
};

}  // namespace

std::span<const ScopedConverter> control_converters() { return control_table; }

}  // namespace junco::formats::onnx
