#include "runtime/signatures.hpp"

#include <algorithm>

#include "core/check.hpp"
#include "junco/metadata.hpp"

namespace junco::runtime {
namespace {

constexpr std::string_view state_signature = "junco.state";

/// Its inputs become the state of `model`, and its outputs are what that was.
ir::Graph state_exchange(const ir::Graph& model) {
  ir::Graph graph;
  const std::span<const ir::Port> ports = std::span(model.inputs).last(model.state.size());
  for (int copy = 0; copy < 2; ++copy) {
    for (std::size_t i = 0; i < ports.size(); ++i)
      graph.add_input(ports[i].name, model.state[i].type());
  }
  graph.outputs = graph.inputs;
  std::ranges::rotate(graph.outputs, graph.outputs.begin() + std::ssize(ports));
  graph.state = model.state;
  graph.random_state = model.random_state;
  graph.signature = state_signature;
  return graph;
}

void check_supported(const ir::Graph& graph, const std::string& signature) {
  if (!graph.metadata) return;
  const auto& unsupported = graph.metadata->unsupported_signatures;
  const auto found = unsupported.find(signature);
  if (found != unsupported.end()) throw Unsupported(found->second);
}

}  // namespace

std::vector<std::string> signature_names(const Engines& engines) {
  std::vector<std::string> names;
  names.reserve(engines.size());
  for (const auto& engine : engines) names.push_back(engine->program().graph.signature);
  if (const auto& metadata = engines[0]->program().graph.metadata) {
    for (const auto& [name, reason] : metadata->unsupported_signatures) {
      if (name != names[0]) names.push_back(name);
    }
  }
  std::erase_if(names,
                [](const std::string& name) { return name.empty() || name == state_signature; });
  return names;
}

std::size_t find_signature(Engines& engines, std::string_view name) {
  const ir::Graph& first = engines[0]->program().graph;
  const std::string wanted(name.empty() ? first.signature : name);
  check_supported(first, wanted);
  for (std::size_t i = 0; i < engines.size(); ++i) {
    if (engines[i]->program().graph.signature == wanted) return i;
  }
  if (name == state_signature) {
    engines.push_back(Engine::for_graph(state_exchange(first), {.threads = 1}));
    return engines.size() - 1;
  }
  std::string known;
  for (const std::string& signature : signature_names(engines)) {
    known += fmt::format("{}\"{}\"", known.empty() ? "" : ", ", signature);
  }
  fail("there is no signature \"{}\": the model has {}", name, known.empty() ? "none" : known);
}

void check_can_run(const ir::Graph& graph) { check_supported(graph, graph.signature); }

}  // namespace junco::runtime
