#include "graph/draws.hpp"

#include <random>

namespace junco::ir {

void seed_draws(const Tensor& draws, std::optional<std::uint64_t> seed) {
  if (!seed) {
    std::random_device entropy;
    seed = std::uniform_int_distribution<std::uint64_t>()(entropy);
  }
  // Without it, the second run of one seed would be the first run of the next.
  constexpr std::uint64_t spacing = 0xd1342543de82ef95;
  draws.mutable_values<std::int64_t>()[draw_counter(false)] =
      static_cast<std::int64_t>(*seed * spacing);
}

}  // namespace junco::ir
