#pragma once

#include <filesystem>
#include <variant>
#include <vector>

#include "io/audio.hpp"
#include "io/image.hpp"
#include "io/limits.hpp"
#include "io/npz.hpp"
#include "io/raw.hpp"
#include "io/table.hpp"

namespace junco::io {

/// What a file can hold. An array may have a name; an archive's all do.
using InputFile = std::variant<NamedTensor, std::vector<NamedTensor>, Image, Audio, Table, Raw>;

/// Reads a file or pipe. Its format is recognised by its content, except for those that have no
/// mark: TensorProto (.pb) and raw elements (.bin, .raw). Errors name the path.
InputFile read_input_file(const std::filesystem::path& path, const Limits& limits);
/// The same for the uint8 `contents` of such a file. Errors do not name it.
InputFile decode_input(const Tensor& contents, const std::filesystem::path& path,
                       const Limits& limits);

/// The bytes of any file or pipe, as uint8. Throws FileError.
Tensor read_whole_file(const std::filesystem::path& path);

}  // namespace junco::io
