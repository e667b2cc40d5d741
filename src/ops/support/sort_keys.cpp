#include "ops/support/sort_keys.hpp"

#include <algorithm>

#include "core/dtype.hpp"

namespace junco::ops {

std::vector<std::uint64_t> sort_keys(const Tensor& tensor) {
  std::vector<std::uint64_t> keys(tensor.elements());
  visit_dtype(tensor.dtype(), [&]<class T>(T) {
    std::ranges::transform(tensor.values<T>(), keys.begin(), sort_key<T>);
  });
  return keys;
}

}  // namespace junco::ops
