#include "arm_compute/src/graph/fragment.hpp"

#include <algorithm>
#include <sstream>

#include "arm_compute/graph/TypePrinter.h"

namespace arm_compute::graph {
namespace {

/// Calls `body`. Any error then names the node and its inputs.
template <class Body>
auto in_the_name_of(const INode& node, const Body& body) {
  try {
    return body();
  } catch (const std::runtime_error& error) {
    std::string message = fmt::format("{}: {}", title_of(node), error.what());
    const std::vector<TensorDescriptor> inputs = inputs_of(node);
    for (size_t i = 0; i < inputs.size(); ++i) {
      if (!is_described(inputs[i])) continue;
      message +=
          fmt::format("; input {} is {} {} {}", i, string_from_data_type(inputs[i].data_type),
                      detail::text_of(inputs[i].shape), string_from_data_layout(inputs[i].layout));
    }
    throw std::runtime_error(message);
  }
}

/// Completes an output with what the recipe has made of it.
void fill_in(TensorDescriptor& output, const ITensorInfo& made, const TensorShape& input) {
  output.data_type = made.data_type();
  output.quant_info = made.quantization_info();
  if (output.shape.total_size() > 0) return;
  // The input's outermost ones count in its rank, from which a FullyConnectedLayer tells the batch.
  output.shape = std::ranges::equal(made.tensor_shape(), input) ? input : made.tensor_shape();
}

std::vector<TensorDescriptor> inferred_outputs(const INode& node) {
  const std::vector<TensorDescriptor> inputs = inputs_of(node);
  std::vector<TensorDescriptor> outputs;
  for (size_t i = 0; i < node.num_outputs(); ++i) {
    TensorDescriptor& output = outputs.emplace_back(node.asked_of(i));
    if (output.layout == DataLayout::UNKNOWN && !inputs.empty()) output.layout = inputs[0].layout;
  }
  const Fragment fragment(node, inputs, outputs);
  for (const auto& made : fragment.network.filled_in) {
    const auto* tensor = static_cast<const arm_compute::Tensor*>(made.operand.tensor);
    if (tensor == &fragment.rows) continue;
    fill_in(outputs[tensor - fragment.outputs.data()], made.info, inputs[0].shape);
  }
  return outputs;
}

}  // namespace

Fragment::Fragment(const INode& node, const std::vector<TensorDescriptor>& input_descriptors,
                   const std::vector<TensorDescriptor>& output_descriptors)
    : inputs(input_descriptors.size()), outputs(output_descriptors.size()) {
  std::deque<detail::Weights> none;
  detail::Builder builder(detail::Builder::Stage::describe, network, none);
  RecipeCall call = {builder, {}, {}, &rows};
  for (size_t i = 0; i < inputs.size(); ++i) {
    inputs[i].allocator()->init(info_of(input_descriptors[i]));
    call.in.push_back(node.input(i) != nullptr ? &inputs[i] : nullptr);
  }
  for (size_t i = 0; i < outputs.size(); ++i) {
    outputs[i].allocator()->init(info_of(output_descriptors[i]));
    call.out.push_back(&outputs[i]);
  }
  node.follow_recipe(call);
}

std::vector<TensorDescriptor> inputs_of(const INode& node) {
  std::vector<TensorDescriptor> descriptors(node.num_inputs());
  for (size_t i = 0; i < descriptors.size(); ++i) {
    descriptors[i] = get_tensor_descriptor(*node.graph(), node.input_id(i));
  }
  return descriptors;
}

std::vector<TensorDescriptor> outputs_of(const INode& node) {
  std::vector<TensorDescriptor> descriptors(node.num_outputs());
  for (size_t i = 0; i < descriptors.size(); ++i) descriptors[i] = node.output(i)->desc();
  return descriptors;
}

TensorInfo info_of(const TensorDescriptor& descriptor) {
  TensorInfo info(descriptor.shape, 1, descriptor.data_type, descriptor.quant_info);
  info.set_data_layout(descriptor.layout);
  return info;
}

bool is_described(const TensorDescriptor& descriptor) {
  return descriptor.shape.total_size() > 0 && descriptor.data_type != DataType::UNKNOWN;
}

std::string title_of(const INode& node) {
  std::ostringstream title;
  title << node.type() << ' '
        << (node.name().empty() ? std::to_string(node.id()) : '"' + node.name() + '"');
  return title.str();
}

Status INode::validate() const {
  try {
    in_the_name_of(*this, [&] {
      const std::vector<TensorDescriptor> outputs = outputs_of(*this);
      const bool is_settled = std::ranges::all_of(outputs, is_described);
      const Fragment fragment(*this, inputs_of(*this),
                              is_settled ? outputs : inferred_outputs(*this));
    });
    return {};
  } catch (const std::runtime_error& error) {
    return Status(ErrorCode::RUNTIME_ERROR, error.what());
  }
}

TensorDescriptor INode::configure_output(size_t index) const {
  output_id(index);  // checks it
  return in_the_name_of(*this, [&] { return inferred_outputs(*this)[index]; });
}

bool INode::forward_descriptors() {
  std::vector<TensorDescriptor> descriptors(num_outputs());
  bool suits = true;
  try {
    descriptors = inferred_outputs(*this);
  } catch (const std::runtime_error&) {
    suits = false;  // more inputs may come, and `validate` tells the reason
  }
  for (size_t i = 0; i < descriptors.size(); ++i) output(i)->desc() = descriptors[i];
  return suits;
}

}  // namespace arm_compute::graph
