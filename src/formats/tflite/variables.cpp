#include "formats/tflite/variables.hpp"

#include <algorithm>

#include "formats/tflite/file/tensors.hpp"
#include "ops/support/elements.hpp"

namespace junco::formats::tflite {
namespace {

using enum schema::Builtin;

std::string handle_name(const schema::Operator& op) {
  const schema::VarHandleOptions* options = op.options_as_VarHandleOptions();
  check<InvalidModel>(options != nullptr, "a VAR_HANDLE has no name");
  const std::string container = flatbuffers::GetString(options->container());
  return container + (container.empty() ? "" : "/") +
         flatbuffers::GetString(options->shared_name());
}

/// No tensor if the type is refused, which the operator that uses it will report.
Tensor zeros_like(const schema::Tensor& tensor, bool keeps_scales) {
  try {
    TensorType type = declared_type(tensor);
    const auto stored = items(tensor.shape());
    for (int axis = 0; axis < type.shape.rank() && axis < std::ssize(stored); ++axis)
      type.shape[axis] = stored[axis];
    // As in LiteRT, any type but int8 starts as stored zeros.
    const std::int64_t zero_point = type.dtype == DType::i8 ? type.quantization.zero_point() : 0;
    if (!keeps_scales) type.quantization = {};
    Tensor zeros(type);
    if (zero_point != 0) ops::store(Ints(zeros.elements(), zero_point), zeros);
    return zeros;
  } catch (const Error&) {
    return {};
  }
}

template <class Body>
void for_each_operator(const File& file, const schema::Subgraph& subgraph, const Body& body) {
  for (std::int64_t i = 0; i < count(subgraph.operators()); ++i) {
    const schema::Operator& op = table_at(subgraph.operators(), i, "operator");
    if (op.code_index() >= count(file.model().operator_codes())) continue;  // reported when read
    body(builtin_of(table_at(file.model().operator_codes(), op.code_index(), "operator code")), op);
  }
}

}  // namespace

Variables::Variables(const File& file) {
  const auto* subgraphs = file.model().subgraphs();
  for (std::int64_t index = 0; index < count(subgraphs); ++index) {
    for_each_operator(
        file, table_at(subgraphs, index, "subgraph"),
        [&](schema::Builtin builtin, const schema::Operator& op) {
          if (builtin == VAR_HANDLE && handles_.emplace(handle_name(op), all.size()).second)
            all.push_back({handle_name(op), {}});
          if (const auto* options = op.options_as_CallOnceOptions();
              options && builtin == CALL_ONCE) {
            const std::int64_t called = options->init_subgraph_index();
            if (std::ranges::count(initializers, called) == 0) initializers.push_back(called);
          }
          has_random_numbers |= builtin == RANDOM_UNIFORM || builtin == RANDOM_STANDARD_NORMAL ||
                                builtin == MULTINOMIAL;
        });
  }
  for (std::int64_t index = 0; index < count(subgraphs); ++index) find_in(file, index);
}

std::size_t Variables::of_handle(const schema::Operator& var_handle) const {
  return handles_.at(handle_name(var_handle));
}

void Variables::find_in(const File& file, std::int64_t index) {
  const schema::Subgraph& subgraph = table_at(file.model().subgraphs(), index, "subgraph");
  for (std::int64_t i = 0; i < count(subgraph.tensors()); ++i) {
    const schema::Tensor& tensor = table_at(subgraph.tensors(), i, "tensor");
    if (!tensor.is_variable() || !tensors_.emplace(&tensor, all.size()).second) continue;
    all.push_back({flatbuffers::GetString(tensor.name()), zeros_like(tensor, true), true});
  }

  const bool is_initializer = std::ranges::count(initializers, index) > 0;
  std::map<std::int32_t, std::size_t> handles;
  for_each_operator(file, subgraph, [&](schema::Builtin builtin, const schema::Operator& op) {
    const auto inputs = items(op.inputs());
    const auto outputs = items(op.outputs());
    if (builtin == VAR_HANDLE && outputs.size() == 1) handles[outputs[0]] = of_handle(op);
    const bool assigns = builtin == ASSIGN_VARIABLE && inputs.size() == 2;
    if (!assigns && !(builtin == READ_VARIABLE && inputs.size() == 1 && outputs.size() == 1))
      return;

    const auto found = handles.find(inputs[0]);
    if (found == handles.end()) {  // it came as an argument, so it could be any
      for (Variable& variable : all) variable.is_changed |= assigns && !is_initializer;
      return;
    }
    Variable& variable = all[found->second];
    variable.is_changed |= assigns && !is_initializer;
    if (!variable.initial)
      variable.initial = zeros_like(
          table_at(subgraph.tensors(), assigns ? inputs[1] : outputs[0], "tensor"), false);
  });
}

}  // namespace junco::formats::tflite
