#pragma once

#include <cstdint>
#include <optional>

#include "ops/operand.hpp"

// What the backends share of ArgMax and ArgMin.

namespace junco::ops {

/// The axis to search: operand 1 if it is given, else `field`. It may be negative, and is empty
/// while the operand's value is unknown.
std::optional<std::int64_t> searched_axis(std::int64_t field, Operands in);

}  // namespace junco::ops
