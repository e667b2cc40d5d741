#include "formats/onnx/file/metadata.hpp"

#include <algorithm>

namespace junco::formats::onnx {

std::shared_ptr<const Metadata> metadata_of(const proto::Model& model) {
  auto metadata = std::make_shared<Metadata>();
  metadata->format = "onnx";
  metadata->description = model.description;
  metadata->producer = model.producer;
  metadata->producer_version = model.producer_version;
  metadata->domain = model.domain;
  metadata->version = model.version;
  metadata->graph_name = model.graph->name;
  metadata->graph_description = model.graph->description;
  for (const auto& [key, value] : model.metadata) metadata->properties[std::string(key)] = value;
  return metadata;
}

std::vector<std::string> axis_names_of(const proto::ValueInfo& port, const Shape& shape) {
  const auto& names = port.dim_names;
  const bool has_none = std::ranges::all_of(names, &std::string_view::empty);
  if (shape.has_rank() && (has_none || shape.rank() != std::ssize(names))) return {};
  return {names.begin(), names.end()};
}

}  // namespace junco::formats::onnx
