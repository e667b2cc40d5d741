#include "junco/model.hpp"

#include "core/check.hpp"
#include "core/file.hpp"
#include "formats/read.hpp"
#include "runtime/engine.hpp"
#include "runtime/options.hpp"

namespace junco {
namespace {

std::shared_ptr<const runtime::Engine> engine_from(const Tensor& file, const Options& options) {
  return std::make_shared<const runtime::Engine>(formats::read_model(file, options.operators),
                                                 options);
}

}  // namespace

Model::Model(std::shared_ptr<const runtime::Engine> engine) : engine_(std::move(engine)) {}

Model::Model(const Graph& graph, const Options& options)
    : engine_(std::make_shared<const runtime::Engine>(*graph.graph_, options)) {}

Model Model::load(const std::filesystem::path& path, const Options& options) {
  const Options resolved = runtime::resolve(options);  // a bad option is not the file's fault
  const Tensor file = read_file(path);
  return Model(with_context<InvalidModel>([&] { return path.string(); },
                                          [&] { return engine_from(file, resolved); }));
}

Model Model::from_bytes(std::span<const std::byte> bytes, const Options& options) {
  const Tensor file = Tensor::view({DType::u8, {std::ssize(bytes)}}, bytes.data());
  return Model(engine_from(file.clone(), options));
}

std::span<const Port> Model::inputs() const { return engine_->inputs(); }

std::span<const Port> Model::outputs() const { return engine_->outputs(); }

const Options& Model::options() const { return engine_->options(); }

}  // namespace junco
