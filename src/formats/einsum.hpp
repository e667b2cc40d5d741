#pragma once

#include <vector>

#include "formats/term.hpp"

namespace junco::formats {

/// A tensor with a label for each axis.
struct Labelled {
  Term value;
  Ints labels;
};

/// Throws BadInput unless the labels are as many as the axes.
void check_labels(const Labelled& x);

/// The product of the factors, summed over each label that `output` lacks. Axes of one label in one
/// factor give their diagonal, and an extent of 1 broadcasts between factors. The factors are
/// multiplied in their order.
Term einsum(std::vector<Labelled> factors, const Ints& output);

}  // namespace junco::formats
