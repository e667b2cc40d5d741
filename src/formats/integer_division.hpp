#pragma once

#include "formats/term.hpp"

namespace junco::formats {

/// The second operand of a file's Binary. Where plain integers would be divided by 0, which Binary
/// answers with 0, the load or the run fails instead.
Term checked_operand(BinaryKind kind, const Term& a, const Term& b);

}  // namespace junco::formats
