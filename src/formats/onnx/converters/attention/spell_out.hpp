#pragma once

#include "formats/term.hpp"

// Rotate, ExtendCache and Attend as formulas of simpler operators, for the backends that lack them
// and for float64. Each takes its operator's operands.

namespace junco::formats::onnx {

Term spelled_out(const Rotate& rotate, const Emitter& op);
Term spelled_out(const ExtendCache& extend, const Emitter& op);
Term spelled_out(const Attend& attend, const Emitter& op);

/// The operator, or its formula if its first operand is float64.
template <class T>
Term add_or_spell_out(const T& attributes, const Term& first, std::vector<ir::ValueId> others) {
  if (first.dtype() != DType::f64) return first.then(attributes, others);
  const Emitter& outer = emitter_of(first);
  others.insert(others.begin(), first);
  return {outer, spelled_out(attributes, Emitter(outer.graph, outer.name, std::move(others)))};
}

/// Replaces each such node of a graph whose halves have been widened.
void spell_out_attention(ir::Graph& graph);

}  // namespace junco::formats::onnx
