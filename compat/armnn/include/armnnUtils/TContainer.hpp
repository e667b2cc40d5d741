#pragma once

#include <cstdint>
#include <vector>

// As with Arm NN, a program that includes this header needs Mapbox's: libmapbox-variant-dev.
#include <mapbox/variant.hpp>

#include "armnn/TypesUtils.hpp"

namespace armnnUtils {

/// A tensor's elements.
using TContainer = mapbox::util::variant<std::vector<float>, std::vector<int>,
                                         std::vector<unsigned char>, std::vector<std::int8_t>>;

}  // namespace armnnUtils
