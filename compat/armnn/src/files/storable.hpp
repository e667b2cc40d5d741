#pragma once

#include <memory>

#include "armnn/src/network.hpp"

// Chooses the form in which a network is written.
//
// Arm NN 20.08 knows only weights that a layer holds, with depthwise ones as [M, I, H, W]. Later
// releases read that form too, so a network that 20.08 has the layers for gets it. Any other gets
// today's form, with weights on input slots.
//
// There is a catch. In a file with the older depthwise layout, today's Arm NN takes every Constant
// layer for depthwise weights, and reorders it. That leaves a tensor [1, 1, 1, N] in its order, so
// such a file holds each Constant in that shape, and a Reshape after it.

namespace armnn::detail::files {

struct Storable {
  /// Its layers are in running order, and are written as they are.
  std::unique_ptr<Network> network;
  bool has_newer_depthwise;
  bool has_weights_on_slots;
};

Storable storable_form(const Network& network);

}  // namespace armnn::detail::files
