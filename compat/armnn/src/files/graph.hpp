#pragma once

#include <cstdint>
#include <span>

#include "junco/graph.hpp"
#include "junco/options.hpp"

namespace armnn::detail::files {

/// The network in a .armnn file, as Optimize lowers it. Its ports have the names of its Input and
/// Output layers. Of the options, `max_nodes` and the first backend count. Throws Junco's errors.
junco::Graph read_graph(std::span<const std::uint8_t> file, const junco::Options& options);

}  // namespace armnn::detail::files
