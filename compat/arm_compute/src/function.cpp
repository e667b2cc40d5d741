#include <algorithm>
#include <atomic>
#include <cstring>
#include <limits>
#include <optional>

#include "arm_compute/src/builder.hpp"
#include "arm_compute/src/unquantize.hpp"
#include "junco/model.hpp"
#include "junco/session.hpp"

namespace arm_compute {
namespace {

std::atomic<Scheduler::Type> scheduler_type = Scheduler::Type::CPP;
std::atomic<int> wanted_threads = 0;

/// As `Options::threads`.
int threads() { return scheduler_type == Scheduler::Type::ST ? 1 : wanted_threads.load(); }

int default_threads() {
  junco::Graph graph;  // only a model tells what its options come to
  graph.output("x", graph.input("x", {}));
  return junco::Model(graph).options().threads;
}

}  // namespace

IScheduler& Scheduler::get() {
  static IScheduler scheduler;
  return scheduler;
}

void Scheduler::set(Type type) {
  ARM_COMPUTE_ERROR_ON_MSG(!is_available(type), "functions run on Junco's threads, and no others");
  scheduler_type = type;
}

Scheduler::Type Scheduler::get_type() { return scheduler_type; }

void IScheduler::set_num_threads(unsigned int count) {
  wanted_threads = static_cast<int>(std::min<unsigned int>(count, std::numeric_limits<int>::max()));
}

unsigned int IScheduler::num_threads() const {
  static const int by_default = default_threads();
  const int chosen = threads();
  return chosen > 0 ? chosen : by_default;
}

namespace detail {
namespace {

using Stage = Builder::Stage;

/// Calls `body`. Any error then names the call, and the tensors that `network` has seen by then.
template <class Body>
void explaining(const Target& target, const char* name, const char* call, const Network& network,
                const Body& body) {
  try {
    body();
  } catch (const std::runtime_error& error) {
    std::string message = fmt::format("{}{}::{}: {}", target.prefix, name, call, error.what());
    for (const auto& [operand, role, info] : network.seen) {
      if (is_empty(info)) continue;
      message += fmt::format("; {} is {} {}", role, string_from_data_type(info.data_type()),
                             text_of(info.tensor_shape()));
    }
    throw std::runtime_error(message);
  }
}

Network describe(const Target& target, const char* name, const char* call, const Recipe& recipe) {
  Network network;
  std::deque<Weights> none;
  Builder builder(Stage::describe, network, none);
  try {
    explaining(target, name, call, network, [&] { recipe(builder); });
  } catch (const ShapeIsOpen&) {  // NOLINT(bugprone-empty-catch): the first run checks the rest
  }
  return network;
}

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

/// A configured function. It is compiled again when something that it was compiled for changes.
class Program {
 public:
  Program(Target target, const char* name, Recipe recipe, const Network& configured)
      : target_(target), name_(name), recipe_(std::move(recipe)), layouts_(configured.layouts) {}

  void prepare() {
    explaining(target_, name_, "prepare", network_, [&] {
      try {
        if (!session_) compile(Stage::prepare);
      } catch (const ShapeIsOpen&) {  // NOLINT(bugprone-empty-catch): the first run compiles
      }
    });
  }

  void run() {
    explaining(target_, name_, "run", network_, [&] {
      if (!is_current()) compile(Stage::run);
      inputs_.clear();
      outputs_.clear();
      for (Binding& input : network_.inputs) inputs_.push_back(input.read());
      for (const auto& operand : network_.live.operands()) inputs_.push_back(operand.value);
      for (Binding& output : network_.outputs) outputs_.push_back(output.prepare_to_write(inputs_));
      session_->run(inputs_, outputs_);
      for (size_t i = 0; i < outputs_.size(); ++i) network_.outputs[i].finish(outputs_[i]);
    });
  }

  void update_quantization() {
    if (!std::exchange(is_updated_, true) && network_.asks_for_update) session_.reset();
    for (Weights& kept : weights_) {
      if (kept.lifetime.expired()) continue;
      const QuantizationInfo& now = kept.tensor->info()->quantization_info();
      if (now == kept.info.quantization_info()) continue;
      kept.info.set_quantization_info(now);
      session_.reset();
    }
  }

