#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "formats/tflite/file/schema_generated.h"

// A TFLite file, with changes to its first subgraph.

namespace armnn::detail::tflite {

namespace schema = junco::formats::tflite::schema;

using Builder = flatbuffers::FlatBufferBuilder;
using Int32s = std::span<const std::int32_t>;

/// Empty for a list that the file leaves out.
template <class T>
std::span<const T> items(const flatbuffers::Vector<T>* list) {
  return list == nullptr ? std::span<const T>() : std::span(list->data(), list->size());
}

template <class T>
std::uint32_t length(const flatbuffers::Vector<T>* list) {
  return list == nullptr ? 0 : list->size();
}

struct TensorDraft {
  const schema::Tensor* source;
  std::uint32_t buffer = source->buffer();
  bool drops_signature = false;
  bool drops_zero_points = false;

  Int32s shape() const { return items(source->shape()); }
};

struct OperatorDraft {
  const schema::Operator* source;
  /// If set, they replace the source's operands, and its options with others of their kind.
  std::optional<std::vector<std::int32_t>> inputs = {};
  std::function<flatbuffers::Offset<void>(Builder&)> options = {};
};

struct Draft {
  /// Leaves room for the new tables within a FlatBuffer's 2 GiB.
  static constexpr std::int64_t most_bytes = 1 << 27;

  /// Empty for bytes that are not a sound FlatBuffer with a TFLite subgraph. They must outlive it.
  static std::optional<Draft> of(std::span<const std::uint8_t> bytes);

  /// The tensor at a place in a list of indices. Null if there is no such place or tensor.
  TensorDraft* tensor_at(const flatbuffers::Vector<std::int32_t>* indices, std::size_t place);
  /// Empty for a buffer that the file lacks.
  std::span<const std::uint8_t> data(std::uint32_t buffer) const;
  std::optional<schema::Builtin> builtin(const OperatorDraft& op) const;

  /// Each gives the index of what it adds.
  std::uint32_t add_buffer(std::span<const std::uint8_t> data);
  std::int32_t add_constant(const std::vector<std::int32_t>& values);

  /// The file with the changes. Empty if it keeps data after its FlatBuffer, which cannot move.
  std::vector<std::uint8_t> write() const;

  std::span<const std::uint8_t> bytes;
  const schema::Model* model;
  const schema::Subgraph* subgraph;
  std::vector<TensorDraft> tensors = {};
  std::vector<OperatorDraft> operators = {};
  /// These follow the file's own buffers.
  std::vector<std::vector<std::uint8_t>> more_buffers = {};
  /// The buffers of the lists of int32 that follow the file's own tensors.
  std::vector<std::uint32_t> more_constants = {};
};

}  // namespace armnn::detail::tflite
