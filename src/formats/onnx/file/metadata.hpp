#pragma once

#include <memory>
#include <string>
#include <vector>

#include "formats/onnx/file/proto.hpp"
#include "junco/metadata.hpp"
#include "junco/shape.hpp"

// What an ONNX file says about its graph, for people and their programs.

namespace junco::formats::onnx {

/// Of a model that has a graph.
std::shared_ptr<const Metadata> metadata_of(const proto::Model& model);

/// For a port that turns out to have `shape`. Where its rank is unknown, they show the file's.
std::vector<std::string> axis_names_of(const proto::ValueInfo& port, const Shape& shape);

}  // namespace junco::formats::onnx
