#pragma once

#include <unordered_map>
#include <vector>

#include "graph/symbolic/rules.hpp"

namespace junco::ir {

/// Gives nodes their results' dimensions and elements: by a rule where there is one, and else by
/// having the shape program call the operator.
class Inference {
 public:
  Inference(Graph& graph, Symbols& symbols) : graph_(graph), symbols_(symbols) {}

  /// Sets the types and the dimensions of the node's results. Throws BadInput.
  void infer(const Node& node);
  /// For an inferred node: makes its results known when binding, if its operands are, and says
  /// whether it has. Only one that `decides_shape` is worth a guard or a call.
  bool bind_elements(const Node& node, bool decides_shape);

 private:
  using Call = ShapeProgram::Call;
  struct MadeCall {
    Call call;
    Dims given;
  };

  Call call_for(const Example& example, Call::Gives gives) const;
  std::vector<Dims> dims_by_call(const Example& example, const ops::Types& results);
  /// Layers that are alike share one call.
  Dims add_once(Call call, const ops::Types& results);

  Graph& graph_;
  Symbols& symbols_;
  std::unordered_multimap<std::int64_t, MadeCall> calls_;  // by the size of the first result
};

/// Takes the symbols that guards have replaced out of a value, which may make it a constant.
void simplify(Value& value, const Symbols& symbols);

}  // namespace junco::ir
