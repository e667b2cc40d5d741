#include "junco/model.hpp"

#include "junco/metadata.hpp"
#include "runtime/engine.hpp"
#include "runtime/loading.hpp"
#include "runtime/options.hpp"
#include "runtime/signatures.hpp"

namespace junco {
namespace {

template <class File>
ir::Graph graph_from(const File& file, const Options& options) {
  runtime::Loading loading(file, options);
  return loading.finish_with([&] {
    ir::Graph graph = std::move(loading.read().front());
    runtime::check_can_run(graph);
    return graph;
  });
}

template <class File>
auto engines_from(const File& file, const Options& options) {
  const Options resolved = runtime::resolve(options);  // a bad option is not the file's fault
  runtime::Loading loading(file, resolved);
  return loading.finish_with(
      [&] { return runtime::Engine::for_signatures(loading.read(), resolved, loading.file()); });
}

ir::Graph with_options(ir::Graph graph, const Options& options) {
  formats::InputShapes shapes(options.input_shapes);
  shapes.narrow_in(graph);
  shapes.check_all_used();
  graph.metadata = nullptr;
  return graph;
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
    : engines_{runtime::Engine::for_graph(with_options(ir::Access::graph_of(graph), options),
                                          options)} {}

Model Model::load(const std::filesystem::path& path, const Options& options) {
  return Model(engines_from(path, options));
}

Model Model::from_bytes(std::span<const std::byte> bytes, const Options& options) {
  return Model(engines_from(bytes, options));
}

std::span<const Port> Model::inputs() const { return engines_[current_]->inputs(); }

std::span<const Port> Model::outputs() const { return engines_[current_]->outputs(); }

std::vector<std::string> Model::signatures() const { return runtime::signature_names(engines_); }

Model Model::signature(std::string_view name) const {
  Model model = *this;
  model.current_ = runtime::find_signature(engines_, name);
  return model;
}

const Metadata& Model::metadata() const {
  static const Metadata none;
  const auto& read = engines_[0]->graph().metadata;
  return read ? *read : none;
}

bool Model::has_state() const {
  const ir::Graph& graph = engines_[0]->graph();
  return std::ssize(graph.state) > (graph.random_state >= 0 ? 1 : 0);
}

const Options& Model::options() const { return engines_[0]->options(); }

std::vector<std::string> Model::warnings() const { return engines_[0]->warnings(); }

}  // namespace junco
