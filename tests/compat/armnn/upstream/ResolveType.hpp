#pragma once

#include <cstdint>
#include <tuple>

#include <armnn/Types.hpp>
#include <half/half.hpp>

namespace armnn {

using Half = half_float::half;

/// The C++ type of a DataType's elements. That of BFloat16 is its bits.
template <DataType type>
using ResolveType = std::tuple_element_t<
    static_cast<std::size_t>(type),
    std::tuple<Half, float, std::uint8_t, std::int32_t, std::uint8_t, std::int16_t, std::int8_t,
               std::int8_t, std::uint16_t, std::int64_t>>;

}  // namespace armnn
