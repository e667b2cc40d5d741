#pragma once

#include <span>
#include <string>

#include "report/classes.hpp"

// A model's outputs as text for a terminal.

namespace junco::cli {

/// Each output's name and type, its first real values, and their range and mean.
std::string summarize(std::span<const Port> ports, std::span<const Tensor> outputs,
                      const Labeller& labeller);

/// A line for each class: index, real score and name.
std::string to_text(const Rankings& rankings);

}  // namespace junco::cli
