#pragma once

#include <filesystem>
#include <span>
#include <vector>

#include "graph/ir.hpp"
#include "junco/tensor.hpp"

namespace junco::formats {

struct Source {
  /// An aligned uint8 tensor that owns its bytes, which constants may share.
  Tensor file;
  /// They stand in for those that Junco lacks.
  std::span<const Custom> operators = {};
  /// As the user gave it; empty for a model that came as bytes.
  std::filesystem::path path = {};
  /// Where external data lies, if that is not beside `path`.
  std::filesystem::path data_folder = {};
};

/// Reads a model, whose format is told by its content: a graph for each signature, and at least
/// one. They all have the same state. Throws FileError, InvalidModel or Unsupported.
std::vector<ir::Graph> read_model(const Source& source);

}  // namespace junco::formats
