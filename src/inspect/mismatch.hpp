#pragma once

#include "inspect/bounds.hpp"
#include "inspect/inspect.hpp"

namespace junco::inspect {

/// The same bound for every element of `expected`.
double allowed_gap(const Tensor& expected, const Tolerance& tolerance);

/// As the `find_mismatch` of inspect.hpp, with a bound for each element.
std::optional<std::string> find_mismatch_beyond(const Tensor& actual, const Tensor& expected,
                                                const Bounds& bounds);

}  // namespace junco::inspect
