#pragma once

#include <cstdint>
#include <span>

#include "armnn/INetwork.hpp"

namespace armnn::detail::files {

/// The network in a .armnn file. It copies what it needs. Throws ParseException, with the place.
INetworkPtr read_network(std::span<const std::uint8_t> file);

}  // namespace armnn::detail::files
