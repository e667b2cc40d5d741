#include "backends/plugin/backend.hpp"

#include <algorithm>
#include <iterator>
#include <mutex>

#include "backends/device.hpp"
#include "backends/plugin/description.hpp"
#include "core/check.hpp"
#include "core/fork.hpp"
#include "core/printable.hpp"

namespace junco::backends {
namespace plugin {
namespace {

/// How a call of a plug-in's function has ended.
struct Outcome {
  junco_status status = JUNCO_OK;
  junco_plugin_error error = {};
};

/// A plug-in in C++ may let an exception out by mistake, which then counts as a failure.
template <class Function, class... Arguments>
Outcome outcome_of(Function function, Arguments... arguments) {
  Outcome outcome;
  try {
    outcome.status = function(arguments..., &outcome.error);
  } catch (const std::exception& thrown) {
    outcome = {.status = JUNCO_OTHER_ERROR};
    std::string_view(thrown.what()).copy(outcome.error.message, sizeof outcome.error.message);
  }
  return outcome;
}

/// What a plug-in has opened for one model.
class Instance {
 public:
  Instance(const junco_plugin& plugin, const Settings& settings) : plugin_(plugin) {
    if (plugin.open == nullptr) return;
    const junco_plugin_settings given = {sizeof given, settings.threads,
                                         c_dtype(settings.precision), settings.device.c_str()};
    const Outcome outcome = outcome_of(plugin.open, &given, &handle_);
    if (outcome.status != JUNCO_OK) throw DeviceFailure(message("open", outcome));
  }
  Instance(const Instance&) = delete;
  Instance& operator=(const Instance&) = delete;
  ~Instance() {
    if (plugin_.close != nullptr && is_in_own_process()) plugin_.close(handle_);
  }

  const junco_plugin& plugin() const { return plugin_; }

  /// Calls `claim`, `compile` or `run`.
  template <class Function, class... Arguments>
  Outcome call(Function function, Arguments... arguments) {
    const std::unique_lock turn = wait_for_turn();
    return outcome_of(function, handle_, arguments...);
  }

  void release(const junco_plugin_program& program) {
    if (plugin_.release == nullptr || !is_in_own_process()) return;
    const std::unique_lock turn = wait_for_turn();
    plugin_.release(handle_, program.handle);
  }

  std::string message(std::string_view verb, const Outcome& outcome) const {
    const auto& text = outcome.error.message;
    const std::string_view why(text, std::ranges::find(text, '\0'));
    return fmt::format("the plug-in \"{}\" failed to {}: {}", plugin_.name, verb,
                       why.empty() ? fmt::format("status {}", outcome.status) : printable(why));
  }

 private:
  /// A child of `fork` leaves what its parent opened alone.
  bool is_in_own_process() const { return process_ == fork_generation(); }

  std::unique_lock<std::mutex> wait_for_turn() {
    const bool takes_turns = (plugin_.flags & JUNCO_PLUGIN_THREAD_SAFE) == 0;
    return takes_turns ? std::unique_lock(turns_) : std::unique_lock<std::mutex>();
  }

  const junco_plugin& plugin_;
  void* handle_ = nullptr;
  std::mutex turns_;
  int process_ = fork_generation();
};

/// A subgraph that a plug-in has compiled. It lasts as long as any plan that has it.
class CompiledSubgraph {
 public:
  /// `where` names it in messages.
  CompiledSubgraph(std::shared_ptr<Instance> instance, Description description, std::string where)
      : instance_(std::move(instance)),
        description_(std::move(description)),
        where_(std::move(where)) {
    const Outcome outcome =
        instance_->call(instance_->plugin().compile, &description_.subgraph(), &program_);
    if (outcome.status == JUNCO_OK) return;
    fail<Unsupported>("{}: {}", where_, instance_->message("compile", outcome));
  }
  CompiledSubgraph(const CompiledSubgraph&) = delete;
  CompiledSubgraph& operator=(const CompiledSubgraph&) = delete;
  ~CompiledSubgraph() { instance_->release(program_); }

  std::size_t scratch_bytes() const {
    check<Unsupported>(program_.scratch_bytes < SIZE_MAX / 4,
                       "{}: the plug-in \"{}\" asks for {} bytes of scratch", where_,
                       instance_->plugin().name, program_.scratch_bytes);
    return program_.scratch_bytes;
  }

  void run(const Task& task) const {
    const junco_plugin_buffers buffers = {sizeof buffers, task.inputs, task.outputs, task.scratch};
    const Outcome outcome = instance_->call(instance_->plugin().run, program_.handle, &buffers);
    if (outcome.status == JUNCO_OK) return;
    const std::string message = instance_->message("run", outcome);
    if (outcome.status == JUNCO_BAD_INPUT) throw BadInput(message);  // the runtime says where
    fail<Error>("{}: {}", where_, message);
  }

 private:
  std::shared_ptr<Instance> instance_;
  Description description_;
  std::string where_;
  junco_plugin_program program_ = {sizeof program_, nullptr, 0};
};

/// Such as `conv "stem" and 52 more`.
std::string summary_of(std::span<const ir::Node> nodes) {
  const std::string first = ir::describe(nodes[0]);
  return nodes.size() == 1 ? first : fmt::format("{} and {} more", first, nodes.size() - 1);
}

class PluginBackend final : public Backend {
 public:
  PluginBackend(const junco_plugin& plugin, const Settings& settings)
      : instance_(std::make_shared<Instance>(plugin, settings)) {}

  std::string_view name() const override { return instance_->plugin().name; }

  bool supports(const ir::Graph& graph, const ir::Node& node) const override {
    const Description alone(graph, {&node, 1});
    const Outcome outcome = instance_->call(instance_->plugin().claim, alone.subgraph().nodes[0]);
    if (outcome.status == JUNCO_OK || outcome.status == JUNCO_UNSUPPORTED) {
      return outcome.status == JUNCO_OK;
    }
    fail<Unsupported>("{}: {}", ir::describe(node), instance_->message("claim it", outcome));
  }

  std::vector<Step> lower(ir::Graph& graph, const ir::Node& node, ir::SymbolValues) override {
    Step step = {.kernel = "subgraph", .outputs = node.outputs};
    std::ranges::copy_if(node.inputs, std::back_inserter(step.inputs),
                         [&](ir::ValueId id) { return graph.constant(id) == nullptr; });
    const auto compiled = std::make_shared<const CompiledSubgraph>(
        instance_, Description(graph, node.body, step.inputs, step.outputs), summary_of(node.body));
    step.scratch_bytes = compiled->scratch_bytes();
    step.run = [compiled](const Task& task) { compiled->run(task); };
    return {std::move(step)};
  }

 private:
  std::shared_ptr<Instance> instance_;
};

}  // namespace
}  // namespace plugin

std::unique_ptr<Backend> make_plugin_backend(const junco_plugin& plugin, const Settings& settings) {
  return std::make_unique<plugin::PluginBackend>(plugin, settings);
}

bool is_plugin(const Backend& backend) {
  return dynamic_cast<const plugin::PluginBackend*>(&backend) != nullptr;
}

}  // namespace junco::backends
