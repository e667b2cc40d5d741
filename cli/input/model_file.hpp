#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "commands/commands.hpp"
#include "input/own_files.hpp"
#include "input/ports.hpp"
#include "io/metadata.hpp"
#include "junco/model.hpp"

namespace junco::cli {

/// A `test_data_set_N` of an ONNX test folder.
struct TestSet {
  std::string folder;
  std::vector<Request> inputs;
  std::vector<Request> outputs;
};

/// The model that the command line names, and what came with it.
class ModelFile {
 public:
  explicit ModelFile(const ModelArguments& arguments);
  ModelFile(const ModelFile&) = delete;
  ModelFile& operator=(const ModelFile&) = delete;
  /// Prints the model's warnings, which its runs may have added to.
  ~ModelFile();

  const std::filesystem::path& path() const { return path_; }
  const std::vector<std::filesystem::path>& data_files() const { return data_files_; }
  const Model& model() const { return model_; }
  double load_seconds() const { return load_seconds_; }
  /// None unless a folder was named.
  std::vector<TestSet> test_sets() const;
  /// The files that a command reads: the model's, a test folder's, and those requested.
  ReadFiles files_with(const std::vector<Request>& requests) const;
  /// With an entry for each port. It is read at the first call, since most runs need none.
  const io::Metadata& metadata() const;

 private:
  std::vector<std::filesystem::path> test_folders() const;

  std::filesystem::path given_;
  std::filesystem::path path_;
  std::vector<std::filesystem::path> plugins_;
  /// Found before the model is loaded, since that may bring all of its file into memory.
  std::vector<std::filesystem::path> data_files_;
  bool is_first_subgraph_ = true;
  double load_seconds_ = 0;
  Model model_;
  mutable std::optional<io::Metadata> metadata_;
};

}  // namespace junco::cli
