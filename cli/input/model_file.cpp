#include "input/model_file.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "input/armnn_file.hpp"
#include "io/data_files.hpp"
#include "io/text.hpp"
#include "messages.hpp"
#include "stopwatch.hpp"
#include "suggestion.hpp"

namespace junco::cli {
namespace {

namespace fs = std::filesystem;

/// Shorter names first, which puts numbered ones in their order.
std::vector<fs::path> entries_of(const fs::path& folder) {
  std::vector<fs::path> paths(fs::directory_iterator(folder), {});
  std::ranges::sort(paths, {}, [](const fs::path& path) {
    return std::pair(path.native().size(), path.native());
  });
  return paths;
}

fs::path find_model(const fs::path& given) {
  if (std::error_code ignored; !fs::is_directory(given, ignored)) return given;
  std::vector<fs::path> models = entries_of(given);
  std::erase_if(models, [](const fs::path& path) {
    const std::string extension = io::extension_of(path);
    return extension != ".onnx" && extension != ".tflite" && !is_armnn_file(path);
  });
  if (models.size() == 1) return models[0];
  throw FileError(fmt::format("{}: expected a model, or a folder with one, found a folder with {}",
                              given.string(), models.size()));
}

Model timed_load(const fs::path& path, const Options& options, double& seconds) {
  const Stopwatch loading;
  Model model = is_armnn_file(path) ? Model(read_armnn_file(path, options), options)
                                    : Model::load(path, options);
  seconds = loading.seconds();
  return model;
}

/// `input_0.pb` and so on, which go by position.
std::vector<Request> numbered_files(const fs::path& folder, const Ports& ports) {
  std::vector<Request> requests;
  for (std::size_t i = 0;; ++i) {
    const fs::path path = folder / fmt::format("{}_{}.pb", ports.role, i);
    if (!fs::exists(path)) return requests;
    if (i == ports.all.size()) {
      throw BadInput(fmt::format("{}: no {} is left for this file; {}", path.string(), ports.role,
                                 ports.listing()));
    }
    requests.push_back({i, path.string()});
  }
}

}  // namespace

ModelFile::ModelFile(const ModelArguments& arguments)
    : given_(arguments.path),
      path_(find_model(given_)),
      plugins_(arguments.plugins.begin(), arguments.plugins.end()),
      data_files_(io::data_files_of_model(path_)),
      model_(timed_load(path_, arguments.options, load_seconds_)) {
  if (arguments.signature.empty()) return;
  const Port* first_outputs = model_.outputs().data();
  try {
    model_ = model_.signature(arguments.signature);
  } catch (const BadInput& error) {
    throw BadInput(error.what() + suggestion(arguments.signature, model_.signatures()));
  }
  is_first_subgraph_ = model_.outputs().data() == first_outputs;
}

ModelFile::~ModelFile() {
  for (const std::string& warning : model_.warnings()) tell(path_.native(), warning);
}

std::vector<fs::path> ModelFile::test_folders() const {
  if (given_ == path_) return {};
  std::vector<fs::path> folders = entries_of(given_);
  std::erase_if(folders, [](const fs::path& path) {
    return !path.filename().string().starts_with("test_data_set_") || !fs::is_directory(path);
  });
  return folders;
}

std::vector<TestSet> ModelFile::test_sets() const {
  std::vector<TestSet> sets;
  for (const fs::path& folder : test_folders()) {
    sets.push_back({folder.string(), numbered_files(folder, {model_.inputs()}),
                    numbered_files(folder, {model_.outputs(), "output"})});
  }
  return sets;
}

ReadFiles ModelFile::files_with(const std::vector<Request>& requests) const {
  ReadFiles files{path_, plugins_, data_files_};
  for (const Request& request : requests) files.inputs.emplace_back(request.path);
  for (const fs::path& folder : test_folders()) {
    for (const fs::path& path : entries_of(folder)) {
      if (path.extension() == ".pb") files.inputs.push_back(path);
    }
  }
  return files;
}

const io::Metadata& ModelFile::metadata() const {
  if (metadata_) return *metadata_;
  io::Metadata read;
  try {
    if (is_first_subgraph_) read = io::read_metadata(path_);
  } catch (const Error& error) {
    tell(path_.string(), fmt::format("its metadata is left out: {}", error.what()));
  }
  // Entries go by position, so a list of another length says nothing.
  if (read.inputs.size() != model_.inputs().size()) read.inputs.assign(model_.inputs().size(), {});
  if (read.outputs.size() != model_.outputs().size()) {
    read.outputs.assign(model_.outputs().size(), {});
  }
  return metadata_.emplace(std::move(read));
}

}  // namespace junco::cli
