#pragma once

#include <span>

#include "generate/ports.hpp"

namespace junco::generate {

/// The tokens of one run.
struct Piece {
  std::span<const Token> tokens;
  std::int64_t past;  ///< how many come before them
  std::int64_t rows;  ///< more than the tokens where a graph needs padding
};

/// The tensor for an input of that type, in any role that follows from the piece alone.
Tensor make_feed(Role role, const TensorType& type, const Piece& piece);

/// `length` ones, along the last axis of that type.
Tensor make_ones(const TensorType& type, std::int64_t length);

}  // namespace junco::generate
