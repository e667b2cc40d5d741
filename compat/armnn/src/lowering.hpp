#pragma once

#include <string>
#include <vector>

#include "armnn/src/layers/layers.hpp"
#include "armnn/src/network.hpp"

// From one layer to Junco's nodes.

namespace armnn::detail {

/// What a result's shape must have in common with the one that its slot is set to.
struct ShapeRules {
  /// Else the slot must be set, to a whole shape.
  bool infers = false;
  bool ignores_ones = false;
  /// For `Call::is_for_reference`.
  bool is_for_reference = true;
};

/// A graph's input that holds the bytes of an Arm NN tensor. A Boolean there is any byte, so it
/// comes in as uint8.
Term add_input(const Emitter& emitter, const std::string& name, const TensorInfo& info);
/// `Term{}` for one that was left out.
Term add_constant(const Emitter& emitter, const Held& held);

/// The call of a layer whose input slots have `inputs`, which come from `emitter`.
Call call_of(const Layer& layer, const Emitter& emitter, const std::vector<Term>& inputs,
             std::vector<std::string>& warnings);

/// Gives a layer's result the shape and the encoding of its output `index`.
Term conform(const Term& result, const Rule& rule, const Call& call, std::size_t index,
             ShapeRules rules);

/// The info that an output has once it holds `result`.
TensorInfo inferred_info(const Term& result, const std::optional<TensorInfo>& declared);

/// Returns `body()`, and turns Junco's errors into Arm NN's, which name the layer.
template <class Body>
auto in_layer(const Layer& layer, const Body& body) {
  try {
    return body();
  } catch (const junco::Unsupported& error) {
    fail<InvalidArgumentException>("{}: {}", layer.description(), error.what());
  } catch (const junco::Error& error) {
    fail<LayerValidationException>("{}: {}", layer.description(), error.what());
  }
}

}  // namespace armnn::detail
