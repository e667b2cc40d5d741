#include "armnn/src/tflite/draft.hpp"

#include <algorithm>

namespace armnn::detail::tflite {
namespace {

using flatbuffers::Offset;

/// Writes the old file whole, and new tables in front of it. A FlatBuffer's offsets point forwards,
/// so they can refer to anything in the old file that stays as it is.
class DraftWriter {
 public:
  explicit DraftWriter(const Draft& draft)
      : draft_(draft), old_file_(aligned(draft.bytes).o - sizeof(flatbuffers::uoffset_t)) {}

  std::vector<std::uint8_t> model() {
    const schema::Model& old = *draft_.model;
    std::vector<Offset<schema::Subgraph>> subgraphs = kept_each(old.subgraphs());
    subgraphs[0] = subgraph();
    std::vector<Offset<schema::Buffer>> buffers = kept_each(old.buffers());
    if (buffers.empty()) buffers.push_back(schema::CreateBuffer(builder_));
    for (const auto& data : draft_.more_buffers)
      buffers.push_back(schema::CreateBuffer(builder_, aligned(data)));
    schema::FinishModelBuffer(
        builder_, schema::CreateModel(builder_, old.version(), kept(old.operator_codes()),
                                      builder_.CreateVector(subgraphs), kept(old.description()),
                                      builder_.CreateVector(buffers), kept(old.metadata()),
                                      kept(old.signatures())));
    return {builder_.GetBufferPointer(), builder_.GetBufferPointer() + builder_.GetSize()};
  }

 private:
  Offset<flatbuffers::Vector<std::uint8_t>> aligned(std::span<const std::uint8_t> data) {
    builder_.ForceVectorAlignment(data.size(), 1, 16);
    return builder_.CreateVector(data.data(), data.size());
  }

  template <class T>
  Offset<T> kept(const T* part) const {
    if (part == nullptr) return {};
    const auto place = reinterpret_cast<const std::uint8_t*>(part) - draft_.bytes.data();
    return static_cast<flatbuffers::uoffset_t>(old_file_ - place);
  }

  template <class T>
  std::vector<Offset<T>> kept_each(const flatbuffers::Vector<Offset<T>>* list) const {
    std::vector<Offset<T>> parts(length(list));
    for (std::uint32_t i = 0; i < parts.size(); ++i) parts[i] = kept(list->Get(i));
    return parts;
  }

  Offset<schema::Subgraph> subgraph() {
    std::vector<Offset<schema::Tensor>> tensors;
    tensors.reserve(draft_.tensors.size() + draft_.more_constants.size());
    for (const TensorDraft& draft : draft_.tensors) tensors.push_back(tensor(draft));
    for (const std::uint32_t buffer : draft_.more_constants) {
      const auto count =
          static_cast<std::int32_t>(draft_.data(buffer).size() / sizeof(std::int32_t));
      tensors.push_back(schema::CreateTensor(builder_, builder_.CreateVector(&count, 1),
                                             schema::TensorType::INT32, buffer));
    }
    std::vector<Offset<schema::Operator>> operators(draft_.operators.size());
    std::ranges::transform(draft_.operators, operators.begin(),
                           [&](const OperatorDraft& draft) { return operation(draft); });
    return schema::CreateSubgraph(builder_, builder_.CreateVector(tensors),
                                  kept(draft_.subgraph->inputs()), kept(draft_.subgraph->outputs()),
                                  builder_.CreateVector(operators));
  }

  Offset<schema::Tensor> tensor(const TensorDraft& draft) {
    const schema::Tensor& old = *draft.source;
    const schema::Quantization* scales = old.quantization();
    const Offset<schema::Quantization> quantization =
        draft.drops_zero_points ? schema::CreateQuantization(
                                      builder_, kept(scales->scales()), {}, scales->details_type(),
                                      kept(scales->details()), scales->axis())
                                : kept(scales);
    return schema::CreateTensor(
        builder_, kept(old.shape()), old.type(), draft.buffer, kept(old.name()), quantization,
        old.is_variable(), kept(old.sparsity()),
        kept(draft.drops_signature ? nullptr : old.shape_signature()), old.external_buffer());
  }

