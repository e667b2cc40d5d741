#pragma once

#include <optional>

#include "delegate/src/fragment.hpp"

// Resource variables. LiteRT gives a delegate no way to their values, so a model either holds all
// of them itself, or leaves their operators to LiteRT.

namespace armnnDelegate::detail {

/// Whether the operator takes or gives a resource, or runs a subgraph that initializes some.
bool uses_resources(const litert::Context& context, const Operator& op);

/// Whether some CALL_ONCE of the interpreter runs this subgraph.
bool is_initializer(litert::Context& context);

/// A whole subgraph with those that initialize its resources. Empty if any other subgraph has
/// resources too, and so might share them.
std::optional<Fragment> with_initializers(Subgraph whole);

}  // namespace armnnDelegate::detail
