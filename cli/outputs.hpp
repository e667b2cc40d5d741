#pragma once

#include <span>
#include <string>

#include "io/npz.hpp"

// A model's outputs as text for a terminal.

namespace junco::cli {

/// Each output's name and type, its first real values, and their range and mean.
std::string summarize(std::span<const io::NamedTensor> outputs);

/// The five best classes of each item in the batch, a line each: index, real score and name. They
/// come from the first output that the label file fits; if there is none, this throws BadInput.
std::string top_classes(std::span<const io::NamedTensor> outputs, const std::string& labels_path);

}  // namespace junco::cli
