#pragma once

#include "compose/term.hpp"

// Operators that only move elements. Lists are int64 terms.

namespace junco::compose {

/// Where an image keeps the pixels of a block among its channels, from the outermost part.
enum class BlockOrder {
  channels_last,  ///< [N, H, W, (row, column, C)]
  block_first,    ///< [N, (row, column, C), H, W], which ONNX calls DCR
  channel_first,  ///< [N, (C, row, column), H, W], which ONNX calls CRD
};

/// Moves each square of `block` by `block` pixels into the channels of one pixel; and back.
Term space_to_depth(const Term& x, std::int64_t block, BlockOrder order);
Term depth_to_space(const Term& x, std::int64_t block, BlockOrder order);

/// Moves the elements of each block into the batch; and back. `blocks` has a size for each of the
/// first axes after the batch. `pads` and `crops` have a row (before, after) for each.
Term space_to_batch(const Term& x, const Term& blocks, const Term& pads);
Term batch_to_space(const Term& x, const Term& blocks, const Term& crops);

/// Deals the elements along `axis`, which are `groups` runs, as one deals cards.
Term shuffle_channels(const Term& x, std::int64_t groups, std::int64_t axis);

/// `repeats` has an entry for each axis.
Term tile(const Term& x, const Term& repeats);

/// Along each axis in a list of any integers.
Term reverse(const Term& x, const Term& axes);

/// Puts axis `from` at `to`, and keeps the others in order.
Term move_axis(const Term& x, std::int64_t from, std::int64_t to);

}  // namespace junco::compose
