#include "junco/model.hpp"

#include "core/check.hpp"
#include "core/mapped_file.hpp"
#include "core/pages.hpp"
#include "formats/read.hpp"
#include "runtime/engine.hpp"
#include "runtime/options.hpp"

namespace junco {
namespace {

auto engines_from(const formats::Source& source, const Options& options) {
  return runtime::Engine::for_signatures(formats::read_model(source), options, source.file);
}

formats::Source source_of(std::span<const std::byte> bytes, const Options& options) {
  const Tensor file = Tensor::view({DType::u8, {std::ssize(bytes)}}, bytes.data());
  return {file.clone(), options.operators, {}, options.data_folder};
}

/// Calls `body` with the file's bytes, and names the file in any error.
template <class Body>
auto with_file(const std::filesystem::path& path, const Options& options, const Body& body) {
  MappedFile file(path);
  auto result = with_context<InvalidModel>(
      [&] { return path.string(); },
      [&] {
        return body(formats::Source{file.bytes(), options.operators, path, options.data_folder});
      });
  file.close();
  return result;
}

}  // namespace

Graph Graph::load(const std::filesystem::path& path, const Options& options) {
  Graph graph;
  *graph.graph_ = std::move(with_file(path, options, formats::read_model).front());
  return graph;
}

Graph Graph::from_bytes(std::span<const std::byte> bytes, const Options& options) {
  Graph graph;
  *graph.graph_ = std::move(formats::read_model(source_of(bytes, options)).front());
  return graph;
}

Model::Model(Engines engines) : engines_(std::move(engines)) {}

Model::Model(const Graph& graph, const Options& options)
    : engines_{std::make_shared<const runtime::Engine>(ir::Access::graph_of(graph), options)} {}

Model Model::load(const std::filesystem::path& path, const Options& options) {
  const Options resolved = runtime::resolve(options);  // a bad option is not the file's fault
  Model model(
      with_file(path, options, [&](const auto& source) { return engines_from(source, resolved); }));
  trim_heap();
  return model;
}

Model Model::from_bytes(std::span<const std::byte> bytes, const Options& options) {
  Model model(engines_from(source_of(bytes, options), options));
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
