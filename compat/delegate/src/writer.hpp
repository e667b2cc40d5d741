#pragma once

#include "delegate/src/fragment.hpp"

namespace armnnDelegate::detail {

/// Writes the fragment as a TFLite file, so that Junco's reader converts it as it does any other.
/// `shapes` replace those that tensors of the first subgraph have. The file's outputs are that
/// subgraph's, and then the new values of its variables.
std::vector<std::uint8_t> write_file(const Fragment& fragment, const Shapes& shapes);

/// The name that a variable has in the file, and so in a session's state.
std::string variable_name(const Subgraph& subgraph, int index);

}  // namespace armnnDelegate::detail
