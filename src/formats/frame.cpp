#include "formats/frame.hpp"

#include <algorithm>
#include <set>

#include "core/check.hpp"
#include "formats/term.hpp"
#include "graph/draws.hpp"
#include "ops/support/shapes.hpp"

namespace junco::formats {

/// A body that has been read, but lacks the inputs for what it captured.
struct Frame::Part {
  ir::Graph graph;
  std::map<ir::ValueId, ir::ValueId> imports;

  void add_captures(std::set<ir::ValueId>& captures, const ir::Graph& outer) const {
    for (const auto& [id, inner] : imports) {
      if (outer.constant(id) == nullptr) captures.insert(id);
    }
  }

  Subgraph finish(const std::set<ir::ValueId>& captures, const ir::Graph& outer) && {
    for (const ir::ValueId id : captures) {
      const ir::ValueId inner =
          imports.contains(id) ? imports[id] : graph.add_value(outer.type(id));
      graph.inputs.push_back({fmt::format("input {}", graph.inputs.size()), inner});
    }
    return ir::Access::subgraph_of(std::move(graph));
  }
};

ir::ValueId Frame::import(const Frame& owner, ir::ValueId id) {
  if (&owner == this || id == ir::no_value) return id;
  id = outer_->import(owner, id);
  if (const auto found = imports_.find(id); found != imports_.end()) return found->second;
  if (const Tensor* constant = outer_->graph.constant(id))
    return imports_[id] = graph.add_constant(*constant);
  TensorType type = outer_->graph.type(id);
  if (hides_extents_ && !type.quantization.axis())
    type.shape = ops::unknown_shape(type.shape.rank());
  return imports_[id] = graph.add_value(std::move(type));
}

ir::ValueId Frame::add_state(std::string name, const Tensor& initial) {
  graph.state.push_back(initial);
  return graph.add_input(std::move(name), initial.type());
}

ir::ValueId Frame::draws() {
  if (draws_ != ir::no_value) return draws_;
  if (outer_ == nullptr) {
    graph.random_state = static_cast<int>(graph.state.size());
    return draws_ = add_state("draws", Tensor(ir::draws_type()));
  }
  draws_ = import(*outer_, outer_->draws());
  if (turn_ == ir::no_value) return draws_;
  constexpr std::int64_t many_turns = 4294967311;  // a prime, so that nested loops keep every bit
  const Emitter emitter{graph, "draw"};
  return draws_ = Term(emitter, draws_) * many_turns + Term(emitter, turn_);
}

ir::ValueId Frame::draw(bool has_own_seed) {
  const Emitter emitter{graph, "draw"};
  const int counter = ir::draw_counter(has_own_seed);
  return Term(emitter, draws()).slice(0, counter, counter + 1);
}

void Frame::finish_draws() {
  if (draws_ == ir::no_value) return;
  const Emitter emitter{graph, "draw"};
  graph.outputs.push_back({"draws", Term(emitter, draws_) + 1});
}

Frame::Part Frame::read_part(const Branch& read, bool hides_extents) {
  Frame inner;
  inner.outer_ = this;
  inner.hides_extents_ = hides_extents;
  for (const ir::ValueId id : read(inner)) {
    inner.graph.outputs.push_back({fmt::format("output {}", inner.graph.outputs.size()), id});
  }
  return {std::move(inner.graph), std::move(inner.imports_)};
}

Frame::Part Frame::read_branch(const Branch& branch) {
  try {
    return read_part(branch, false);
  } catch (const InvalidModel&) {
    return read_part(branch, true);  // the condition may be what guards it against these shapes
  }
}

Results Frame::add_if(const std::string& name, ir::ValueId condition, const Branch& yes,
                      const Branch& no) {
  if (const Tensor* known = graph.constant(condition); known != nullptr && known->elements() == 1) {
    return known->values<bool>()[0] ? yes(*this) : no(*this);
  }
  Part first = read_branch(yes);
  Part second = read_branch(no);
  if (first.graph.outputs.empty() && second.graph.outputs.empty()) return {};
  std::set<ir::ValueId> captures;
  first.add_captures(captures, graph);
  second.add_captures(captures, graph);
  Results operands = {condition};
  operands.insert(operands.end(), captures.begin(), captures.end());
  const If op{std::move(first).finish(captures, graph), std::move(second).finish(captures, graph)};
  return Emitter{graph, name}.add_all(op, operands);
}

Results Frame::add_loop(const std::string& name, ir::ValueId limit, ir::ValueId condition,
                        const Results& carried, const Body& body) {
  std::vector<TensorType> types(carried.size());
  std::ranges::transform(carried, types.begin(), [&](ir::ValueId id) { return graph.type(id); });
  const auto read = [&](Frame& inner) {
    inner.turn_ = inner.graph.add_input("turn", {DType::i64});
    Results inputs;
    for (const TensorType& type : types)
      inputs.push_back(inner.graph.add_input(fmt::format("carried {}", inputs.size()), type));
    Results results = body(inner, inner.turn_, inputs);
    check(results.size() > types.size(),
          "the body gives {} values, but needs a condition and {} more", results.size(),
          types.size());
    return results;
  };
  // Forgets each extent that a turn may change, and says whether there was one.
  const auto widen = [&](const ir::Graph& inner) {
    const std::vector<TensorType> before = types;
    for (std::size_t i = 0; i < types.size(); ++i) {
      types[i].shape = ops::either(types[i].shape, inner.type(inner.outputs[i + 1].value).shape);
    }
    return types != before;
  };
  Part part = read_branch(read);
  while (widen(part.graph)) part = read_branch(read);

  std::set<ir::ValueId> captures;
  part.add_captures(captures, graph);
  Results operands = {limit, condition};
  operands.insert(operands.end(), carried.begin(), carried.end());
  operands.insert(operands.end(), captures.begin(), captures.end());
  return Emitter{graph, name}.add_all(
      Loop{std::move(part).finish(captures, graph), std::ssize(carried)}, operands);
}

}  // namespace junco::formats
