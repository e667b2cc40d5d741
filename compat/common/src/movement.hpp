#pragma once

#include "common/src/formula.hpp"

// The layers of both facades that only move elements. Images are channels-last.

namespace junco::compat {

/// [N, C, spatial...] -> [N, spatial..., C], if `is_first`; and back.
Expr to_channels_last(const Expr& x, bool is_first);
Expr from_channels_last(const Expr& x, bool is_first);

/// A block's rows, then its columns, then the channels make up the new channels; and back.
Expr space_to_depth(const Expr& x, std::int64_t block);
Expr depth_to_space(const Expr& x, std::int64_t block);

/// `blocks` has an entry for each spatial axis, and `pads` and `crops` a pair (before, after).
Expr space_to_batch(const Expr& x, const Ints& blocks, const Ints& pads);
Expr batch_to_space(const Expr& x, const Ints& blocks, const Ints& crops);

Expr shuffle_channels(const Expr& x, std::int64_t groups, std::int64_t axis);
/// `multiples` has an entry for each axis.
Expr tile(const Expr& x, const Ints& multiples);
Expr reverse(const Expr& x, const Ints& axes);

/// These first give each part the encoding of the result.
Expr concat(List<Expr> parts, std::int64_t axis, const Encoding& result);
Expr stack(List<Expr> parts, std::int64_t axis, const Encoding& result);

}  // namespace junco::compat
