#include "formats/steps.hpp"

#include "core/check.hpp"

namespace junco::formats {
namespace {

/// Beyond this, the nodes cost more to plan than a Loop costs to run.
constexpr std::int64_t most_unrolled = 64;

template <class Function>
Terms each(const Terms& terms, const Function& function) {
  Terms results;
  results.reserve(terms.size());
  for (const Term& term : terms) results.push_back(function(term));
  return results;
}

Stepped unroll(std::int64_t length, const Terms& sequences, const Terms& carried,
               const StepFormula& formula) {
  Stepped all{carried, {}};
  std::vector<Terms> stacks;
  for (std::int64_t turn = 0; turn < length; ++turn) {
    const auto slice = [&](const Term& x) { return x.slice(0, turn, turn + 1).squeeze({0}); };
    Stepped step = formula(each(sequences, slice), all.carried);
    all.carried = std::move(step.carried);
    stacks.resize(step.results.size());
    for (std::size_t i = 0; i < stacks.size(); ++i) {
      stacks[i].push_back(step.results[i].unsqueeze({0}));
    }
  }
  for (const Terms& stack : stacks) all.results.push_back(concat(stack));
  return all;
}

Stepped loop(const Terms& sequences, const Terms& carried, const StepFormula& formula) {
  const Emitter& outer = emitter_of(sequences[0]);
  ir::Graph body;
  const Emitter inner{body, outer.name};
  std::vector<ir::ValueId> operands = {sequences[0].extent(0).squeeze({0}), ir::no_value};
  const auto add_input = [&](TensorType type) {
    return Term(inner,
                body.add_input(fmt::format("input_{}", body.inputs.size()), std::move(type)));
  };
  const auto pass_in = [&](const Term& x) {
    operands.push_back(x);
    return add_input(x.type());
  };
  const auto add_output = [&](const Term& x) {
    body.outputs.push_back({fmt::format("output_{}", body.outputs.size()), x});
  };

  const Term turn = add_input({DType::i64});
  const Terms before = each(carried, pass_in);
  const Terms slices =
      each(sequences, [&](const Term& x) { return pass_in(x).then(Gather{}, {turn}); });
  const Stepped step = formula(slices, before);
  add_output(Term::scalar(inner, DType::boolean, 1));
  for (const Term& x : step.carried) add_output(x);
  for (const Term& x : step.results) add_output(x);

  Stepped all;
  const Loop node{ir::Access::subgraph_of(std::move(body)), std::ssize(carried)};
  for (const ir::ValueId id : outer.add_all(node, operands)) {
    (all.carried.size() < carried.size() ? all.carried : all.results).emplace_back(outer, id);
  }
  return all;
}

}  // namespace

Stepped step_through(const Terms& sequences, const Terms& carried, const StepFormula& formula) {
  check(sequences[0].rank() > 0, "a sequence cannot be a scalar");
  const std::int64_t length = sequences[0].type().shape[0];
  const bool is_short = length > 0 && length <= most_unrolled;
  return is_short ? unroll(length, sequences, carried, formula) : loop(sequences, carried, formula);
}

}  // namespace junco::formats
