#include "graph/symbolic/values.hpp"

#include <algorithm>
#include <cstring>

#include "core/tensor.hpp"

namespace junco::ir {
namespace {

/// Calls `body` with an integer of the dtype's size, which is signed unless the dtype is unsigned.
template <class Body>
auto visit_bits(DType dtype, const Body& body) {
  if (dtype == DType::u8) return body(std::uint8_t{});
  if (dtype == DType::u16) return body(std::uint16_t{});
  if (dtype == DType::u32) return body(std::uint32_t{});
  switch (size_of(dtype)) {
    case 1: return body(std::int8_t{});
    case 2: return body(std::int16_t{});
    case 4: return body(std::int32_t{});
    default: return body(std::int64_t{});
  }
}

}  // namespace

Dims dims_of(const Graph& graph, ValueId id) {
  const Value& value = graph.values[id];
  if (value.symbolic) return value.symbolic->dims;
  return {value.type.shape.begin(), value.type.shape.end()};
}

Dim elements_in(const Graph& graph, ValueId id) {
  const Value& value = graph.values[id];
  return value.symbolic ? product_of(value.symbolic->dims) : value.type.shape.elements();
}

Dims long_dims_of(const Graph& graph, ValueId id) {
  Dims dims = dims_of(graph, id);
  std::erase(dims, Dim(1));
  return dims;
}

bool has_open_dims(const Value& value) {
  return value.symbolic && !std::ranges::all_of(value.symbolic->dims, &Dim::is_constant);
}

void set_dims(Value& value, Dims dims) {
  Shape& shape = value.type.shape = {};
  for (const Dim& dim : dims) shape.push_back(dim.is_constant() ? dim.value() : Shape::unknown);
  value.symbolic =
      shape.is_static() ? nullptr : std::make_shared<const Symbolic>(Symbolic{std::move(dims)});
}

Shape shape_at(const Dims& dims, SymbolValues symbols) {
  Shape shape;
  for (const Dim& dim : dims) shape.push_back(dim.at(symbols));
  return shape;
}

TensorType type_at(const Value& value, SymbolValues symbols) {
  if (!value.symbolic) return value.type;
  return {value.type.dtype, shape_at(value.symbolic->dims, symbols), value.type.quantization};
}

void set_shapes(Graph& graph, SymbolValues symbols) {
  for (Value& value : graph.values) {
    if (value.symbolic) value.type.shape = shape_at(value.symbolic->dims, symbols);
  }
}

std::int64_t read_element(const Tensor& tensor, std::int64_t index) {
  return visit_bits(tensor.dtype(), [&](auto bits) -> std::int64_t {
    std::memcpy(&bits, static_cast<const std::byte*>(tensor.data()) + index * sizeof bits,
                sizeof bits);
    return bits;  // NOLINT(bugprone-signed-char-misuse): an int8 is a number
  });
}

void write_elements(const Dims& elements, SymbolValues symbols, DType dtype, void* to) {
  visit_bits(dtype, [&]<class Bits>(Bits) {
    for (std::size_t i = 0; i < elements.size(); ++i) {
      const auto bits = static_cast<Bits>(elements[i].at(symbols));
      std::memcpy(static_cast<std::byte*>(to) + i * sizeof bits, &bits, sizeof bits);
    }
  });
}

Tensor tensor_at(const TensorType& type, const Dims& elements, SymbolValues symbols) {
  Tensor tensor = uninitialized_tensor(type);
  write_elements(elements, symbols, type.dtype, tensor.mutable_data());
  return tensor;
}

}  // namespace junco::ir