  Offset<schema::Operator> operation(const OperatorDraft& draft) {
    const schema::Operator& old = *draft.source;
    if (!draft.inputs && !draft.options) return kept(&old);
    const auto inputs = draft.inputs ? builder_.CreateVector(*draft.inputs) : kept(old.inputs());
    const auto options = draft.options ? draft.options(builder_) : kept(old.options());
    return schema::CreateOperator(builder_, old.code_index(), inputs, kept(old.outputs()),
                                  old.options_type(), options);
  }

  const Draft& draft_;
  Builder builder_;
  std::int64_t old_file_;  // where it starts, counting from the end as the builder does
};

/// Buffer 0 stands for no data, so a new one cannot have that index.
std::uint32_t first_new_buffer(const Draft& draft) {
  return std::max(length(draft.model->buffers()), 1U);
}

/// A file that is built to waste time and memory uses one long list in many places.
bool has_room_for_its_lists(const Draft& draft) {
  std::size_t entries = 0;
  for (const TensorDraft& tensor : draft.tensors) {
    const schema::Quantization* quantization = tensor.source->quantization();
    entries += quantization != nullptr ? length(quantization->zero_points()) : 0;
  }
  for (const OperatorDraft& op : draft.operators)
    entries += std::size_t{length(op.source->inputs())} + length(op.source->outputs());
  return entries <= draft.bytes.size();
}

}  // namespace

std::optional<Draft> Draft::of(std::span<const std::uint8_t> bytes) {
  if (bytes.empty() || std::ssize(bytes) > most_bytes) return {};
  flatbuffers::Verifier verifier(bytes.data(), bytes.size());
  if (!schema::VerifyModelBuffer(verifier)) return {};
  const schema::Model* model = schema::GetModel(bytes.data());
  if (length(model->subgraphs()) == 0) return {};
  Draft draft = {bytes, model, model->subgraphs()->Get(0)};
  for (std::uint32_t i = 0; i < length(draft.subgraph->tensors()); ++i)
    draft.tensors.push_back({draft.subgraph->tensors()->Get(i)});
  for (std::uint32_t i = 0; i < length(draft.subgraph->operators()); ++i)
    draft.operators.push_back({draft.subgraph->operators()->Get(i)});
  if (!has_room_for_its_lists(draft)) return {};
  return draft;
}

TensorDraft* Draft::tensor_at(const flatbuffers::Vector<std::int32_t>* indices, std::size_t place) {
  const std::int32_t index = place < length(indices) ? items(indices)[place] : -1;
  return index >= 0 && index < std::ssize(tensors) ? &tensors[index] : nullptr;
}

std::span<const std::uint8_t> Draft::data(std::uint32_t buffer) const {
  if (buffer < length(model->buffers())) return items(model->buffers()->Get(buffer)->data());
  const std::uint32_t place = buffer - first_new_buffer(*this);
  return place < more_buffers.size() ? more_buffers[place] : std::span<const std::uint8_t>();
}

std::optional<schema::Builtin> Draft::builtin(const OperatorDraft& op) const {
  if (op.source->code_index() >= length(model->operator_codes())) return {};
  const schema::OperatorCode& code = *model->operator_codes()->Get(op.source->code_index());
  return std::max(code.builtin(), static_cast<schema::Builtin>(code.narrow_builtin()));
}

std::uint32_t Draft::add_buffer(std::span<const std::uint8_t> data) {
  more_buffers.emplace_back(data.begin(), data.end());
  return first_new_buffer(*this) + static_cast<std::uint32_t>(more_buffers.size() - 1);
}

std::int32_t Draft::add_constant(const std::vector<std::int32_t>& values) {
  more_constants.push_back(add_buffer({reinterpret_cast<const std::uint8_t*>(values.data()),
                                       values.size() * sizeof(std::int32_t)}));
  return static_cast<std::int32_t>(tensors.size() + more_constants.size() - 1);
}

std::vector<std::uint8_t> Draft::write() const {
  for (std::uint32_t i = 0; i < length(model->buffers()); ++i) {
    if (model->buffers()->Get(i)->offset() > 1) return {};
  }
  return DraftWriter(*this).model();
}

}  // namespace armnn::detail::tflite
