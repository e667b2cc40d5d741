#pragma once

#include <functional>
#include <string>

#include "junco/list.hpp"
#include "junco/ops/attributes.hpp"
#include "junco/tensor.hpp"

namespace junco {

/// A setting of a custom operator. Integers are int64, reals float32, and text and bytes uint8.
struct Attribute {
  std::string name;
  Tensor value;
};

/// An operator of your own. Add it to a graph like any other, or list it in `Options::operators`
/// for the model files that use it. Both functions may be called from several threads at once, and
/// must depend on their arguments alone: on constants, `run` is called once, when planning.
struct Custom {
  static constexpr std::string_view name = "custom";
  /// What messages and model files call it. In an ONNX file that is "DOMAIN.TYPE", or just "TYPE".
  std::string op_name = {};
  /// Gives the results' types, or throws BadInput. The operands' shapes may be partly unknown; when
  /// they are static, the results' must be.
  std::function<std::vector<TensorType>(List<TensorType> operands, List<Attribute>)> infer = {};
  /// Writes every element of `results`, which overlap nothing. The tensors last only for the call.
  std::function<void(List<Tensor> operands, List<Tensor> results, List<Attribute>)> run = {};
  /// For a node of a model file, these are replaced by the node's own.
  std::vector<Attribute> attributes = {};
  JUNCO_FIELDS(op_name, attributes)
};

}  // namespace junco
