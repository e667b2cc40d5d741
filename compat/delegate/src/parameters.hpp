#pragma once

#include "delegate/src/fragment.hpp"

namespace armnnDelegate::detail {

/// An operator's options in a file. The format has two unions for them, of which it uses one.
struct WrittenOptions {
  schema::Options kind = schema::Options::NONE;
  schema::Options2 kind2 = schema::Options2::NONE;
  flatbuffers::Offset<void> table = {};
};

/// Turns the structure that LiteRT made of an operator's options back into their table. There is
/// none for an operator that needs none, nor for one that calls a subgraph with operands, whose
/// order LiteRT does not tell. The reader then refuses the latter.
WrittenOptions write_options(flatbuffers::FlatBufferBuilder& builder, const Subgraph& subgraph,
                             const Operator& op);

/// The index of the subgraph that a CALL_ONCE runs.
int initializer_of(const Operator& call_once);

}  // namespace armnnDelegate::detail
