#include "io/data_files.hpp"

#include <set>

#include "core/mapped_file.hpp"
#include "formats/onnx/file/proto.hpp"
#include "formats/onnx/read.hpp"
#include "io/bytes.hpp"
#include "io/text.hpp"

namespace junco::io {
namespace {

namespace fs = std::filesystem;
namespace proto = formats::onnx::proto;

/// Gathers the names of the files that tensors refer to.
struct Locations {
  std::set<std::string> names;
  std::vector<proto::Bytes> subgraphs;  // not yet visited

  void add_sparse(proto::Bytes bytes) {
    const proto::SparseTensor sparse = proto::parse_sparse_tensor(bytes);
    add(sparse.values);
    add(sparse.indices);
  }

  void add(const proto::Tensor& tensor) {
    if (tensor.sparse) add_sparse(*tensor.sparse);
    if (const auto name = proto::find_property(tensor.external_data, "location"))
      names.emplace(*name);
  }

  void add(const std::vector<proto::Attribute>& attributes) {
    using enum proto::AttributeType;
    for (const proto::Attribute& attribute : attributes) {
      if (attribute.type == tensor) add(proto::parse_tensor(attribute.bytes));
      if (attribute.type == sparse_tensor) add_sparse(attribute.bytes);
      if (attribute.type == graph) subgraphs.push_back(attribute.bytes);
    }
  }

  void add(const proto::Graph& graph) {
    for (const proto::Tensor& tensor : graph.initializers) add(tensor);
    for (const proto::Node& node : graph.nodes) add(node.attributes);
  }

  void add_model(proto::Bytes bytes) {
    if (!formats::onnx::is_likely(bytes)) return;
    const proto::Model model = proto::parse_model(bytes);
    if (model.graph) add(*model.graph);
    for (const proto::Function& function : model.functions) {
      add(function.body);
      add(function.defaults);
    }
    while (!subgraphs.empty()) {
      const proto::Bytes next = subgraphs.back();
      subgraphs.pop_back();
      add(proto::parse_graph(next));
    }
  }

  void add_tensor(proto::Bytes bytes) { add(proto::parse_tensor(bytes)); }
};

std::vector<fs::path> data_files(const fs::path& path, void (Locations::*add)(proto::Bytes)) {
  if (std::error_code ignored; !fs::is_regular_file(path, ignored)) return {};
  Locations locations;
  try {
    const MappedFile file(path);
    (locations.*add)(as_text(file.bytes().values<std::uint8_t>()));
  } catch (const Error&) {
    // Whoever reads the file reports that.
  }
  std::vector<fs::path> files;
  for (const std::string& name : locations.names) {
    files.push_back(path.parent_path() / name);
    files.push_back(fs::canonical(path).parent_path() / name);
  }
  return files;
}

}  // namespace

std::vector<fs::path> data_files_of_model(const fs::path& path) {
  return data_files(path, &Locations::add_model);
}

std::vector<fs::path> data_files_of_input(const fs::path& path) {
  if (extension_of(path) != ".pb") return {};
  return data_files(path, &Locations::add_tensor);
}

}  // namespace junco::io
