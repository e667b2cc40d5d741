#include "formats/onnx/saved/save.hpp"

#include <algorithm>
#include <fstream>
#include <random>

#include "core/check.hpp"
#include "core/write_file.hpp"
#include "formats/onnx/saved/write.hpp"
#include "junco/graph.hpp"
#include "passes/passes.hpp"

// Two files cannot be replaced at once. So each data file gets a name of its own, and the model
// that names it is renamed into place last. An earlier data file is never changed or removed, since
// a copy of the earlier model may need it.

namespace junco::formats::onnx::saved {
namespace {

namespace fs = std::filesystem;

std::string data_prefix(const fs::path& model) { return model.filename().string() + ".junco-"; }

bool holds(const fs::path& path, const DataFile& data) {
  constexpr std::size_t block_size = 1 << 16;
  std::error_code unreadable;
  if (fs::is_symlink(path) || fs::file_size(path, unreadable) != data.size) return false;
  std::ifstream file(path, std::ios::binary);
  std::string block;
  for (std::string_view piece : data.pieces) {
    for (; !piece.empty(); piece.remove_prefix(block.size())) {
      block.resize(std::min(piece.size(), block_size));
      if (!file.read(block.data(), std::ssize(block)) || !piece.starts_with(block)) return false;
    }
  }
  return true;
}

/// The name of a file with the same bytes from an earlier save to `model`; empty if there is none.
std::string earlier_copy(const DataFile& data, const fs::path& model) {
  std::error_code unlisted;
  for (const fs::directory_entry& entry : fs::directory_iterator(model.parent_path(), unlisted)) {
    std::string name = entry.path().filename().string();
    if (name.starts_with(data_prefix(model)) && name.size() == data.location.size() &&
        holds(entry, data))
      return name;
  }
  return {};
}

std::string unused_data_name(const fs::path& model) {
  for (;;) {
    std::string name = fmt::format("{}{:08x}.data", data_prefix(model), std::random_device()());
    if (std::error_code ignored; !fs::exists(model.parent_path() / name, ignored)) return name;
  }
}

void write_files(const ir::Graph& graph, const fs::path& path, std::uint64_t max_bytes) {
  const fs::path real = fs::weakly_canonical(fs::absolute(path));
  DataFile data{unused_data_name(real)};
  const std::string outline = model_message(graph, &data);
  check<Unsupported>(outline.size() <= max_bytes,
                     "the graph is too large to save: it takes {} bytes without its tensors",
                     outline.size());
  if (outline.size() + data.size <= max_bytes) {
    return write_file(path, {model_message(graph, nullptr)});
  }
  if (DataFile earlier{earlier_copy(data, real)}; !earlier.location.empty()) {
    return write_file(path, {model_message(graph, &earlier)});
  }

  const fs::path new_data = real.parent_path() / data.location;
  write_file(new_data, data.pieces);
  try {
    write_file(path, {outline});
  } catch (...) {
    std::error_code ignored;
    fs::remove(new_data, ignored);
    throw;
  }
}

}  // namespace

void save(const ir::Graph& graph, const fs::path& path, std::uint64_t max_bytes) {
  try {
    if (!graph.has_qdq_pairs) return write_files(graph, path, max_bytes);
    // In a saved graph, the floats between Dequantize and Quantize are meant.
    ir::Graph fused = graph;
    passes::fuse_qdq(fused);
    write_files(fused, path, max_bytes);
  } catch (const fs::filesystem_error& error) {
    fail<FileError>("{}: cannot write the file: {}", path.string(), error.code().message());
  }
}

}  // namespace junco::formats::onnx::saved

void junco::Graph::save(const std::filesystem::path& path) const {
  formats::onnx::saved::save(*graph_, path);
}
