#include "ops/recurrent.hpp"

#include <algorithm>
#include <cctype>

#include "formats/onnx/converters/recurrent_steps.hpp"
#include "formats/onnx/operation.hpp"

namespace junco::formats::onnx {
namespace {

namespace place = ops::recurrent;

/// A function, with the defaults of its parameters, and how many of those a node may set.
struct Function {
  std::string_view name;
  Activation activation;
  int parameters = 0;
  /// For one that is no Activation.
  Term (*formula)(const Term& x, float alpha) = nullptr;

  Term operator()(const Term& x) const {
    const auto [kind, alpha, beta] = activation;
    return formula ? formula(x, alpha) : x.then(kind, alpha, beta);
  }
};

Term softsign(const Term& x, float) { return x / (x.then(UnaryKind::abs) + 1); }

Term thresholded_relu(const Term& x, float alpha) { return (x > alpha).select(x, x.like(0)); }

constexpr Function functions[] = {
    {"relu", Activation::relu()},
    {"tanh", {UnaryKind::tanh}},
    {"sigmoid", {UnaryKind::sigmoid}},
    {"softplus", {UnaryKind::softplus}},
    {"leakyrelu", {UnaryKind::leaky_relu, 0.01F}, 1},
    {"elu", {UnaryKind::elu, 1}, 1},
    {"affine", {UnaryKind::linear, 1, 0}, 2},
    {"scaledtanh", {UnaryKind::scaled_tanh, 1, 1}, 2},
    {"hardsigmoid", {UnaryKind::hard_sigmoid, 0.2F, 0.5F}, 2},
    {"softsign", {}, 0, softsign},
    {"thresholdedrelu", {.alpha = 1}, 1, thresholded_relu},
};

const Function& function_named(std::string_view name) {
  const auto found = std::ranges::find_if(functions, [&](const Function& function) {
    return std::ranges::equal(function.name, name,
                              [](char a, unsigned char b) { return a == std::tolower(b); });
  });
  check<Unsupported>(found != std::end(functions), "activation \"{}\" is not supported", name);
  return *found;
}

/// Only a function that has an alpha or a beta takes the next of those.
std::vector<Function> activations_of(const Operation& op) {
  const std::vector<float> alphas = op.reals("activation_alpha").value_or(std::vector<float>());
  const std::vector<float> betas = op.reals("activation_beta").value_or(std::vector<float>());
  auto alpha = alphas.begin();
  auto beta = betas.begin();
  std::vector<Function> activations;
  for (const auto name : op.texts("activations").value_or(std::vector<std::string_view>())) {
    Function& function = activations.emplace_back(function_named(name));
    Activation& activation = function.activation;
    if (function.parameters >= 1 && alpha != alphas.end()) activation.alpha = *alpha++;
    if (function.parameters == 2 && beta != betas.end()) activation.beta = *beta++;
  }
  return activations;
}

struct Layer {
  Recurrent node;
  /// Only if a function is no Activation.
  std::optional<CellFormulas> formulas = {};
};

/// `listed` are the functions that this kind of cell has, in their order.
Layer with_functions(Recurrent node, std::span<const Function> listed) {
  const Function& candidate = listed[listed.size() > 1 ? 1 : 0];
  node.gate = listed.front().activation;
  node.candidate = candidate.activation;
  node.cell_output = listed.back().activation;
  if (std::ranges::count(listed, nullptr, &Function::formula) == std::ssize(listed)) return {node};
  return {node, CellFormulas{listed.front(), candidate, listed.back()}};
}

/// One for each direction.
std::vector<Layer> layers_of(const Operation& op, Cell cell) {
  const std::string_view direction = op.text("direction").value_or("forward");
  check(direction == "forward" || direction == "reverse" || direction == "bidirectional",
        "direction \"{}\" is not known", direction);
  const Recurrent node{.cell = cell,
                       .clip = op.real("clip").value_or(0),
                       .reset_after = op.integer("linear_before_reset").value_or(0) != 0,
                       .coupled = op.integer("input_forget").value_or(0) != 0};
  std::vector<Layer> layers(direction == "bidirectional" ? 2 : 1, {node});
  layers.back().node.reverse = direction != "forward";

  const std::vector<Function> activations = activations_of(op);
  if (activations.empty()) return layers;
  const std::size_t each = cell == Cell::lstm ? 3 : cell == Cell::gru ? 2 : 1;
  // An RNN's default lists two, whatever the direction.
  check(activations.size() == each * layers.size() || (each == 1 && activations.size() == 2),
        "expected {} activations, but found {}", each * layers.size(), activations.size());
  for (std::size_t i = 0; i < layers.size(); ++i) {
    layers[i] = with_functions(layers[i].node, std::span(activations).subspan(i * each, each));
  }
  return layers;
}

/// Recurrent's operands for one direction, but for the input.
std::vector<ir::ValueId> operands_for(const Operation& op, std::int64_t direction, bool is_last,
                                      std::int64_t state_axis) {
  // The last takes all that is left, so that Squeeze refuses any spare direction.
  const auto part = [&](std::size_t index, std::int64_t axis) -> ir::ValueId {
    if (!op.has(index)) return ir::no_value;
    return op[index].slice(axis, direction, is_last ? INT64_MAX : direction + 1).squeeze({axis});
  };
  std::vector<ir::ValueId> operands(place::operand_count, ir::no_value);
  operands[place::input_weights] = part(1, 0);
  operands[place::hidden_weights] = part(2, 0);
  if (op.has(3)) {
    const Term biases = Term(op, part(3, 0)).reshape({2, -1});
    operands[place::input_bias] = biases.slice(0, 0, 1).squeeze({0});
    operands[place::hidden_bias] = biases.slice(0, 1).squeeze({0});
  }
  operands[place::lengths] = op.input(4);
  operands[place::hidden] = part(5, state_axis);
  operands[place::cell] = part(6, state_axis);
  operands[place::peepholes] = part(7, 0);
  return operands;
}

void check_hidden_size(const Operation& op, const Shape& state) {
  const std::int64_t given = op.integer("hidden_size").value_or(state[1]);
  check(state[1] == Shape::unknown || state[1] == given,
        "hidden_size is {}, but the weights are for {}", given, state[1]);
}

template <Cell cell>
Results recurrent(const Operation& op) {
  const std::int64_t layout = op.integer("layout").value_or(0);
  check(layout == 0 || layout == 1, "layout must be 0 or 1, not {}", layout);
  const bool is_batch_first = layout == 1;
  const Term x = is_batch_first ? op[0].transpose({1, 0, 2}) : op[0];
  const std::vector<Layer> layers = layers_of(op, cell);

  std::vector<std::vector<Term>> directions(op.source.outputs.size());
  for (std::int64_t i = 0; i < std::ssize(layers); ++i) {
    std::vector<ir::ValueId> operands = operands_for(op, i, i + 1 == std::ssize(layers), layout);
    operands[place::x] = x;
    const auto& [node, formulas] = layers[i];
    Results results = op.add_all(node, operands);
    check_hidden_size(op, op.graph.type(results[1]).shape);
    if (formulas) {
      op.graph.nodes.pop_back();  // it has served to check the operands
      results = recurrent_by_steps(op, node, *formulas, operands);
    }
    for (std::size_t k = 0; k < directions.size(); ++k) directions[k].emplace_back(op, results[k]);
  }

  Results results(directions.size(), ir::no_value);
  for (std::size_t k = 0; k < results.size(); ++k) {
    if (!op.wants(k)) continue;
    const std::int64_t axis = layout + (k == 0 ? 1 : 0);
    for (Term& part : directions[k]) {
      part = (k == 0 && is_batch_first ? part.transpose({1, 0, 2}) : part).unsqueeze({axis});
    }
    results[k] = concat(directions[k], axis);
  }
  return results;
}

Results dynamic_quantize_lstm(const Operation& op) {
  // The weights are [directions, inputs, gates], and have scales for each direction or gate.
  const auto dequantized = [&](std::size_t weights, std::size_t scale) {
    const auto columns = [&](const Term& x) {
      return x.cast(DType::f32).reshape_to({x.extent(0), Term::list(op, {1, -1})});
    };
    const Term steps = op[weights].cast(DType::f32) - columns(op[scale + 1]);
    return (steps * columns(op[scale])).transpose({0, 2, 1});
  };
  Operation in_floats = op;
  in_floats.inputs[1] = dequantized(1, 8);
  in_floats.inputs[2] = dequantized(2, 10);
  return recurrent<Cell::lstm>(in_floats);
}

// `output_sequence` said whether the first result is wanted, which its name says too.
constexpr std::string_view rnn_attributes =
    "activation_alpha activation_beta activations clip direction hidden_size layout "
    "output_sequence";
constexpr std::string_view gru_attributes =
    "activation_alpha activation_beta activations clip direction hidden_size layout "
    "linear_before_reset output_sequence";
constexpr std::string_view lstm_attributes =
    "activation_alpha activation_beta activations clip direction hidden_size input_forget layout "
    "output_sequence";

constexpr Converter recurrent_table[] = {
    {"RNN", 1, recurrent<Cell::rnn>, rnn_attributes, 3, 6, 2},
    {"GRU", 1, recurrent<Cell::gru>, gru_attributes, 3, 6, 2},
    {"LSTM", 1, recurrent<Cell::lstm>, lstm_attributes, 3, 8, 3},
    {"com.microsoft.DynamicQuantizeLSTM", 1, dynamic_quantize_lstm, lstm_attributes, 3, 12, 3},
};

}  // namespace

std::span<const Converter> recurrent_converters() { return recurrent_table; }

}  // namespace junco::formats::onnx
