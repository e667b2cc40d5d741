#pragma once

#include "io/convert.hpp"

namespace junco::cli {

/// Random values, the same every time. An unknown batch extent is taken as 1; any other unknown
/// extent throws BadInput.
Tensor random_input(TensorType type, io::Notices& notices);

}  // namespace junco::cli
