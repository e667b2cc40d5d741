#pragma once

#include <filesystem>
#include <vector>

namespace junco::io {

/// Where the external data of an ONNX model may lie. None for any other file, or a damaged one.
std::vector<std::filesystem::path> data_files_of_model(const std::filesystem::path& path);

/// Likewise for an input, which has such data only if it is a TensorProto.
std::vector<std::filesystem::path> data_files_of_input(const std::filesystem::path& path);

}  // namespace junco::io
