#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <utility>

#include "junco/export.hpp"
#include "junco/list.hpp"
#include "junco/type.hpp"

namespace junco {

/// A handle to dense, row-major elements. Copies share the elements; `clone` does not.
/// Whatever creates one throws BadInput unless the shape is static and the quantization fits it.
class JUNCO_API Tensor {
 public:
  /// No tensor: converts to false.
  Tensor() = default;
  /// Allocates a tensor with every byte zero.
  explicit Tensor(TensorType type);

  /// Refers to the caller's memory, which must be aligned for the element type and outlive every
  /// copy, unless `owner` keeps it alive. Junco never reads or writes past its end.
  static Tensor view(TensorType type, void* data, std::shared_ptr<const void> owner = {});
  /// Likewise, but read-only.
  static Tensor view(TensorType type, const void* data, std::shared_ptr<const void> owner = {});

  /// Copies `values`, of which there must be as many as the shape holds.
  template <class T>
  static Tensor of(const Shape& shape, List<T> values, const Quantization& quantization = {}) {
    return copy_of({dtype_of<T>(), shape, quantization}, values.data(), values.size());
  }

  explicit operator bool() const { return data_ != nullptr; }
  const TensorType& type() const { return type_; }
  DType dtype() const { return type_.dtype; }
  const Shape& shape() const { return type_.shape; }
  const Quantization& quantization() const { return type_.quantization; }
  std::int64_t elements() const { return elements_; }
  std::size_t bytes() const { return bytes_; }
  bool is_writable() const { return is_writable_; }

  const void* data() const { return is_deferred_ ? deferred_data() : data_; }
  /// Throws BadInput for a read-only view.
  void* mutable_data() const;

  /// The stored elements. Throws BadInput unless `T` is the element type.
  template <class T>
  std::span<const T> values() const {
    expect(dtype_of<T>());
    return {static_cast<const T*>(data()), static_cast<std::size_t>(elements_)};
  }
  template <class T>
  std::span<T> mutable_values() const {
    expect(dtype_of<T>());
    return {static_cast<T*>(mutable_data()), static_cast<std::size_t>(elements_)};
  }

  /// A writable copy that owns its elements.
  Tensor clone() const;
  /// The same bytes as another type of the same size.
  Tensor reinterpret(TensorType type) const;

 private:
  friend class Weights;
  Tensor(TensorType type, const void* data, std::shared_ptr<const void> owner, bool is_writable);
  static Tensor copy_of(TensorType type, const void* values, std::size_t count);
  void expect(DType dtype) const;
  const void* deferred_data() const;

  TensorType type_;
  const void* data_ = nullptr;
  std::shared_ptr<const void> owner_;
  std::int64_t elements_ = 0;
  std::size_t bytes_ = 0;
  bool is_writable_ = false;
  bool is_deferred_ = false;  // only inside a model, whose weights `owner_` then supplies
};

}  // namespace junco
