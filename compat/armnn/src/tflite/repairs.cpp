#include "armnn/src/tflite/repairs.hpp"

#include <algorithm>
#include <fstream>
#include <map>
#include <numeric>
#include <set>

#include "armnn/Types.hpp"
#include "armnn/src/tflite/draft.hpp"

// Each repair says whether it changed anything.

namespace armnn::detail::tflite {
namespace {

bool is_within_rank(const TensorDraft* tensor) {
  return tensor != nullptr && tensor->shape().size() <= MaxNumOfTensorDimensions;
}

std::span<const std::uint8_t> data_of(const Draft& draft, const TensorDraft& tensor) {
  return tensor.buffer == 0 ? std::span<const std::uint8_t>() : draft.data(tensor.buffer);
}

/// The tensors that get their values in a run.
std::set<std::int32_t> written_tensors(const Draft& draft) {
  const Int32s inputs = items(draft.subgraph->inputs());
  std::set<std::int32_t> written(inputs.begin(), inputs.end());
  for (const OperatorDraft& op : draft.operators) {
    for (const std::int32_t index : items(op.source->outputs())) written.insert(index);
  }
  return written;
}

/// A buffer that the file lacks holds nothing, and a constant may be in buffer 0.
bool repair_buffers(Draft& draft, const std::set<std::int32_t>& written) {
  bool has_changed = false;
  std::uint32_t copy = 0;  // of buffer 0
  for (std::int32_t index = 0; index < std::ssize(draft.tensors); ++index) {
    TensorDraft& tensor = draft.tensors[index];
    const bool is_constant = !written.contains(index) && !tensor.source->is_variable();
    if (tensor.buffer >= length(draft.model->buffers())) {
      tensor.buffer = 0;
    } else if (tensor.buffer == 0 && is_constant && !draft.data(0).empty()) {
      if (copy == 0) copy = draft.add_buffer(draft.data(0));
      tensor.buffer = copy;
    }
    has_changed |= tensor.buffer != tensor.source->buffer();
  }
  return has_changed;
}

/// Scales along an axis may have any number of zero points that are 0.
bool repair_zero_points(TensorDraft& tensor) {
  const schema::Quantization* quantization = tensor.source->quantization();
  if (quantization == nullptr) return false;
  const std::uint32_t count = length(quantization->zero_points());
  if (count <= 1 || count == length(quantization->scales())) return false;
  // As bytes, since the list may be aligned to 4 only.
  const std::span zeros(quantization->zero_points()->Data(), count * sizeof(std::int64_t));
  tensor.drops_zero_points = std::ranges::count(zeros, 0) == std::ssize(zeros);
  return tensor.drops_zero_points;
}

/// Puts each operator after those that it reads, and otherwise keeps their order.
bool repair_order(Draft& draft) {
  const std::size_t count = draft.operators.size();
  std::map<std::int32_t, std::size_t> writers;
  for (std::size_t i = 0; i < count; ++i) {
    for (const std::int32_t tensor : items(draft.operators[i].source->outputs()))
      writers.emplace(tensor, i);
  }
  std::vector<std::vector<std::size_t>> readers(count);
  std::vector<std::size_t> waiting(count);  // for how many of its operands
  std::set<std::size_t> ready;
  for (std::size_t i = 0; i < count; ++i) {
    for (const std::int32_t tensor : items(draft.operators[i].source->inputs())) {
      if (tensor < 0 || !writers.contains(tensor)) continue;
      readers[writers[tensor]].push_back(i);
      ++waiting[i];
    }
    if (waiting[i] == 0) ready.insert(i);
  }
  std::vector<std::size_t> order;
  while (!ready.empty()) {
    order.push_back(ready.extract(ready.begin()).value());
    for (const std::size_t reader : readers[order.back()]) {
      if (--waiting[reader] == 0) ready.insert(reader);
    }
  }
  if (order.size() < count || std::ranges::is_sorted(order)) return false;
  const std::vector<OperatorDraft> unsorted = draft.operators;
  for (std::size_t i = 0; i < count; ++i) draft.operators[i] = unsorted[order[i]];
  return true;
}

void replace_operand(OperatorDraft& op, std::size_t place, std::int32_t tensor) {
  const Int32s old = items(op.source->inputs());
  op.inputs.emplace(old.begin(), old.end())[place] = tensor;
}

/// The multiplier follows from the shapes. The reader needs it where the channels are open.
bool repair_depthwise(Draft& draft, OperatorDraft& op) {
  const auto* old = op.source->options_as_DepthwiseConv2DOptions();
  const TensorDraft* x = draft.tensor_at(op.source->inputs(), 0);
  const TensorDraft* weights = draft.tensor_at(op.source->inputs(), 1);
  if (!old || !x || !weights || x->shape().size() != 4 || weights->shape().size() != 4)
    return false;
  const Int32s signature = items(x->source->shape_signature());
  if (signature.empty() || signature.back() >= 0 || x->shape()[3] <= 0) return false;
  const std::int32_t multiplier = weights->shape()[3] / x->shape()[3];
  // A converter writes 1 for an extent that it does not know, and then the option is right.
  if (multiplier == old->depth_multiplier() || x->shape()[3] == 1) return false;
  op.options = [old, multiplier](Builder& builder) {
    return schema::CreateDepthwiseConv2DOptions(builder, old->padding(), old->stride_w(),
                                                old->stride_h(), multiplier, old->activation(),
                                                old->dilation_w(), old->dilation_h())
        .Union();
  };
  return true;
}

/// Weights that are an input keep their shape, where the rows' length must come from them.
bool repair_fully_connected(Draft& draft, const OperatorDraft& op) {
  const TensorDraft* x = draft.tensor_at(op.source->inputs(), 0);
  TensorDraft* weights = draft.tensor_at(op.source->inputs(), 1);
  if (!x || !weights || x->shape().size() == 2) return false;
  const auto* options = op.source->options_as_FullyConnectedOptions();
  const Int32s signature = items(weights->source->shape_signature());
  if (signature.empty() || signature.back() >= 0 || (options && options->keep_num_dims()))
    return false;
  weights->drops_signature = true;
  return true;
}

/// No axes stand for all of them, if the result is declared to have one element.
bool repair_reduction(Draft& draft, OperatorDraft& op) {
  const TensorDraft* x = draft.tensor_at(op.source->inputs(), 0);
  const TensorDraft* axes = draft.tensor_at(op.source->inputs(), 1);
  const TensorDraft* y = draft.tensor_at(op.source->outputs(), 0);
  if (!is_within_rank(x) || !is_within_rank(axes) || !is_within_rank(y) ||
      std::ranges::count(axes->shape(), 0) == 0)
    return false;
  const auto is_single = [](Int32s shape) {
    return std::ranges::count(shape, 1) == std::ssize(shape);
  };
  if (is_single(x->shape()) || y->shape().empty() || !is_single(y->shape())) return false;
  std::vector<std::int32_t> all(x->shape().size());
  std::iota(all.begin(), all.end(), 0);
  replace_operand(op, 1, draft.add_constant(all));
  return true;
}

/// A value that nothing gives is left out.
bool repair_pad(Draft& draft, OperatorDraft& op, const std::set<std::int32_t>& written) {
  const TensorDraft* value = draft.tensor_at(op.source->inputs(), 2);
  if (!value || !data_of(draft, *value).empty() || value->source->is_variable() ||
      written.contains(op.source->inputs()->Get(2))) {
    return false;
  }
  replace_operand(op, 2, -1);
  return true;
}

/// An axis whose extent is not 1 is passed over.
bool repair_squeeze(Draft& draft, OperatorDraft& op) {
  const auto* old = op.source->options_as_SqueezeOptions();
  const TensorDraft* x = draft.tensor_at(op.source->inputs(), 0);
  if (!old || !x || length(old->squeeze_dims()) > MaxNumOfTensorDimensions) return false;
  const Int32s named = items(old->squeeze_dims());
  std::vector<std::int32_t> axes(named.begin(), named.end());
  std::erase_if(axes, [shape = x->shape()](std::int32_t axis) {
    return axis >= 0 && axis < std::ssize(shape) && shape[axis] != 1;
  });
  if (axes.empty() || axes.size() == named.size()) return false;  // none would mean all
  op.options = [axes](Builder& builder) {
    return schema::CreateSqueezeOptionsDirect(builder, &axes).Union();
  };
  return true;
}

/// The output's shape may be in bytes.
bool repair_transpose_conv(Draft& draft, OperatorDraft& op) {
  const TensorDraft* shape = draft.tensor_at(op.source->inputs(), 0);
  if (!shape || shape->source->type() != schema::TensorType::UINT8) return false;
  const std::span<const std::uint8_t> extents = data_of(draft, *shape);
  if (extents.size() != 4) return false;
  replace_operand(op, 0, draft.add_constant({extents.begin(), extents.end()}));
  return true;
}

/// A count of 0 stands for all the parts.
bool repair_unpack(OperatorDraft& op) {
  const auto* old = op.source->options_as_UnpackOptions();
  const auto count = static_cast<std::int32_t>(length(op.source->outputs()));
  if (!old || old->num() != 0) return false;
  op.options = [old, count](Builder& builder) {
    return schema::CreateUnpackOptions(builder, count, old->axis()).Union();
  };
  return true;
}

bool repair_operator(Draft& draft, OperatorDraft& op, const std::set<std::int32_t>& written) {
  using enum schema::Builtin;
  switch (draft.builtin(op).value_or(CUSTOM)) {
    case DEPTHWISE_CONV_2D: return repair_depthwise(draft, op);
    case FULLY_CONNECTED: return repair_fully_connected(draft, op);
    case MEAN:
    case REDUCE_MAX:
    case REDUCE_MIN:
    case REDUCE_PROD:
    case SUM: return repair_reduction(draft, op);
    case PADV2: return repair_pad(draft, op, written);
    case SQUEEZE: return repair_squeeze(draft, op);
    case TRANSPOSE_CONV: return repair_transpose_conv(draft, op);
    case UNPACK: return repair_unpack(op);
    default: return false;
  }
}

std::vector<Declared> declarations(Draft& draft, const flatbuffers::Vector<std::int32_t>* ports) {
  std::vector<Declared> all(length(ports), {junco::Shape::unranked(), false});
  for (std::size_t i = 0; i < all.size(); ++i) {
    const TensorDraft* tensor = draft.tensor_at(ports, i);
    if (!is_within_rank(tensor)) continue;
    const Int32s extents = tensor->shape();
    if (!extents.empty() && std::ranges::min(extents) > 0) {
      all[i].shape = {};
      for (const std::int32_t extent : extents) all[i].shape.push_back(extent);
    }
    const schema::Quantization* quantization = tensor->source->quantization();
    all[i].is_symmetric = quantization != nullptr && length(quantization->scales()) > 0 &&
                          length(quantization->zero_points()) == 0;
  }
  return all;
}

}  // namespace

Repaired repair(std::span<const std::uint8_t> bytes) {
  std::optional<Draft> draft = Draft::of(bytes);
  if (!draft) return {};
  const std::set<std::int32_t> written = written_tensors(*draft);
  bool has_changed = repair_buffers(*draft, written);
  has_changed |= repair_order(*draft);
  for (TensorDraft& tensor : draft->tensors) has_changed |= repair_zero_points(tensor);
  for (OperatorDraft& op : draft->operators) has_changed |= repair_operator(*draft, op, written);
  return {has_changed ? draft->write() : std::vector<std::uint8_t>(),
          declarations(*draft, draft->subgraph->inputs()),
          declarations(*draft, draft->subgraph->outputs())};
}

Repaired repair_file(const char* path) {
  std::ifstream file(path, std::ios::binary | std::ios::ate);
  const std::streamoff size = file.tellg();
  if (size <= 0 || size > Draft::most_bytes) return {};
  std::vector<std::uint8_t> bytes(static_cast<std::size_t>(size));
  return file.seekg(0).read(reinterpret_cast<char*>(bytes.data()), size) ? repair(bytes)
                                                                         : Repaired();
}

}  // namespace armnn::detail::tflite
