#include "formats/onnx/file/tensors.hpp"

#include <algorithm>
#include <bit>
#include <utility>

#include "core/arithmetic.hpp"
#include "core/check.hpp"
#include "core/packed_numbers.hpp"
#include "core/type.hpp"
#include "formats/common.hpp"
#include "formats/expand.hpp"

namespace junco::formats::onnx {
namespace {

static_assert(std::endian::native == std::endian::little, "raw_data is copied as it is");

struct DataType {
  std::string_view name;
  std::optional<DType> dtype = {};
  int packed_bits = 0;  ///< if not 0, `dtype` is what a constant is widened to
};

/// In the order of the format's numbers, from 1.
constexpr DataType data_types[] = {
    {"FLOAT", DType::f32},    {"UINT8", DType::u8},
    {"INT8", DType::i8},      {"UINT16", DType::u16},
    {"INT16", DType::i16},    {"INT32", DType::i32},
    {"INT64", DType::i64},    {"STRING"},
    {"BOOL", DType::boolean}, {"FLOAT16", DType::f16},
    {"DOUBLE", DType::f64},   {"UINT32", DType::u32},
    {"UINT64", DType::u64},   {"COMPLEX64"},
    {"COMPLEX128"},           {"BFLOAT16", DType::bf16},
    {"FLOAT8E4M3FN"},         {"FLOAT8E4M3FNUZ"},
    {"FLOAT8E5M2"},           {"FLOAT8E5M2FNUZ"},
    {"UINT4", DType::u8, 4},  {"INT4", DType::i8, 4},
    {"FLOAT4E2M1"},           {"FLOAT8E8M0"},
    {"UINT2", DType::u8, 2},  {"INT2", DType::i8, 2},
    {"FLOAT6E2M3"},           {"FLOAT6E3M2"},
};

template <class T>
Tensor from_values(const TensorType& type, const std::vector<T>& values) {
  check(std::ssize(values) == type.shape.elements(), "{} needs {} elements, but has {}", type,
        type.shape.elements(), values.size());
  return tensor_from(
      type, {reinterpret_cast<const std::uint8_t*>(values.data()), values.size() * sizeof(T)});
}

template <class Narrow, class Wide>
Tensor from_wider(const TensorType& type, const std::vector<Wide>& values) {
  std::vector<Narrow> narrow;
  narrow.reserve(values.size());
  for (const Wide value : values) {
    check(std::in_range<Narrow>(value), "element {} does not fit {}", value, type.dtype);
    narrow.push_back(static_cast<Narrow>(value));
  }
  return from_values(type, narrow);
}

Tensor from_typed_field(const TensorType& type, const proto::Tensor& tensor) {
  switch (type.dtype) {
    case DType::f32: return from_values(type, tensor.float_data);
    case DType::f64: return from_values(type, tensor.double_data);
    case DType::i32: return from_values(type, tensor.int32_data);
    case DType::i64: return from_values(type, tensor.int64_data);
    case DType::u64: return from_values(type, tensor.uint64_data);
    case DType::u32: return from_wider<std::uint32_t>(type, tensor.uint64_data);
    case DType::i8: return from_wider<std::int8_t>(type, tensor.int32_data);
    case DType::i16: return from_wider<std::int16_t>(type, tensor.int32_data);
    case DType::u8:
    case DType::boolean: return from_wider<std::uint8_t>(type, tensor.int32_data);
    case DType::u16:
    case DType::f16:
    case DType::bf16: break;
  }
  return from_wider<std::uint16_t>(type, tensor.int32_data);
}

Shape shape_from(const std::vector<std::int64_t>& dims) {
  for (const std::int64_t extent : dims) check(extent >= 0, "extent {} is negative", extent);
  return Shape(dims);
}

/// The stored elements, which are of that type, from wherever the tensor keeps them.
Tensor read_stored(const TensorType& type, const proto::Tensor& tensor, ExternalData& files) {
  check<Unsupported>(!tensor.is_segment, "tensors stored in segments are not supported");
  const auto sharing = [&](const Tensor& bytes) {
    return tensor_from(type, bytes.values<std::uint8_t>(), std::make_shared<const Tensor>(bytes));
  };
  if (tensor.is_external) return sharing(files.read(tensor, type.bytes()));
  if (!tensor.raw_data) return from_typed_field(type, tensor);
  const std::span bytes(reinterpret_cast<const std::uint8_t*>(tensor.raw_data->data()),
                        tensor.raw_data->size());
  return files.own_parts() ? sharing(files.own_parts()->move_out(bytes)) : tensor_from(type, bytes);
}

Tensor read_whole_bytes(const proto::Tensor& tensor, ExternalData& files) {
  return read_stored({dtype_from(tensor.data_type), shape_from(tensor.dims)}, tensor, files);
}

Tensor read_packed(const proto::Tensor& tensor, ExternalData& files) {
  const DataType& kind = data_types[tensor.data_type - 1];
  const TensorType wide{*kind.dtype, shape_from(tensor.dims)};
  const auto bits = static_cast<std::int64_t>(wide.bytes()) * kind.packed_bits;
  const Tensor bytes =
      with_context([&] { return fmt::format("packed {}{}", kind.name, wide.shape); },
                   [&] {
                     return read_stored({DType::u8, {ceil_div(bits, 8)}}, tensor, files);
                   });
  return widened(wide, {bytes, kind.packed_bits});
}

/// Indices are either places among the dense elements, or rows of coordinates.
Ints places_of(const Tensor& indices, const Shape& shape) {
  const auto numbers = indices.values<std::int64_t>();
  if (indices.shape().rank() == 1) return {numbers.begin(), numbers.end()};
  check(indices.shape().rank() == 2 && shape.rank() > 0 && indices.shape()[1] == shape.rank(),
        "indices of shape {} do not suit a sparse tensor of shape {}", indices.shape(), shape);
  Ints places(indices.shape()[0]);
  for (std::int64_t i = 0; i < indices.elements(); ++i) {
    const std::int64_t extent = shape[static_cast<int>(i % shape.rank())];
    check(numbers[i] >= 0 && numbers[i] < extent, "index {} is outside shape {}", numbers[i],
          shape);
    std::int64_t& place = places[i / shape.rank()];
    place = checked_add(checked_multiply(place, extent), numbers[i]);
  }
  return places;
}

Tensor read_sparse(proto::Bytes bytes, ExternalData& files) {
  const proto::SparseTensor sparse = proto::parse_sparse_tensor(bytes);
  const Tensor values = read_whole_bytes(sparse.values, files);
  Tensor dense = zeros_for_sparse({values.dtype(), shape_from(sparse.dims)}, values.elements());
  if (values.elements() == 0) return dense;  // the indices may then be left out
  place_values(values, places_of(read_whole_bytes(sparse.indices, files), dense.shape()), dense);
  return dense;
}

}  // namespace

DType dtype_from(std::int64_t data_type) {
  check(data_type > 0, "expected an element type, but found {}", data_type);
  check<Unsupported>(data_type <= std::ssize(data_types), "type number {} is not supported",
                     data_type);
  const auto& [name, dtype, packed_bits] = data_types[data_type - 1];
  check<Unsupported>(dtype.has_value(), "type {} is not supported", name);
  check<Unsupported>(packed_bits == 0, "type {} is supported only for dense constants", name);
  return *dtype;
}

std::int64_t data_type_of(DType dtype) {
  return std::ranges::find(data_types, dtype, &DataType::dtype) - data_types + 1;
}

bool is_packed(const proto::Tensor& tensor) {
  return tensor.data_type > 0 && tensor.data_type <= std::ssize(data_types) &&
         data_types[tensor.data_type - 1].packed_bits > 0;
}

TensorType declared_type(const proto::ValueInfo& info) {
  check<Unsupported>(info.other_kind.empty(), "{} is not supported", info.other_kind);
  TensorType type{dtype_from(info.elem_type), info.dims ? Shape(*info.dims) : Shape::unranked()};
  validate(type);
  return type;
}

Tensor read_constant(const proto::Attribute& attribute, ExternalData& files) {
  if (attribute.type == proto::AttributeType::sparse_tensor) {
    return read_sparse(attribute.bytes, files);
  }
  return read_whole_bytes(proto::parse_tensor(attribute.bytes), files);
}

Tensor read_constant(const proto::Tensor& tensor, ExternalData& files) {
  if (tensor.sparse) return read_sparse(*tensor.sparse, files);
  return is_packed(tensor) ? read_packed(tensor, files) : read_whole_bytes(tensor, files);
}

}  // namespace junco::formats::onnx
