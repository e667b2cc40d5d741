#include "delegate/src/fragment.hpp"

#include <algorithm>
#include <new>
#include <set>

namespace armnnDelegate::detail {
namespace {

Indices indices_of(const litert::Array<int>* array) {
  const std::span<const int> values = litert::items(array);
  return {values.begin(), values.end()};
}

Operator operator_at(litert::Context& context, int index) {
  litert::Node* node = nullptr;
  litert::Registration* kind = nullptr;
  check_status(context.get_node(&context, index, &node, &kind), "give a node");
  Operator op = {.node = index,
                 .builtin = static_cast<schema::Builtin>(kind->builtin),
                 .version = kind->version,
                 .inputs = indices_of(node->inputs),
                 .outputs = indices_of(node->outputs),
                 .intermediates = indices_of(node->intermediates),
                 .parameters = node->parameters};
  if (kind->custom_name != nullptr) op.custom_name = kind->custom_name;
  if (op.builtin != schema::Builtin::CUSTOM) return op;
  op.custom_options = {static_cast<const std::uint8_t*>(node->custom_options),
                       static_cast<std::size_t>(node->custom_options_size)};
  return op;
}

}  // namespace

std::vector<Operator> operators_of(litert::Context& context) {
  litert::Array<int>* plan = nullptr;
  check_status(context.get_execution_plan(&context, &plan), "list the nodes");
  std::vector<Operator> operators;
  for (const int index : litert::items(plan)) operators.push_back(operator_at(context, index));
  return operators;
}

std::vector<Operator> original_operators_of(litert::Context& context) {
  std::vector<Operator> operators;
  for (Operator& op : operators_of(context)) {
    if (op.builtin != schema::Builtin::DELEGATE || op.custom_name != kernel_name) {
      operators.push_back(std::move(op));
      continue;
    }
    const auto* partition = static_cast<const litert::Partition*>(op.parameters);
    for (const int index : litert::items(partition->nodes))
      operators.push_back(operator_at(context, index));
  }
  return operators;
}

Subgraph subgraph_of(litert::Context& context, std::vector<Operator> operators, Indices outputs) {
  Subgraph subgraph = {
      .context = &context, .operators = std::move(operators), .outputs = std::move(outputs)};
  std::set<int> seen = {litert::no_tensor};
  for (const Operator& op : subgraph.operators) {
    for (const int index : op.inputs) {
      if (!seen.insert(index).second) continue;
      const litert::Tensor& tensor = subgraph.tensor(index);
      if (tensor.allocation == litert::Allocation::constant) continue;
      (tensor.is_variable ? subgraph.variables : subgraph.inputs).push_back(index);
    }
    seen.insert(op.outputs.begin(), op.outputs.end());
  }
  return subgraph;
}

std::string describe(const Operator& op) {
  std::string kind = op.custom_name.empty() ? schema::EnumNameBuiltin(op.builtin) : op.custom_name;
  if (kind.empty()) kind = fmt::format("builtin {}", static_cast<int>(op.builtin));
  return fmt::format("node {} ({})", op.node, kind);
}

junco::Shape shape_of(const litert::Array<int>* dims) {
  junco::Shape shape;
  for (const int extent : litert::items(dims)) shape.push_back(extent);
  return shape;
}

junco::Shape open_shape_of(const litert::Tensor& tensor) {
  junco::Shape shape = shape_of(tensor.dims);
  const std::span<const int> signature = litert::items(tensor.signature);
  if (std::ssize(signature) != shape.rank()) return shape;
  for (int axis = 0; axis < shape.rank(); ++axis) {
    if (signature[axis] < 0) shape[axis] = junco::Shape::unknown;
  }
  return shape;
}

bool is_complex(const litert::Tensor& tensor) {
  return tensor.type == litert::Type::complex64 || tensor.type == litert::Type::complex128;
}

junco::Shape litert_shape(const litert::Tensor& tensor, const junco::Shape& shape) {
  if (!is_complex(tensor) || shape.rank() < 1) return shape;
  return junco::Shape(std::span(shape.begin(), shape.end() - 1));
}

OwnedArray new_array(std::span<const int> values) {
  auto* memory = static_cast<int*>(std::malloc(sizeof(int) + values.size_bytes()));
  if (memory == nullptr) throw std::bad_alloc();
  std::ranges::copy(values, memory + 1);
  return {new (memory) litert::Array<int>{static_cast<int>(values.size())}, &std::free};
}

void check_status(litert::Status status, const char* what) {
  check<armnn::RuntimeException>(status == litert::Status::ok, "the interpreter failed to {}",
                                 what);
}

}  // namespace armnnDelegate::detail
