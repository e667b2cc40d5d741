#pragma once

#include <string>
#include <vector>

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>

#include "junco/junco.hpp"
#include "threads.hpp"

// The module `junco._core`. It is private: the package's Python files give it types and documents,
// and define the plain data, which is read and made here by its attributes' names.

namespace junco::python {

// values.cpp. What reads an object throws BadInput, or Python's own error.

/// A class or a function of `junco._types`.
Callable from_types(const char* name);
/// Bytes that are not UTF-8 pass as Python's surrogates, in both directions.
nb::str to_python(std::string_view text);
std::string text_from(nb::handle text);
DType dtype_from(nb::handle dtype);
nb::object to_python(const Quantization& quantization);
Quantization quantization_from(nb::handle quantization);
nb::object to_python(const Encoding& encoding);
Encoding encoding_from(nb::handle encoding);
nb::object to_python(const TensorType& type);
TensorType type_from(nb::handle type);
nb::tuple to_python(std::span<const Port> ports);
nb::object to_python(const Profile& profile);
nb::tuple to_python(const std::vector<Device>& devices);
Options options_from(nb::handle options);

inline std::span<const std::byte> span_of(const nb::bytes& bytes) {
  return std::as_bytes(std::span(bytes.c_str(), bytes.size()));
}

// metadata.cpp

nb::object to_python(const Metadata& metadata);

// arrays.cpp

/// Tensors that are views of Python's arrays, which live as long as this does. It must be destroyed
/// with the GIL held.
class Views {
 public:
  /// For a model's input: converts the value if it is not of the port's element type.
  void add_input(nb::handle value, const Port& port);
  /// For an operator: an array, a `Quantized`, or None.
  void add_operand(nb::handle value);
  /// For a model's output: a dense NumPy array, or None.
  void add_output(nb::handle value);

  std::vector<Tensor> tensors;

 private:
  using Array = nb::ndarray<nb::ro, nb::c_contig, nb::device::cpu>;
  /// No tensor unless the value has dense and aligned elements of one of Junco's types.
  Tensor view_of(nb::handle value);

  std::vector<Array> arrays_;
};

/// A NumPy array that shares the stored values. NumPy has no bfloat16, so that becomes float32.
nb::object to_array(const Tensor& tensor);
nb::list to_arrays(std::span<const Tensor> tensors);
/// Likewise, as a `Quantized` if the tensor is.
nb::object to_operand(const Tensor& tensor);
/// A copy of an operand.
Tensor tensor_from(nb::handle operand);

// operators.cpp

Op op_from(nb::handle op);

// custom.cpp

Custom custom_from(nb::handle custom);

void bind_operators(nb::module_& module);
void bind_graph(nb::module_& module);
void bind_running(nb::module_& module);
void bind_generating(nb::module_& module);
void bind_tflite_file(nb::module_& module);

}  // namespace junco::python
