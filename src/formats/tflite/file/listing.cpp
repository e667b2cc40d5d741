#include <cstring>

#include "formats/tflite/file/file.hpp"
#include "junco/tflite_file.hpp"

namespace junco {
namespace {

using namespace formats::tflite;

/// A copy only if the FlatBuffer could not be read where it lies.
Tensor aligned_view(std::span<const std::byte> bytes) {
  const Tensor view = Tensor::view({DType::u8, {std::ssize(bytes)}}, bytes.data());
  const bool is_aligned =
      reinterpret_cast<std::uintptr_t>(bytes.data()) % alignof(std::uint64_t) == 0;
  return is_aligned ? view : view.clone();
}

/// By bytes, since the file may align 64-bit numbers to 4 bytes only.
template <class T>
std::vector<T> copy_of(const flatbuffers::Vector<T>* stored) {
  std::vector<T> numbers(count(stored));
  if (!numbers.empty()) std::memcpy(numbers.data(), stored->Data(), numbers.size() * sizeof(T));
  return numbers;
}

bool is_plain(const schema::Tensor& tensor) {
  using enum schema::TensorType;
  const schema::TensorType type = tensor.type();
  return !tensor.sparsity() && type != INT2 && type != INT4 && type != UINT4;
}

std::map<std::string, std::int64_t> indices_of(const NamedTensors* tensors) {
  std::map<std::string, std::int64_t> indices;
  for (std::int64_t i = 0; i < count(tensors); ++i) {
    const schema::NamedTensor& named = table_at(tensors, i, "name");
    indices[flatbuffers::GetString(named.name())] = named.tensor();
  }
  return indices;
}

}  // namespace

TfliteFile::TfliteFile(std::span<const std::byte> bytes)
    : file_(std::make_shared<const File>(aligned_view(bytes))) {}

std::int64_t TfliteFile::subgraph_count() const { return count(file_->model().subgraphs()); }

TfliteFile::Subgraph TfliteFile::subgraph(std::int64_t index) const {
  const schema::Subgraph& stored = table_at(file_->model().subgraphs(), index, "subgraph");
  return {count(stored.tensors()), copy_of(stored.inputs()), copy_of(stored.outputs())};
}

TfliteFile::Tensor TfliteFile::tensor(std::int64_t subgraph, std::int64_t index) const {
  const schema::Tensor& stored = table_at(
      table_at(file_->model().subgraphs(), subgraph, "subgraph").tensors(), index, "tensor");
  Tensor tensor{.name = flatbuffers::GetString(stored.name()),
                .type = name_of(stored.type(), schema::EnumNameTensorType),
                .shape = copy_of(stored.shape()),
                .shape_signature = copy_of(stored.shape_signature()),
                .is_variable = stored.is_variable(),
                .is_plain = is_plain(stored),
                .data = std::as_bytes(file_->buffer(stored.buffer()))};
  if (const schema::Quantization* quantization = stored.quantization()) {
    tensor.scales = copy_of(quantization->scales());
    tensor.zero_points = copy_of(quantization->zero_points());
    tensor.quantized_axis = quantization->axis();
  }
  return tensor;
}

std::vector<TfliteFile::Signature> TfliteFile::signatures() const {
  std::vector<Signature> all;
  for (std::int64_t i = 0; i < count(file_->model().signatures()); ++i) {
    const schema::Signature& stored = table_at(file_->model().signatures(), i, "signature");
    all.push_back({flatbuffers::GetString(stored.name()), stored.subgraph(),
                   indices_of(stored.inputs()), indices_of(stored.outputs())});
  }
  return all;
}

}  // namespace junco
