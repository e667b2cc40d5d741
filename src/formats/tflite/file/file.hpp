#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>

#include "core/check.hpp"
#include "core/file_parts.hpp"
#include "formats/tflite/file/schema_generated.h"
#include "junco/tensor.hpp"

namespace junco::formats::tflite {

using NamedTensors = flatbuffers::Vector<flatbuffers::Offset<schema::NamedTensor>>;

/// The elements of a vector of 32-bit or smaller numbers. A vector that is left out is empty.
template <class T>
std::span<const T> items(const flatbuffers::Vector<T>* vector) {
  static_assert(sizeof(T) <= 4, "the verifier ensures no more alignment than that");
  return vector ? std::span(vector->data(), vector->size()) : std::span<const T>();
}

template <class T>
std::int64_t count(const flatbuffers::Vector<T>* vector) {
  return vector ? vector->size() : 0;
}

/// The table at an index that the file gave. `what` names the table for the error.
template <class T>
const T& table_at(const flatbuffers::Vector<flatbuffers::Offset<T>>* tables, std::int64_t index,
                  std::string_view what) {
  check<InvalidModel>(index >= 0 && index < count(tables), "{} {} does not exist: the file has {}",
                      what, index, count(tables));
  return *tables->Get(static_cast<flatbuffers::uoffset_t>(index));
}

/// An enum value's name, or its number if the schema has no name for it.
template <class Enum>
std::string name_of(Enum value, const char* (*name)(Enum)) {
  const std::string_view known = name(value);
  return known.empty() ? fmt::format("number {}", static_cast<int>(value)) : std::string(known);
}

/// A file whose FlatBuffer is verified: its tables lie within it, but may still say anything.
class File {
 public:
  /// Throws InvalidModel, or Unsupported for another version of the format.
  explicit File(const Tensor& bytes, FileParts* parts = nullptr);

  const schema::Model& model() const { return *model_; }
  /// Empty for a tensor that has no stored elements.
  std::span<const std::uint8_t> buffer(std::uint32_t index) const;
  std::span<const std::uint8_t> custom_options(const schema::Operator& op) const;
  std::size_t size() const { return bytes_->bytes(); }
  /// What keeps some of a buffer's bytes alive.
  std::shared_ptr<const void> owner_of(std::span<const std::uint8_t> bytes) const {
    return parts_ != nullptr ? parts_->share(bytes) : bytes_;
  }

 private:
  /// Bytes that are stored after the FlatBuffer. `what` names them for the error.
  std::span<const std::uint8_t> appended(std::uint64_t offset, std::uint64_t size,
                                         std::string_view what) const;

  std::shared_ptr<const Tensor> bytes_;
  FileParts* parts_;
  const schema::Model* model_;
};

schema::Builtin builtin_of(const schema::OperatorCode& code);

/// Such as `CONV_2D` or `custom "MaxUnpooling2D"`.
std::string describe(const schema::OperatorCode& code);

}  // namespace junco::formats::tflite
