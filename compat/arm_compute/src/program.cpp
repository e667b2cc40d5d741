#include "arm_compute/src/program.hpp"

#include <algorithm>
#include <cstring>
#include <utility>

#include "arm_compute/src/unquantize.hpp"

namespace arm_compute::detail {
namespace {

bool has_same_layout(const Network::Description& seen) {
  const ITensorInfo& now = *seen.operand.tensor->info();
  const ITensorInfo& then = seen.info;
  return now.tensor_shape() == then.tensor_shape() && now.data_type() == then.data_type() &&
         now.num_channels() == then.num_channels() && now.padding() == then.padding();
}

bool has_new_quantization(const Network::Description& seen) {
  return seen.operand.tensor->info()->quantization_info() != seen.info.quantization_info();
}

bool has_dynamic_quantization(const Network::Description& seen) {
  return seen.info.quantization_info().is_dynamic();
}

bool has_same_values(Network::Setting& setting) {
  const junco::Tensor& then = setting.values;
  return then && std::memcmp(setting.binding.read().data(), then.data(), then.bytes()) == 0;
}

}  // namespace

void fill_in(ITensorInfo& output, const ITensorInfo& found) {
  output.set_data_type(found.data_type())
      .set_num_channels(static_cast<int>(found.num_channels()))
      .set_tensor_shape(found.tensor_shape())
      .set_data_layout(found.data_layout())
      .set_quantization_info(found.quantization_info());
}

void Program::explain(const char* call, const std::runtime_error& error) const {
  std::string message = fmt::format("{}{}::{}: {}", target_.prefix, name_, call, error.what());
  for (const auto& [operand, role, info] : network_.seen) {
    if (is_empty(info)) continue;
    message += fmt::format("; {} is {} {}", role, string_from_data_type(info.data_type()),
                           text_of(info.tensor_shape()));
  }
  throw std::runtime_error(message);
}

template <class Body>
void Program::explaining(const char* call, const Body& body) {
  try {
    body();
  } catch (const ShapeIsOpen&) {  // NOLINT(bugprone-empty-catch): the first run does the rest
  } catch (const std::runtime_error& error) {
    explain(call, error);
  }
}

Program::Program(Target target, const char* name, const char* call, Recipe recipe)
    : target_(target), name_(name), recipe_(std::move(recipe)) {
  explaining(call, [&] { follow_recipe(Stage::describe, network_); });
  layouts_ = std::move(network_.layouts);
  filled_in_ = std::move(network_.filled_in);
  network_ = {};
}

void Program::fill_in_outputs() const {
  for (const auto& [operand, role, info] : filled_in_) fill_in(*operand.tensor->info(), info);
}

void Program::prepare() {
  explaining("prepare", [&] {
    if (!model_) compile(Stage::prepare);
  });
}

void Program::refresh() {
  explaining("run", [&] {
    if (!is_current()) compile(Stage::run);
  });
}

void Program::update_quantization() {
  if (!std::exchange(is_updated_, true) && network_.asks_for_update) model_.reset();
  for (Weights& kept : weights_) {
    if (kept.lifetime.expired()) continue;
    const QuantizationInfo& now = kept.tensor->info()->quantization_info();
    if (now == kept.info.quantization_info()) continue;
    kept.info.set_quantization_info(now);
    model_.reset();
  }
}

void Program::watch(const ITensor* weights) {
  for (Weights& kept : weights_) {
    if (kept.tensor == weights) kept.reading = Reading::each_run;
  }
}

bool Program::is_current() {
  const auto is_as_compiled = [&](const Network::Description& seen) {
    return has_same_layout(seen) &&
           (network_.live.source_of(seen.operand.tensor) != nullptr || !has_new_quantization(seen));
  };
  for (Weights& kept : weights_) {
    if (kept.have_changed()) model_.reset();
  }
  return model_ && threads_ == scheduled_threads() &&
         std::ranges::all_of(network_.seen, is_as_compiled) &&
         std::ranges::all_of(network_.settings, has_same_values) && network_.live.refresh();
}

void Program::follow_recipe(Stage stage, Network& network) {
  network.layouts = layouts_;
  network.is_updated = is_updated_;
  Builder builder(stage, network, weights_);
  recipe_(builder);
}

/// The tensors that `network_` reads or writes in each run, with marks that no other scale has.
LiveQuantization Program::marked_tensors() const {
  float mark = 1;  // the scales that recipes make up are no greater
  const auto is_taken = [&](const Weights& kept) {
    return kept.info.quantization_info().uniform().scale == mark;
  };
  LiveQuantization live;
  for (const auto& [operand, role, info] : network_.seen) {
    if (!LiveQuantization::can_follow(info) || live.source_of(operand.tensor) != nullptr) continue;
    ++mark;
    while (std::ranges::any_of(weights_, is_taken)) ++mark;
    live.follow(*operand.tensor, mark);
  }
  return live;
}

/// Replaces `network_` with one that takes the quantization at run time, if there is such.
void Program::make_quantization_live(Stage stage) {
  Network network;
  network.live = marked_tensors();
  follow_recipe(stage, network);
  try {
    network.graph = unquantize(network.graph, network.live);
  } catch (const Unsupported&) {
    can_be_live_ = false;
    return;
  }
  for (auto* bindings : {&network.inputs, &network.outputs}) {
    for (Binding& binding : *bindings) {
      Quantization& quantization = binding.type.quantization;
      if (network.live.source_of(quantization) != nullptr) quantization = {};
    }
  }
  if (network.live.refresh()) network_ = std::move(network);
}

void Program::compile(Stage stage) {
  model_.reset();
  quantization_changes_ |= std::ranges::any_of(network_.seen, has_new_quantization);
  network_ = {};
  follow_recipe(stage, network_);
  quantization_changes_ |= std::ranges::any_of(network_.seen, has_dynamic_quantization);
  // A fixed quantization is faster, since a kernel then applies it to the sums that it holds.
  if (quantization_changes_ && can_be_live_ && !network_.needs_fixed_quantization) {
    make_quantization_live(stage);
  }
  threads_ = scheduled_threads();
  const Graph graph = std::move(network_.graph);
  const bool is_fast =
      network_.allows_fast_math && std::ranges::count(junco::available_precisions(), "bf16") > 0;
  model_.emplace(graph, Options{.threads = threads_,
                                .backends = {target_.backend},
                                .precision = is_fast ? "bf16" : "f32"});
  ++compilations_;
}

void Program::ready(Runner& runner) const {
  const auto& operands = network_.live.operands();
  if (runner.compilation != compilations_) {
    runner.session.emplace(*model_);
    runner.inputs = network_.inputs;
    runner.outputs = network_.outputs;
    runner.last_inputs.clear();
    for (const auto& operand : operands) runner.last_inputs.emplace_back(operand.value.type());
    runner.compilation = compilations_;
  }
  for (size_t i = 0; i < operands.size(); ++i) {
    const junco::Tensor& value = operands[i].value;
    std::memcpy(runner.last_inputs[i].mutable_data(), value.data(), value.bytes());
  }
}

void Program::redirect(Runner& runner, const ITensor* (*replacement_for)(const ITensor*)) const {
  for (size_t i = 0; i < runner.inputs.size(); ++i) {
    runner.inputs[i].tensor = replacement_for(network_.inputs[i].tensor);
  }
  for (size_t i = 0; i < runner.outputs.size(); ++i) {
    runner.outputs[i].tensor = replacement_for(network_.outputs[i].tensor);
  }
}

}  // namespace arm_compute::detail
