#pragma once

#include <bit>
#include <cstdint>
#include <type_traits>
#include <vector>

#include "junco/tensor.hpp"
#include "ops/support/convert.hpp"

namespace junco::ops {

/// An unsigned number that sorts as the element does. NaN is the greatest, and the two zeros are
/// equal. It has 32 bits unless the element has 64.
template <class T>
auto sort_key(T element) {
  using Key = std::conditional_t<sizeof(T) == 8, std::uint64_t, std::uint32_t>;
  constexpr Key sign = Key{1} << (8 * sizeof(Key) - 1);
  if constexpr (is_half<T>) {
    return sort_key(to_float(element));
  } else if constexpr (std::is_floating_point_v<T>) {
    if (std::isnan(element)) return ~Key{0};
    const Key bits = std::bit_cast<Key>(element);
    return bits < sign ? sign + bits : sign - (bits - sign);
  } else {
    return static_cast<Key>(element) ^ (std::is_signed_v<T> ? sign : 0);
  }
}

/// The key of each element.
std::vector<std::uint64_t> sort_keys(const Tensor& tensor);

}  // namespace junco::ops
