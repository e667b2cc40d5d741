#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <span>
#include <vector>

#include "core/file_parts.hpp"
#include "formats/input_shapes.hpp"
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
  /// May be null.
  InputShapes* input_shapes = nullptr;
  /// For random operators that run while the file is read.
  std::optional<std::uint64_t> seed = {};
  /// Those of `file`, or null if it must stay whole.
  FileParts* parts = nullptr;
};

/// Reads a model, whose format is told by its content: a graph for each signature that can run.
/// They all have the same state. The first stands for the file's first subgraph even if that cannot
/// run, as its metadata then says. Throws FileError, InvalidModel or Unsupported.
std::vector<ir::Graph> read_model(const Source& source);

}  // namespace junco::formats
