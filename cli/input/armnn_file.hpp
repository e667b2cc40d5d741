#pragma once

#include <filesystem>

#include "junco/graph.hpp"
#include "junco/options.hpp"

namespace junco::cli {

/// By its name, since Arm NN gives its files no mark.
bool is_armnn_file(const std::filesystem::path& path);

/// Errors name the path.
Graph read_armnn_file(const std::filesystem::path& path, const Options& options);

}  // namespace junco::cli
