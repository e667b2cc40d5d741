#pragma once

#include <filesystem>

#include "io/bytes.hpp"
#include "io/npz.hpp"

namespace junco::io {

/// Reads ONNX's TensorProto, in any of its encodings. External data lies beside `path`.
NamedTensor read_tensor_proto(Bytes file, const std::filesystem::path& path);

}  // namespace junco::io
