#include "formats/onnx/tensors.hpp"

#include <bit>
#include <utility>

#include "core/check.hpp"
#include "core/type.hpp"
#include "formats/common.hpp"

namespace junco::formats::onnx {
namespace {

static_assert(std::endian::native == std::endian::little, "raw_data is copied as it is");

struct DataType {
  std::string_view name;
  std::optional<DType> dtype = {};
};

/// In the order of the format's numbers, from 1.
constexpr DataType data_types[] = {
    {"FLOAT", DType::f32},
    {"UINT8", DType::u8},
    {"INT8", DType::i8},
    {"UINT16", DType::u16},
    {"INT16", DType::i16},
    {"INT32", DType::i32},
    {"INT64", DType::i64},
    {"STRING"},
    {"BOOL", DType::boolean},
    {"FLOAT16", DType::f16},
    {"DOUBLE", DType::f64},
    {"UINT32", DType::u32},
    {"UINT64", DType::u64},
    {"COMPLEX64"},
    {"COMPLEX128"},
    {"BFLOAT16", DType::bf16},
    {"FLOAT8E4M3FN"},
    {"FLOAT8E4M3FNUZ"},
    {"FLOAT8E5M2"},
    {"FLOAT8E5M2FNUZ"},
    {"UINT4"},
    {"INT4"},
    {"FLOAT4E2M1"},
    {"FLOAT8E8M0"},
    {"UINT2"},
    {"INT2"},
    {"FLOAT6E2M3"},
    {"FLOAT6E3M2"},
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

}  // namespace

DType dtype_from(std::int64_t data_type) {
  check(data_type > 0, "expected an element type, but found {}", data_type);
  check<Unsupported>(data_type <= std::ssize(data_types), "type number {} is not supported",
                     data_type);
  const auto& [name, dtype] = data_types[data_type - 1];
  check<Unsupported>(dtype.has_value(), "type {} is not supported", name);
  return *dtype;
}

TensorType declared_type(const proto::ValueInfo& info) {
  check<Unsupported>(info.other_kind.empty(), "{} is not supported", info.other_kind);
  TensorType type{dtype_from(info.elem_type), info.dims ? Shape(*info.dims) : Shape::unranked()};
  validate(type);
  return type;
}

Tensor read_constant(const proto::Attribute& attribute, ExternalData& files) {
  check<Unsupported>(attribute.type == proto::AttributeType::tensor, "PENDING");
  return read_constant(proto::parse_tensor(attribute.bytes), files);
}

Tensor read_constant(const proto::Tensor& tensor, ExternalData&) {
  check<Unsupported>(!tensor.is_sparse, "sparse tensors are not supported");
  check<Unsupported>(!tensor.is_external, "weights in another file are not supported");
  check<Unsupported>(!tensor.is_segment, "tensors stored in segments are not supported");
  for (const std::int64_t extent : tensor.dims) check(extent >= 0, "extent {} is negative", extent);
  const TensorType type{dtype_from(tensor.data_type), Shape(tensor.dims)};
  if (!tensor.raw_data) return from_typed_field(type, tensor);
  const proto::Bytes bytes = *tensor.raw_data;
  return tensor_from(type, {reinterpret_cast<const std::uint8_t*>(bytes.data()), bytes.size()});
}

}  // namespace junco::formats::onnx
