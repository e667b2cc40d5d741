#pragma once

#include <cstddef>
#include <vector>

#include "armnn/src/layers/lstm_parameters.hpp"
#include "armnn/src/network.hpp"

// The tensors that layers hold.

namespace armnn::detail {

/// Depthwise weights [M, I, H, W] as [1, H, W, I * M], and back.
Held to_newer_depthwise(const Held& weights);
Held to_older_depthwise(const Held& weights, unsigned int input_channels);

/// A tensor's place in an LSTM's `held`.
constexpr std::size_t held_at(LstmGroup group, Gate gate = {}) {
  return static_cast<std::size_t>(group) + static_cast<std::size_t>(gate);
}

/// Places in an LSTM's `held`, in the order of a file's table.
std::vector<std::size_t> file_order(LayerType lstm);

bool is_lstm(LayerType type);
/// Whether the descriptor has use for `held[place]`.
bool is_in_use(LayerType type, const BaseDescriptor& descriptor, std::size_t place);

}  // namespace armnn::detail
