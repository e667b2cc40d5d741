#include <algorithm>

#include "formats/classes.hpp"
#include "formats/common.hpp"
#include "formats/tflite/converters/attention.hpp"
#include "formats/tflite/converters/stablehlo/stablehlo_bodies.hpp"
#include "formats/tflite/scope.hpp"

// Every variable that changes passes through each If and Loop, after the operator's own values.

namespace junco::formats::tflite {
namespace {

Items imported(Items items, const Scope& from, Frame& to) {
  for (Item& item : items) item.value = to.import(from.frame(), item.value);
  return items;
}

Results imported_variables(const Scope& from, Frame& to) {
  Results variables = from.variables();
  for (ir::ValueId& id : variables) id = to.import(from.frame(), id);
  return variables;
}

/// The places of the values among `items`, and then of the variables that may change.
std::vector<ir::ValueId*> passing(Items& items, Results& variables, const Reading& reading) {
  std::vector<ir::ValueId*> places;
  for (Item& item : items) {
    if (!item.variable) places.push_back(&item.value);
  }
  for (std::size_t i = 0; i < variables.size(); ++i) {
    if (reading.variables.all[i].is_changed && variables[i] != ir::no_value)
      places.push_back(&variables[i]);
  }
  return places;
}

Results pack(Items items, Results variables, const Reading& reading) {
  Results values;
  for (const ir::ValueId* place : passing(items, variables, reading)) values.push_back(*place);
  return values;
}

void unpack(const Results& values, Items& items, Results& variables, const Reading& reading) {
  const std::vector<ir::ValueId*> places = passing(items, variables, reading);
  check(places.size() == values.size(), "the subgraphs pass on {} and {} values", places.size(),
        values.size());
  for (std::size_t i = 0; i < places.size(); ++i) *places[i] = values[i];
}

void check_same_handles(const Items& a, const Items& b) {
  check(a.size() == b.size(), "the subgraphs pass on {} and {} values", a.size(), b.size());
  check<Unsupported>(std::ranges::equal(a, b, {}, &Item::variable, &Item::variable),
                     "a resource that is chosen at run time is not supported");
}

void check_no_first_values(const Results& inside, const Scope& outside) {
  const auto has_value = [](ir::ValueId id) { return id != ir::no_value; };
  check<Unsupported>(std::ranges::equal(inside, outside.variables(), {}, has_value, has_value),
                     "a variable that gets its first value in a branch or a loop is not supported");
}

/// Runs the first subgraph whose test holds, and the last, which has none, if no test does.
Items choose(const Operation& op, Scope& scope, const Items& operands,
             std::span<const std::int32_t> subgraphs, const Results& tests) {
  const NestingLevel level(scope.reading().depth);
  std::optional<Items> outputs;
  std::function<Results(Frame&, std::size_t)> read_from = [&](Frame& frame, std::size_t first) {
    const auto taken = [&](Frame& inner) {
      Results variables = imported_variables(scope, inner);
      const Items items = Scope(scope.reading(), inner, subgraphs[first], variables)
                              .call(imported(operands, scope, inner));
      if (outputs) check_same_handles(*outputs, items);
      check_no_first_values(variables, scope);
      outputs = items;
      return pack(items, variables, scope.reading());
    };
    if (first == tests.size()) return taken(frame);
    const NestingLevel deeper(scope.reading().depth);
    return frame.add_if(op.name, frame.import(scope.frame(), tests[first]), taken,
                        [&](Frame& inner) { return read_from(inner, first + 1); });
  };
  const Results results = read_from(scope.frame(), 0);
  unpack(results, *outputs, scope.variables(), scope.reading());
  return *outputs;
}

Items conditional(const Operation& op, const Items& operands, Scope& scope) {
  const auto& options = op.options<schema::IfOptions>();
  const std::array subgraphs = {options.then_subgraph_index(), options.else_subgraph_index()};
  return choose(op, scope, {operands.begin() + 1, operands.end()}, subgraphs, {op[0]});
}

Items cases(const Operation& op, const Items& operands, Scope& scope) {
  const auto subgraphs =
      items(op.options<schema::StablehloCaseOptions>().branch_subgraph_indices());
  check(!subgraphs.empty(), "it has no branches");
  Results tests;
  for (std::size_t i = 0; i + 1 < subgraphs.size(); ++i) tests.push_back(op[0] == i);
  return choose(op, scope, {operands.begin() + 1, operands.end()}, subgraphs, tests);
}

template <class Options>
Items repeat(const Operation& op, const Items& operands, Scope& scope) {
  const auto& options = op.options<Options>();
  Reading& reading = scope.reading();
  const auto test = [&](Frame& frame, const Items& items, Results& variables) {
    const Items outputs =
        Scope(reading, frame, options.cond_subgraph_index(), variables).call(items);
    check(outputs.size() == 1 && !outputs[0].variable, "the condition must give one value, not {}",
          outputs.size());
    return outputs[0].value;
  };
  const auto read_body = [&](Frame& frame, ir::ValueId, const Results& carried) {
    Items items = operands;
    Results variables = imported_variables(scope, frame);
    unpack(carried, items, variables, reading);
    const Items next = Scope(reading, frame, options.body_subgraph_index(), variables).call(items);
    check_same_handles(items, next);
    const ir::ValueId goes_on = test(frame, next, variables);
    check_no_first_values(variables, scope);
    Results results = pack(next, variables, reading);
    for (std::size_t i = 0; i < results.size(); ++i) {
      results[i] = Emitter{frame.graph, op.name}.with_quantization(
          results[i], frame.graph.type(carried[i]).quantization);
    }
    results.insert(results.begin(), goes_on);
    return results;
  };
  const ir::ValueId starts = test(scope.frame(), operands, scope.variables());
  Items outputs = operands;
  const Results carried = pack(operands, scope.variables(), reading);
  unpack(scope.frame().add_loop(op.name, ir::no_value, starts, carried, read_body), outputs,
         scope.variables(), reading);
  return outputs;
}

Items call(const Operation& op, const Items& operands, Scope& scope) {
  return Scope(scope.reading(), scope.frame(), op.options<schema::CallOptions>().subgraph(),
               scope.variables())
      .call(operands);
}

Items composite(const Operation& op, const Items& operands, Scope& scope) {
  if (const Term attended = attention_composite(op)) return {{attended}};
  const std::int32_t decomposition =
      op.options<schema::StableHLOCompositeOptions>().decomposition_subgraph_index();
  return Scope(scope.reading(), scope.frame(), decomposition, scope.variables()).call(operands);
}

/// It has run already, when the file was opened.
Items call_once(const Operation& op, const Items&, Scope&) {
  op.options<schema::CallOnceOptions>();
  return {};
}

Items var_handle(const Operation& op, const Items&, Scope& scope) {
  return {{.variable = scope.reading().variables.of_handle(op.source)}};
}

ir::ValueId& variable_of(const Item& handle, const Scope& scope) {
  check(handle.variable.has_value(), "operand 0 must be a resource");
  return scope.variables()[*handle.variable];
}

Items read_variable(const Operation&, const Items& operands, Scope& scope) {
  const ir::ValueId value = variable_of(operands[0], scope);
  check<Unsupported>(value != ir::no_value, "the variable has no initial value");
  return {{value}};
}

Items assign_variable(const Operation& op, const Items& operands, Scope& scope) {
  variable_of(operands[0], scope) = op.with_quantization(op[1], {});
  return {};
}

/// Operators without a seed differ by their place in the file.
Term noise(const Operation& op, Scope& scope, Distribution distribution, const Term& shape) {
  const auto* options = op.find_options<schema::RandomOptions>();
  const std::uint64_t given =
      options ? static_cast<std::uint64_t>(options->seed()) * 0x100000001b3 + options->seed2() : 0;
  const std::int64_t seed =
      given != 0 ? static_cast<std::int64_t>(given) : --scope.reading().random_nodes;
  return shape.then(Noise{distribution, seed}, {scope.frame().draw(given != 0)});
}

template <Distribution distribution>
Items random(const Operation& op, const Items&, Scope& scope) {
  return {{noise(op, scope, distribution, op[0]).cast(op.outputs[0].dtype)}};
}

Items multinomial(const Operation& op, const Items&, Scope& scope) {
  const Term shape = concat({op[0].extent(0), op[1].cast(DType::i64).reshape({1})});
  return {{sample_classes(op[0], noise(op, scope, Distribution::uniform, shape))
               .cast(op.outputs[0].dtype)}};
}

using enum schema::Builtin;

constexpr ScopedConverter control_table[] = {
    {{IF, nullptr, 1, any_number, any_number}, conditional},
    {{STABLEHLO_CASE, nullptr, 1, any_number, any_number}, cases},
    {{WHILE, nullptr, 1, any_number, any_number}, repeat<schema::WhileOptions>},
    {{STABLEHLO_WHILE, nullptr, 1, any_number, any_number}, repeat<schema::StablehloWhileOptions>},
    {{CALL, nullptr, 0, any_number, any_number}, call},
    {{STABLEHLO_COMPOSITE, nullptr, 0, any_number, any_number}, composite},
    {{CALL_ONCE, nullptr, 0, 0, 0}, call_once},
    {{VAR_HANDLE, nullptr, 0}, var_handle},
    {{READ_VARIABLE, nullptr}, read_variable},
    {{ASSIGN_VARIABLE, nullptr, 2, 2, 0}, assign_variable},
    {{RANDOM_UNIFORM, nullptr}, random<Distribution::uniform>},
    {{RANDOM_STANDARD_NORMAL, nullptr}, random<Distribution::normal>},
    {{MULTINOMIAL, nullptr, 2}, multinomial},
    {{STABLEHLO_REDUCE, nullptr, 2, any_number, any_number}, stablehlo::reduce},
    {{STABLEHLO_REDUCE_WINDOW, nullptr, 2, any_number, any_number},
     stablehlo::reduce_window_by_body},
    {{STABLEHLO_SCATTER, nullptr, 3, any_number, any_number}, stablehlo::scatter},
    {{STABLEHLO_SORT, nullptr, 1, any_number, any_number}, stablehlo::sort},
};

}  // namespace

std::span<const ScopedConverter> control_converters() { return control_table; }

}  // namespace junco::formats::tflite
