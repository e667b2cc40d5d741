#include "formats/onnx/converters/control/sequence_loop.hpp"

#include <algorithm>

#include "core/budget.hpp"
#include "formats/onnx/converters/control/open_sequences.hpp"

namespace junco::formats::onnx {
namespace {

/// Empty if it is not known. A loop without a first condition ignores the later ones.
std::optional<bool> goes_on(const Operation& op, ir::ValueId condition) {
  if (!op.has(1)) return true;
  const Tensor* known = op.graph.constant(condition);
  if (known == nullptr || known->elements() != 1) return {};
  return known->values<bool>()[0];
}

/// Empty if the number of turns proves to be unknown.
std::optional<Items> unrolled(const Operation& op, const proto::Graph& body, Items carried,
                              Scope& scope) {
  const std::optional<Ints> limit = op.known_list(0);
  if (!limit || limit->size() != 1) return {};
  std::vector<std::vector<Term>> stacks(body.outputs.size() - 1 - carried.size());
  ir::ValueId condition = op.input(1);
  for (std::int64_t turn = 0; turn < limit->front(); ++turn) {
    const std::optional<bool> runs = goes_on(op, condition);
    if (!runs) return {};
    if (!*runs) break;
    count_node();
    Items inputs = {Item(Term::scalar(op, DType::i64, static_cast<double>(turn))),
                    Item(Term::scalar(op, DType::boolean, 1))};
    inputs.insert(inputs.end(), carried.begin(), carried.end());
    const Items outputs = scope.read_subgraph(body, scope.frame(), inputs);
    condition = outputs[0].tensor();
    std::copy_n(outputs.begin() + 1, carried.size(), carried.begin());
    for (std::size_t i = 0; i < stacks.size(); ++i) {
      stacks[i].push_back(Term(op, outputs[1 + carried.size() + i].tensor()).unsqueeze({0}));
    }
  }
  for (const std::vector<Term>& slices : stacks) carried.emplace_back(concat(slices));
  return carried;
}

/// Gives `items` new values, and makes a tensor of each value that is left over.
Items refilled(Items items, const Results& values) {
  auto next = values.begin();
  for (Item& item : items) {
    for (ir::ValueId& id : item.values) id = *next++;
  }
  items.insert(items.end(), next, values.end());
  return items;
}

Items at_run_time(const Operation& op, const proto::Graph& body, Items carried, Scope& scope) {
  Results first_values;
  for (Item& item : carried) {
    item = item.is_sequence() ? opened(op, item) : Item(item.tensor());
    first_values.insert(first_values.end(), item.values.begin(), item.values.end());
  }
  bool has_stale_rank = false;  // whether the body was read for a rank that a turn changes
  const auto read_body = [&](Frame& frame, ir::ValueId turn, const Results& values) {
    const Emitter inner{frame.graph, op.name};
    const ir::ValueId yes = Term::scalar(inner, DType::boolean, 1);
    Items inputs = refilled(carried, values);
    inputs.insert(inputs.begin(), {turn, yes});
    const Items outputs = scope.read_subgraph(body, frame, inputs);
    Results results = {op.has(1) ? outputs[0].tensor() : yes};
    for (std::size_t i = 0; i + 1 < outputs.size(); ++i) {
      if (i >= carried.size() || !carried[i].is_sequence()) {
        results.push_back(outputs[i + 1].tensor());
        continue;
      }
      const Item next = opened(inner, outputs[i + 1]);
      const std::optional<int> rank = common_rank(carried[i].rank, next.rank);
      has_stale_rank = has_stale_rank || (rank == unknown_rank && carried[i].rank != rank);
      carried[i].rank = rank;
      results.insert(results.end(), next.values.begin(), next.values.end());
    }
    return results;
  };
  const Results results =
      scope.frame().add_loop(op.name, op.input(0), op.input(1), first_values, read_body);
  if (has_stale_rank) {
    op.graph.nodes.pop_back();
    return at_run_time(op, body, refilled(std::move(carried), first_values), scope);
  }
  return refilled(std::move(carried), results);
}

}  // namespace

Items sequence_loop(const Operation& op, const proto::Graph& body, const Items& carried,
                    Scope& scope) {
  check(body.outputs.size() > carried.size(),
        "the body gives {} values, but needs a condition and {} more", body.outputs.size(),
        carried.size());
  if (std::optional<Items> results = unrolled(op, body, carried, scope)) return *std::move(results);
  return at_run_time(op, body, carried, scope);
}

}  // namespace junco::formats::onnx
