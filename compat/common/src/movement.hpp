#pragma once

#include "common/src/formula.hpp"
#include "compose/movement.hpp"

// The layers of both facades that only move elements. Images are channels-last.

namespace junco::compat {

/// [N, C, spatial...] -> [N, spatial..., C], if `is_first`; and back.
Term to_channels_last(const Term& x, bool is_first);
Term from_channels_last(const Term& x, bool is_first);

// These check a layer's settings, and pass them to the compositions of the same names.

/// `blocks` has an entry for each spatial axis, and `pads` and `crops` a pair (before, after).
Term space_to_batch(const Term& x, const Ints& blocks, const Ints& pads);
Term batch_to_space(const Term& x, const Ints& blocks, const Ints& crops);
/// `multiples` has an entry for each axis.
Term tile(const Term& x, const Ints& multiples);

/// These first give each part the encoding of the result.
Term concat(List<Term> parts, std::int64_t axis, const Encoding& result);
Term stack(List<Term> parts, std::int64_t axis, const Encoding& result);

}  // namespace junco::compat
