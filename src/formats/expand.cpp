#include "formats/expand.hpp"

#include <cstring>

#include "core/check.hpp"

namespace junco::formats {

Tensor zeros_for_sparse(const TensorType& type, std::int64_t stored) {
  constexpr std::size_t always_allowed = std::size_t{64} << 20;
  constexpr std::int64_t max_growth = 1024;
  check<Unsupported>(type.bytes() <= always_allowed || type.shape.elements() / max_growth <= stored,
                     "a sparse {} is too large to expand from {} stored values", type, stored);
  return Tensor(type);
}

void place_values(const Tensor& values, std::span<const std::int64_t> places, const Tensor& dense) {
  check(values.elements() == std::ssize(places), "there are {} values for {} indices",
        values.elements(), places.size());
  const std::size_t size = size_of(dense.dtype());
  const auto* const from = static_cast<const std::byte*>(values.data());
  auto* const to = static_cast<std::byte*>(dense.mutable_data());
  for (std::size_t i = 0; i < places.size(); ++i) {
    check(places[i] >= 0 && places[i] < dense.elements(), "index {} is outside shape {}", places[i],
          dense.shape());
    std::memcpy(to + places[i] * size, from + i * size, size);
  }
}

}  // namespace junco::formats