 private:
  bool is_current() {
    const auto is_as_compiled = [&](const Network::Description& seen) {
      return has_same_layout(seen) && (network_.live.source_of(seen.operand.tensor) != nullptr ||
                                       !has_new_quantization(seen));
    };
    for (Weights& kept : weights_) {
      if (kept.have_changed()) session_.reset();
    }
    return session_ && threads_ == threads() &&
           std::ranges::all_of(network_.seen, is_as_compiled) &&
           std::ranges::all_of(network_.settings, has_same_values) && network_.live.refresh();
  }

  void follow_recipe(Stage stage, Network& network) {
    network.layouts = layouts_;
    network.is_updated = is_updated_;
    Builder builder(stage, network, weights_);
    recipe_(builder);
  }

  /// The tensors that `network_` reads or writes in each run, with marks that no other scale has.
  LiveQuantization marked_tensors() const {
    float mark = 1;  // the scales that recipes make up are no greater
    const auto is_taken = [&](const Weights& kept) {
      return kept.info.quantization_info().uniform().scale == mark;
    };
    LiveQuantization live;
    for (const auto& [operand, role, info] : network_.seen) {
      if (!LiveQuantization::can_follow(info) || live.source_of(operand.tensor) != nullptr)
        continue;
      ++mark;
      while (std::ranges::any_of(weights_, is_taken)) ++mark;
      live.follow(*operand.tensor, mark);
    }
    return live;
  }

  /// Replaces `network_` with one that takes the quantization at run time, if there is such.
  void make_quantization_live(Stage stage) {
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

  void compile(Stage stage) {
    session_.reset();
    quantization_changes_ |= std::ranges::any_of(network_.seen, has_new_quantization);
    network_ = {};
    follow_recipe(stage, network_);
    quantization_changes_ |= std::ranges::any_of(network_.seen, has_dynamic_quantization);
    // A fixed quantization is faster, since a kernel then applies it to the sums that it holds.
    if (quantization_changes_ && can_be_live_ && !network_.needs_fixed_quantization) {
      make_quantization_live(stage);
    }
    threads_ = threads();
    const Graph graph = std::move(network_.graph);
    const bool is_fast =
        network_.allows_fast_math && std::ranges::count(junco::available_precisions(), "bf16") > 0;
    session_.emplace(Model(graph, {.threads = threads_,
                                   .backends = {target_.backend},
                                   .precision = is_fast ? "bf16" : "f32"}));
  }

  Target target_;
  const char* name_;
  Recipe recipe_;
  std::map<const ITensor*, DataLayout> layouts_;
  std::deque<Weights> weights_;
  Network network_;
  int threads_ = 0;
  bool quantization_changes_ = false;
  bool can_be_live_ = true;
  bool is_updated_ = false;
  std::optional<Session> session_;
  std::vector<junco::Tensor> inputs_;  // kept, so that a run allocates nothing
  std::vector<junco::Tensor> outputs_;
};

Status validate(Target target, const char* name, const Recipe& recipe) {
  try {
    describe(target, name, "validate", recipe);
    return {};
  } catch (const std::runtime_error& error) {
    return Status(ErrorCode::RUNTIME_ERROR, error.what());
  }
}

Function::Function(const std::shared_ptr<IMemoryManager>&, IWeightsManager*) {}
Function::Function(Function&&) noexcept = default;
Function& Function::operator=(Function&&) noexcept = default;
Function::~Function() = default;

void Function::bind(Target target, const char* name, Recipe recipe) {
  program_.reset();
  const Network network = describe(target, name, "configure", recipe);
  for (const auto& [operand, role, info] : network.filled_in) {
    operand.tensor->info()
        ->set_data_type(info.data_type())
        .set_num_channels(static_cast<int>(info.num_channels()))
        .set_tensor_shape(info.tensor_shape())
        .set_data_layout(info.data_layout())
        .set_quantization_info(info.quantization_info());
  }
  program_ = std::make_unique<Program>(target, name, std::move(recipe), network);
}

Program& Function::program() {
  if (!program_) throw std::runtime_error("a function is used before configure has succeeded");
  return *program_;
}

void Function::run() { program().run(); }
void Function::prepare() { program().prepare(); }
void Function::update_quantization_parameters() { program().update_quantization(); }

}  // namespace detail
}  // namespace arm_compute
