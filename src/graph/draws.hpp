#pragma once

#include <cstdint>
#include <optional>

#include "junco/tensor.hpp"

// The state that `Graph::random_state` names: two int64 counters, to which each run adds one.
// Operators with a seed of their own read the first, which starts at 0. The others read the
// second, whose start is chosen for each session, and so is 0 in the graph and in a saved file.

namespace junco::ir {

inline TensorType draws_type() { return {DType::i64, {2}}; }

/// The counter that an operator reads.
constexpr int draw_counter(bool has_own_seed) { return has_own_seed ? 0 : 1; }

/// Starts the second counter from `seed`, or else from the system's entropy.
void seed_draws(const Tensor& draws, std::optional<std::uint64_t> seed);

}  // namespace junco::ir
