#pragma once

#include <cstdint>
#include <span>

#include "support/differential.hpp"

namespace junco::test {

/// A valid graph with odd shapes and attributes, of which the bytes make each choice. It is one of
/// the differential tests' cases, changed, or nothing; and then some more nodes of any operator.
Case odd_graph(std::span<const std::uint8_t> bytes);

}  // namespace junco::test
