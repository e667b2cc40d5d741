#pragma once

#include <filesystem>

#include "junco/tensor.hpp"

namespace junco {

/// A whole file or pipe, as an aligned uint8 tensor. Throws FileError, which names the path.
Tensor read_file(const std::filesystem::path& path);

}  // namespace junco
