#include "runtime/signatures.hpp"

#include "core/check.hpp"
#include "junco/metadata.hpp"

namespace junco::runtime {
namespace {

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
  for (const auto& engine : engines) names.push_back(engine->graph().signature);
  if (const auto& metadata = engines[0]->graph().metadata) {
    for (const auto& [name, reason] : metadata->unsupported_signatures) {
      if (name != names[0]) names.push_back(name);
    }
  }
  std::erase(names, "");
  return names;
}

std::size_t find_signature(const Engines& engines, std::string_view name) {
  const ir::Graph& first = engines[0]->graph();
  const std::string wanted(name.empty() ? first.signature : name);
  check_supported(first, wanted);
  for (std::size_t i = 0; i < engines.size(); ++i) {
    if (engines[i]->graph().signature == wanted) return i;
  }
  std::string known;
  for (const std::string& signature : signature_names(engines)) {
    known += fmt::format("{}\"{}\"", known.empty() ? "" : ", ", signature);
  }
  fail("there is no signature \"{}\": the model has {}", name, known.empty() ? "none" : known);
}

void check_can_run(const ir::Graph& graph) { check_supported(graph, graph.signature); }

}  // namespace junco::runtime
