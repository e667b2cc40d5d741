#include "formats/onnx/saved/save.hpp"

#include <random>

#include "core/check.hpp"
#include "core/file.hpp"
#include "core/write_file.hpp"
#include "formats/onnx/saved/write.hpp"
#include "junco/graph.hpp"

// Two files cannot be replaced at once. So each data file gets a name of its own, the model that
// names it is renamed into place last, and only then is the old model's data file removed.

namespace junco::formats::onnx::saved {
namespace {

namespace fs = std::filesystem;

std::string data_prefix(const fs::path& model) { return model.filename().string() + ".junco-"; }

/// The data file that an earlier save wrote for the model now at `path`; empty if there is none.
fs::path data_file_of(const fs::path& path) {
  if (!fs::is_regular_file(path)) return {};
  std::error_code unlisted;
  for (const fs::directory_entry& entry : fs::directory_iterator(path.parent_path(), unlisted)) {
    const std::string name = entry.path().filename().string();
    if (!name.starts_with(data_prefix(path)) || !name.ends_with(".data")) continue;
    const Tensor model = read_file(path);
    const std::string_view bytes(static_cast<const char*>(model.data()), model.bytes());
    if (bytes.find(name) != std::string_view::npos) return entry.path();
  }
  return {};
}

void write_files(const ir::Graph& graph, const fs::path& path, std::uint64_t max_bytes) {
  const fs::path real = fs::weakly_canonical(fs::absolute(path));
  const fs::path old_data = data_file_of(real);
  DataFile data{fmt::format("{}{:08x}.data", data_prefix(real), std::random_device()())};
  const std::string outline = model_message(graph, &data);
  check<Unsupported>(outline.size() <= max_bytes,
                     "the graph is too large to save: it takes {} bytes without its tensors",
                     outline.size());

  std::error_code ignored;
  if (outline.size() + data.size <= max_bytes) {
    write_file(path, {model_message(graph, nullptr)});
  } else {
    const fs::path new_data = real.parent_path() / data.location;
    write_file(new_data, data.pieces);
    try {
      write_file(path, {outline});
    } catch (...) {
      fs::remove(new_data, ignored);
      throw;
    }
  }
  if (!old_data.empty()) fs::remove(old_data, ignored);
}

}  // namespace

void save(const ir::Graph& graph, const fs::path& path, std::uint64_t max_bytes) {
  try {
    write_files(graph, path, max_bytes);
  } catch (const fs::filesystem_error& error) {
    fail<FileError>("{}: cannot write the file: {}", path.string(), error.code().message());
  }
}

}  // namespace junco::formats::onnx::saved

void junco::Graph::save(const std::filesystem::path& path) const {
  formats::onnx::saved::save(*graph_, path);
}
