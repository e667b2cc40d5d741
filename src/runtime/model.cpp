#include "junco/model.hpp"

#include "core/pages.hpp"
#include "runtime/engine.hpp"
#include "runtime/loading.hpp"
#include "runtime/options.hpp"

namespace junco {
namespace {

template <class File>
ir::Graph graph_from(const File& file, const Options& options) {
  runtime::Loading loading(file, options);
  return loading.finish_with([&] { return std::move(loading.read().front()); });
}

template <class File>
auto engines_from(const File& file, const Options& options) {
  const Options resolved = runtime::resolve(options);  // a bad option is not the file's fault
  runtime::Loading loading(file, resolved);
  return loading.finish_with(
      [&] { return runtime::Engine::for_signatures(loading.read(), resolved, loading.file()); });
}

}  // namespace

Graph Graph::load(const std::filesystem::path& path, const Options& options) {
  Graph graph;
  *graph.graph_ = graph_from(path, options);
  return graph;
}

Graph Graph::from_bytes(std::span<const std::byte> bytes, const Options& options) {
  Graph graph;
  *graph.graph_ = graph_from(bytes, options);
  return graph;
}

Model::Model(Engines engines) : engines_(std::move(engines)) {}

Model::Model(const Graph& graph, const Options& options)
    : engines_{runtime::Engine::for_graph(ir::Access::graph_of(graph), options)} {}

Model Model::load(const std::filesystem::path& path, const Options& options) {
  Model model(engines_from(path, options));
  trim_heap();
  return model;
}

Model Model::from_bytes(std::span<const std::byte> bytes, const Options& options) {
  Model model(engines_from(bytes, options));
  trim_heap();
  return model;
}

std::span<const Port> Model::inputs() const { return engines_[current_]->inputs(); }

std::span<const Port> Model::outputs() const { return engines_[current_]->outputs(); }

std::vector<std::string> Model::signatures() const {
  std::vector<std::string> names;
  for (const auto& engine : engines_) {
    const std::string& name = engine->program().graph.signature;
    if (!name.empty()) names.push_back(name);
  }
  return names;
}

Model Model::signature(std::string_view name) const {
  Model model = *this;
  model.current_ = runtime::find_signature(engines_, name);
  return model;
}

bool Model::has_state() const { return !engines_[current_]->program().graph.state.empty(); }

const Options& Model::options() const { return engines_[current_]->options(); }

std::vector<std::string> Model::warnings() const { return engines_[current_]->warnings(); }

}  // namespace junco
