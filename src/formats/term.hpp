#pragma once

#include "compose/lists.hpp"
#include "formats/emitter.hpp"

// The vocabulary of formulas, in the readers' namespace.

namespace junco::formats {

using compose::checked;
using compose::concat;
using compose::count_along;
using compose::count_to;
using compose::product_of;

/// For a formula that needs more of its graph than `Term::emitter` shows.
inline const Emitter& emitter_of(const Term& x) { return static_cast<const Emitter&>(x.emitter()); }

}  // namespace junco::formats
