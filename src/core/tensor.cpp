#include "core/tensor.hpp"

#include <cstring>

#include "core/buffer.hpp"
#include "core/check.hpp"
#include "core/type.hpp"

namespace junco {
namespace {

// Stands in for the null pointer that an empty container may give, since null means no tensor.
constexpr std::max_align_t no_elements{};

}  // namespace

Tensor uninitialized_tensor(TensorType type) {
  validate(type);
  std::shared_ptr<std::byte> bytes = allocate(type.bytes());
  void* data = bytes.get();
  return Tensor::view(std::move(type), data, std::move(bytes));
}

Tensor tensor_without_elements(TensorType type) {
  return Tensor::view(std::move(type), &no_elements);
}

Tensor::Tensor(TensorType type) : Tensor(uninitialized_tensor(std::move(type))) {
  std::memset(mutable_data(), 0, bytes_);
}

Tensor::Tensor(TensorType type, const void* data, std::shared_ptr<const void> owner,
               bool is_writable)
    : type_(std::move(type)),
      data_(data),
      owner_(std::move(owner)),
      elements_(type_.shape.elements()),
      bytes_(type_.bytes()),
      is_writable_(is_writable) {
  validate(type_);
  if (bytes_ == 0) data_ = &no_elements;
  check(data_ != nullptr, "the data of a {} tensor is null", type_);
  check(reinterpret_cast<std::uintptr_t>(data_) % size_of(type_.dtype) == 0,
        "the data of a {} tensor is not aligned to {} bytes", type_, size_of(type_.dtype));
}

Tensor Tensor::view(TensorType type, void* data, std::shared_ptr<const void> owner) {
  return {std::move(type), data, std::move(owner), true};
}

Tensor Tensor::view(TensorType type, const void* data, std::shared_ptr<const void> owner) {
  return {std::move(type), data, std::move(owner), false};
}

Tensor Tensor::copy_of(TensorType type, const void* values, std::size_t count) {
  check(type.shape.elements() == static_cast<std::int64_t>(count),
        "shape {} does not hold {} values", type.shape, count);
  Tensor tensor = uninitialized_tensor(std::move(type));
  if (count > 0) std::memcpy(tensor.mutable_data(), values, tensor.bytes());
  return tensor;
}

void* Tensor::mutable_data() const {
  check(is_writable_, "the {} tensor is read-only", type_);
  return const_cast<void*>(data_);
}

Tensor Tensor::clone() const { return *this ? copy_of(type_, data(), elements_) : Tensor(); }

Tensor Tensor::reinterpret(TensorType type) const {
  check(type.bytes() == bytes_, "{} and {} differ in size", type_, type);
  Tensor same(std::move(type), data_, owner_, is_writable_);
  same.is_deferred_ = is_deferred_;
  return same;
}

void Tensor::expect(DType dtype) const {
  check(dtype == type_.dtype, "the tensor holds {}, not {}", type_.dtype, dtype);
}

}  // namespace junco
