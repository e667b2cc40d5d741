#pragma once

#include <span>
#include <string>
#include <vector>

#include "junco/graph.hpp"

namespace junco::cli {

/// A shape for each of a model's inputs.
using Shapes = std::vector<Shape>;

/// The inputs' shapes in each turn, as the texts of `--shape` give them. There is at least one
/// turn.
///
///     1,128           every input that can take it      ids=1,128         that input
///     length=128      every axis of that name           length=8,16,128   three turns
///     1,5..64         sixty turns                       length=8..64:8    eight turns
///
/// A flag that sets what an earlier one set adds turns. Those that set different things advance
/// together. Throws UsageError, or BadInput for a shape that does not suit the model.
std::vector<Shapes> shapes_in_turn(std::span<const Port> inputs,
                                   const std::vector<std::string>& texts);

}  // namespace junco::cli
