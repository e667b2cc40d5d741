#pragma once

#include <cstdint>
#include <vector>

#include "armnn/src/network.hpp"

namespace armnn::detail::files {

/// The .armnn file of a network of layers. Throws as Optimize does for an open slot or a cycle, and
/// InvalidArgumentException, with the layer's name, for what the format cannot hold.
std::vector<std::uint8_t> write_network(const Network& network);

}  // namespace armnn::detail::files
