#include <algorithm>
#include <array>

#include <fmt/core.h>

#include "binding.hpp"

namespace junco::python {
namespace {

using Code = nb::dlpack::dtype_code;

constexpr nb::dlpack::dtype dlpack_type(Code code, std::uint8_t bits) {
  return {static_cast<std::uint8_t>(code), bits, 1};
}

/// In the order of DType.
constexpr std::array dlpack_types = {
    dlpack_type(Code::Float, 32), dlpack_type(Code::Float, 16), dlpack_type(Code::Bfloat, 16),
    dlpack_type(Code::Float, 64), dlpack_type(Code::Int, 8),    dlpack_type(Code::UInt, 8),
    dlpack_type(Code::Int, 16),   dlpack_type(Code::UInt, 16),  dlpack_type(Code::Int, 32),
    dlpack_type(Code::UInt, 32),  dlpack_type(Code::Int, 64),   dlpack_type(Code::UInt, 64),
    dlpack_type(Code::Bool, 8)};

Callable from_arrays(const char* name) { return {"junco._arrays", name}; }

Tensor converted(const Op& op, const Tensor& tensor) {
  return without_gil([&] { return apply(op, {tensor}, {.threads = 1}); });
}

[[noreturn]] void refuse(nb::handle array) {
  throw BadInput(fmt::format("expected numbers, found {}", nb::str(array.attr("dtype")).c_str()));
}

}  // namespace

Tensor Views::view_of(nb::handle value) {
  Array array;
  if (!nb::try_cast(value, array, /*convert=*/false) || !array.is_valid()) return {};
  const auto* const known = std::ranges::find(dlpack_types, array.dtype());
  if (known == dlpack_types.end()) return {};
  if (reinterpret_cast<std::uintptr_t>(array.data()) % array.itemsize() != 0) return {};
  const TensorType type{static_cast<DType>(known - dlpack_types.begin()),
                        Shape(std::span(array.shape_ptr(), array.ndim()))};
  if (array.size() == 0) return Tensor(type);
  return Tensor::view(type, arrays_.emplace_back(std::move(array)).data());
}

void Views::add_input(nb::handle value, const Port& port) {
  const DType dtype = port.type.dtype;
  Tensor tensor = view_of(value);
  if (!tensor || tensor.dtype() != dtype) {
    // This gives the port's type, or float32 for what only the engine can convert.
    const nb::object array = from_arrays("fit")(value, to_python(std::span(&port, 1))[0]);
    tensor = view_of(array);
    if (!tensor) refuse(array);
  }
  if (tensor.dtype() != dtype) {
    tensor = converted(port.type.quantization ? Op(Quantize{port.type.encoding()}) : Cast{dtype},
                       tensor);
  }
  tensors.push_back(std::move(tensor));
}

void Views::add_operand(nb::handle value) {
  if (value.is_none()) return tensors.push_back({});
  const bool is_quantized = nb::isinstance(value, from_types("Quantized").object);
  const nb::object stored = is_quantized ? value.attr("values") : nb::borrow(value);
  Tensor tensor = view_of(stored);
  if (!tensor) {
    const nb::object array = from_arrays("dense")(stored);
    tensor = view_of(array);
    if (!tensor) refuse(array);
  }
  if (is_quantized) {
    tensor = tensor.reinterpret(
        {tensor.dtype(), tensor.shape(), quantization_from(value.attr("quantization"))});
  }
  tensors.push_back(std::move(tensor));
}

void Views::add_output(nb::handle value) {
  if (value.is_none()) return tensors.push_back({});
  const Tensor tensor = view_of(value);
  if (!tensor) refuse(value);
  const bool is_writable = nb::cast<bool>(value.attr("flags").attr("writeable"));
  tensors.push_back(is_writable ? Tensor::view(tensor.type(), const_cast<void*>(tensor.data()))
                                : tensor);
}

nb::object to_array(const Tensor& tensor) {
  if (tensor.dtype() == DType::bf16) return to_array(converted(Cast{DType::f32}, tensor));
  std::array<std::size_t, Shape::max_rank> extents{};
  std::ranges::copy(tensor.shape(), extents.begin());
  const nb::capsule owner(new Tensor(tensor),
                          [](void* held) noexcept { delete static_cast<Tensor*>(held); });
  return nb::ndarray<nb::numpy>(tensor.mutable_data(), tensor.shape().rank(), extents.data(), owner,
                                nullptr, dlpack_types[static_cast<std::size_t>(tensor.dtype())])
      .cast();
}

nb::list to_arrays(std::span<const Tensor> tensors) {
  nb::list arrays;
  for (const Tensor& tensor : tensors) arrays.append(to_array(tensor));
  return arrays;
}

nb::object to_operand(const Tensor& tensor) {
  if (!tensor) return nb::none();
  if (!tensor.quantization()) return to_array(tensor);
  return from_types("Quantized")(to_array(tensor), to_python(tensor.quantization()));
}

Tensor tensor_from(nb::handle operand) {
  Views views;
  views.add_operand(operand);
  return views.tensors[0].clone();
}

}  // namespace junco::python
