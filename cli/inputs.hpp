#pragma once

#include <span>
#include <string>
#include <vector>

#include "commands.hpp"
#include "junco/model.hpp"

namespace junco::cli {

/// What becomes of an input that no file gives.
enum class Missing { is_an_error, is_random };

/// Reads the files and gives a tensor for each of `ports`, printing what it had to convert.
std::vector<Tensor> read_inputs(std::span<const Port> ports, const InputArguments& arguments,
                                Missing missing);

}  // namespace junco::cli
