#pragma once

#include <filesystem>
#include <variant>
#include <vector>

#include "io/image.hpp"
#include "io/npz.hpp"

namespace junco::io {

/// What a file can hold: an array, an archive of arrays, or an image.
using InputFile = std::variant<Tensor, std::vector<NamedTensor>, Image>;

/// Whether a file starts as one of those does. False for a pipe, which cannot be read twice.
bool has_known_format(const std::filesystem::path& path);

/// Reads a file or pipe, whose format is recognised by its content. Errors name the path.
InputFile read_input_file(const std::filesystem::path& path);

}  // namespace junco::io
