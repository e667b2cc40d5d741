#pragma once

#include <algorithm>
#include <array>
#include <cctype>
#include <cstdint>
#include <cstdlib>
#include <iterator>
#include <limits>
#include <numeric>
#include <string>
#include <utility>
#include <vector>

#include "arm_compute/core/Error.h"

namespace arm_compute {
namespace utility {

/// The bounds are by default those of `Range`.
template <class T, class Range = T>
T clamp(const T& value, const T& lower = std::numeric_limits<Range>::lowest(),
        const T& upper = std::numeric_limits<Range>::max()) {
  return std::max(lower, std::min(value, upper));
}

/// The first `count` elements of a range.
template <size_t count, class Iterator>
auto make_array(Iterator first, Iterator last) {
  ARM_COMPUTE_ERROR_ON(std::distance(first, last) < static_cast<std::ptrdiff_t>(count));
  std::array<typename std::iterator_traits<Iterator>::value_type, count> elements = {};
  std::copy_n(first, count, elements.begin());
  return elements;
}

/// Calls `function` with each argument in turn.
template <class Function, class... Ts>
void for_each(Function&& function, Ts&&... arguments) {
  ignore_unused(function, std::initializer_list<bool>{
                              (void(function(std::forward<Ts>(arguments))), true)...});
}

/// `foldl(f, a, b, c)` is `f(f(a, b), c)`.
template <class Function, class T>
T foldl(Function&&, T result) {
  return result;
}
template <class Function, class T, class Next, class... Rest>
auto foldl(Function&& function, T so_far, Next&& next, Rest&&... rest) {
  return foldl(function, function(std::move(so_far), std::forward<Next>(next)),
               std::forward<Rest>(rest)...);
}

/// The positions of the values, from that of the least.
template <class T>
std::vector<size_t> sort_indices(const std::vector<T>& values) {
  std::vector<size_t> order(values.size());
  std::iota(order.begin(), order.end(), size_t{0});
  std::stable_sort(order.begin(), order.end(),
                   [&](size_t a, size_t b) { return values[a] < values[b]; });
  return order;
}

inline bool endswith(const std::string& text, const std::string& suffix) {
  return text.size() >= suffix.size() && std::equal(suffix.rbegin(), suffix.rend(), text.rbegin());
}

inline bool check_aligned(const void* address, size_t alignment) {
  return alignment == 0 || reinterpret_cast<uintptr_t>(address) % alignment == 0;
}

inline std::string tolower(std::string text) {
  for (char& letter : text) {
    letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  }
  return text;
}

/// Empty if the variable is not set.
inline std::string getenv(const std::string& name) {
  const char* value = std::getenv(name.c_str());
  return value != nullptr ? value : "";
}

}  // namespace utility
}  // namespace arm_compute
