#include "junco/model.hpp"

#include "core/check.hpp"
#include "core/file.hpp"
#include "formats/read.hpp"
#include "runtime/engine.hpp"
#include "runtime/options.hpp"

namespace junco {
namespace {

auto engines_from(const formats::Source& source, const Options& options) {
  std::vector<std::shared_ptr<const runtime::Engine>> engines;
  for (ir::Graph& graph : formats::read_model(source)) {
    engines.push_back(std::make_shared<const runtime::Engine>(std::move(graph), options));
  }
  return engines;
}

/// Calls `body` with the file's bytes, and names the file in any error.
template <class Body>
auto with_file(const std::filesystem::path& path, const Options& options, const Body& body) {
  const formats::Source source{read_file(path), options.operators, path, options.data_folder};
  return with_context<InvalidModel>([&] { return path.string(); }, [&] { return body(source); });
}

}  // namespace

Graph Graph::load(const std::filesystem::path& path, const Options& options) {
  Graph graph;
  *graph.graph_ = std::move(with_file(path, options, formats::read_model).front());
  return graph;
}

Model::Model(Engines engines) : engines_(std::move(engines)) {}

Model::Model(const Graph& graph, const Options& options)
    : engines_{std::make_shared<const runtime::Engine>(ir::Access::graph_of(graph), options)} {}

Model Model::load(const std::filesystem::path& path, const Options& options) {
  const Options resolved = runtime::resolve(options);  // a bad option is not the file's fault
  return Model(
      with_file(path, options, [&](const auto& source) { return engines_from(source, resolved); }));
}

Model Model::from_bytes(std::span<const std::byte> bytes, const Options& options) {
  const Tensor file = Tensor::view({DType::u8, {std::ssize(bytes)}}, bytes.data());
  return Model(engines_from({file.clone(), options.operators, {}, options.data_folder}, options));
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

const Options& Model::options() const { return engines_[current_]->options(); }

}  // namespace junco
