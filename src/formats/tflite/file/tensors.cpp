#include "formats/tflite/file/tensors.hpp"

#include <algorithm>
#include <cstring>
#include <utility>

#include "core/arithmetic.hpp"
#include "core/dtype.hpp"
#include "core/packed_numbers.hpp"
#include "core/type.hpp"
#include "formats/common.hpp"
#include "formats/expand.hpp"
#include "formats/tflite/file/scales.hpp"
#include "formats/tflite/file/sparse.hpp"

namespace junco::formats::tflite {
namespace {

/// 0 for a type whose elements fill whole bytes.
int packed_bits(schema::TensorType type) {
  using enum schema::TensorType;
  if (type == INT2) return 2;
  return type == INT4 || type == UINT4 ? 4 : 0;
}

DType dtype_of(schema::TensorType type) {
  using enum schema::TensorType;
  switch (type) {
    case COMPLEX64:
    case FLOAT32: return DType::f32;
    case FLOAT16: return DType::f16;
    case BFLOAT16: return DType::bf16;
    case COMPLEX128:
    case FLOAT64: return DType::f64;
    case INT2:
    case INT4:
    case INT8: return DType::i8;
    case UINT4:
    case UINT8: return DType::u8;
    case INT16: return DType::i16;
    case UINT16: return DType::u16;
    case INT32: return DType::i32;
    case UINT32: return DType::u32;
    case INT64: return DType::i64;
    case UINT64: return DType::u64;
    case BOOL: return DType::boolean;
    default:
      fail<Unsupported>("type {} is not supported", name_of(type, schema::EnumNameTensorType));
  }
}

bool is_wide_integer(DType dtype) { return is_integer(dtype) && size_of(dtype) > 2; }

Shape shape_of(std::span<const std::int32_t> extents, std::int64_t lowest) {
  Shape shape;
  for (const std::int32_t extent : extents) {
    check(extent >= lowest, "extent {} is negative", extent);
    shape.push_back(extent);
  }
  return shape;
}

std::vector<std::int32_t> zero_points_of(const schema::Quantization& quantization) {
  std::vector<std::int32_t> zero_points(count(quantization.zero_points()));
  const std::uint8_t* next = zero_points.empty() ? nullptr : quantization.zero_points()->Data();
  for (std::int32_t& zero_point : zero_points) {
    std::int64_t wide = 0;  // copied, since the vector may be aligned to 4 bytes only
    std::memcpy(&wide, next, sizeof wide);
    next += sizeof wide;
    zero_point = static_cast<std::int32_t>(wide);
    if (zero_point != wide) fail("zero point {} is out of range", wide);
  }
  return zero_points;
}

Quantization quantization_of(const schema::Quantization* quantization, const TensorType& type) {
  if (!quantization || !is_integer(type.dtype)) return {};
  check<Unsupported>(quantization->details_type() == schema::QuantizationDetails::NONE,
                     "custom and multi-axis quantization are not supported, nor blockwise "
                     "quantization of anything but constants");
  const auto stored = items(quantization->scales());
  if (stored.empty() || (stored.size() == 1 && stored[0] == 0)) return {};

  std::vector<float> scales = normal_scales({stored.begin(), stored.end()});
  std::vector<std::int32_t> zero_points = zero_points_of(*quantization);
  if (zero_points.size() <= 1) {
    zero_points = std::vector(scales.size(), zero_points.empty() ? 0 : zero_points[0]);
  }
  check(zero_points.size() == scales.size(), "quantization has {} scales but {} zero points",
        scales.size(), zero_points.size());
  if (scales.size() == 1) return {scales[0], zero_points[0]};
  // Older converters gave a bias the axis of its weights.
  const int axis = type.shape.rank() == 1 ? 0 : quantization->axis();
  return Quantization::per_axis(axis, std::move(scales), std::move(zero_points));
}

/// The dtype, with these extents.
TensorType plain_type(const schema::Tensor& tensor, Shape shape) {
  check<Unsupported>(tensor.external_buffer() == 0, "weights in another file are not supported");
  if (is_complex(tensor)) shape.push_back(2);
  return {dtype_of(tensor.type()), shape};
}

/// The elements at the start of a buffer. Tools that align or edit a file may leave more after
/// them.
Tensor read_elements(const File& file, const schema::Tensor& tensor, const TensorType& type) {
  auto bytes = file.buffer(tensor.buffer());
  const int bits = packed_bits(tensor.type());
  const std::size_t needed = bits > 0 ? (type.bytes() * bits + 7) / 8 : type.bytes();
  bytes = bytes.first(std::min(bytes.size(), needed));
  if (bits == 0) return tensor_from(type, bytes, file.owner_of(bytes));
  return widened(
      type, {tensor_from({DType::u8, {std::ssize(bytes)}}, bytes, file.owner_of(bytes)), bits});
}

Tensor read_sparse(const File& file, const schema::Tensor& tensor, const TensorType& type) {
  check<Unsupported>(!is_complex(tensor), "sparse complex tensors are not supported");
  const auto bytes = file.buffer(tensor.buffer());
  const int bits = packed_bits(tensor.type());
  const std::int64_t room =
      std::ssize(bytes) * 8 / (bits > 0 ? bits : 8 * static_cast<int>(size_of(type.dtype)));
  Tensor dense = zeros_for_sparse(type, room);
  const std::vector<std::int64_t> places = sparse_places(*tensor.sparsity(), type.shape, room);
  const TensorType list{type.dtype, {std::ssize(places)}};
  place_values(read_elements(file, tensor, list), places, dense);
  return dense;
}

/// The stored numbers, without their quantization.
Tensor read_plain(const File& file, const schema::Tensor& tensor) {
  const TensorType type = plain_type(tensor, shape_of(items(tensor.shape()), 0));
  return tensor.sparsity() ? read_sparse(file, tensor, type) : read_elements(file, tensor, type);
}

/// The scales, and any zero points.
std::pair<Tensor, Tensor> read_block_parameters(const File& file, const schema::Subgraph& subgraph,
                                                const schema::BlockwiseQuantization& blocks) {
  const Tensor scales = with_context(
      [] { return "scales"; },
      [&] { return read_plain(file, table_at(subgraph.tensors(), blocks.scales(), "tensor")); });
  Tensor zero_points;
  if (blocks.zero_points() >= 0) {
    const schema::Tensor& found = table_at(subgraph.tensors(), blocks.zero_points(), "tensor");
    // Early converters left the field at its default of 0, which is usually the model's input.
    if (blocks.zero_points() > 0 || is_constant(file, found)) {
      zero_points =
          with_context([] { return "zero points"; }, [&] { return read_plain(file, found); });
    }
  }
  return {scales, zero_points};
}

}  // namespace

bool is_complex(const schema::Tensor& tensor) {
  return tensor.type() == schema::TensorType::COMPLEX64 ||
         tensor.type() == schema::TensorType::COMPLEX128;
}

void check_whole_bytes(const schema::Tensor& tensor) {
  check<Unsupported>(packed_bits(tensor.type()) == 0, "only constants may have type {}",
                     name_of(tensor.type(), schema::EnumNameTensorType));
}

TensorType declared_type(const schema::Tensor& tensor) {
  check_whole_bytes(tensor);
  return widened_type(tensor);
}

TensorType widened_type(const schema::Tensor& tensor) {
  check<Unsupported>(!tensor.sparsity(), "only constants may be sparse");
  Shape shape = shape_of(items(tensor.shape()), 0);
  if (const auto signature = items(tensor.shape_signature()); !signature.empty()) {
    shape = shape_of(signature, Shape::unknown);
  }
  TensorType type = plain_type(tensor, shape);
  if (!is_wide_integer(type.dtype))
    type.quantization = quantization_of(tensor.quantization(), type);
  validate(type);
  return type;
}

Quantization wide_quantization(const schema::Tensor& tensor) {
  if (!is_wide_integer(dtype_of(tensor.type()))) return {};
  return quantization_of(tensor.quantization(), {dtype_of(tensor.type()), default_shape(tensor)});
}

TensorType port_type(const schema::Tensor& tensor) {
  TensorType type = declared_type(tensor);
  if (!type.quantization) type.quantization = wide_quantization(tensor);
  // A tool that resizes a model may leave its signature as it was. LiteRT goes by the shape.
  const Shape given = default_shape(tensor);
  for (int axis = 0; given.rank() == type.shape.rank() && axis < given.rank(); ++axis) {
    if (type.shape[axis] != given[axis]) type.shape[axis] = Shape::unknown;
  }
  validate(type);
  return type;
}

Shape default_shape(const schema::Tensor& tensor) {
  return plain_type(tensor, shape_of(items(tensor.shape()), 0)).shape;
}

bool is_constant(const File& file, const schema::Tensor& tensor) {
  const auto extents = items(tensor.shape());
  return !file.buffer(tensor.buffer()).empty() || tensor.external_buffer() != 0 ||
         tensor.sparsity() || std::ranges::find(extents, 0) != extents.end();
}

Tensor read_constant(const File& file, const schema::Subgraph& subgraph,
                     const schema::Tensor& tensor) {
  Tensor plain = read_plain(file, tensor);
  TensorType type = plain.type();
  const schema::Quantization* quantization = tensor.quantization();
  if (!quantization || size_of(type.dtype) > 2) return plain;
  const auto* blocks = quantization->details_as_BlockwiseQuantization();
  if (blocks != nullptr) {
    const auto [scales, zero_points] = read_block_parameters(file, subgraph, *blocks);
    type.quantization = blockwise_quantization(*blocks, type.shape, scales, zero_points);
  } else {
    type.quantization = quantization_of(quantization, type);
  }
  return plain.reinterpret(type);
}

std::optional<MatrixInBlocks> read_matrix_in_blocks(const File& file,
                                                    const schema::Subgraph& subgraph,
                                                    const schema::Tensor& tensor) {
  const schema::Quantization* quantization = tensor.quantization();
  const auto* blocks = quantization ? quantization->details_as_BlockwiseQuantization() : nullptr;
  const Shape shape = blocks != nullptr ? default_shape(tensor) : Shape();
  if (shape.rank() != 2 || dtype_of(tensor.type()) != DType::i8) return {};
  const Shape block = block_shape_of(*blocks, 2);
  const Shape grid = {shape[0], ceil_div(shape[1], block[1])};
  if (block[0] != 1 || grid.elements() < many_blocks) return {};
  const auto [scales, zero_points] = read_block_parameters(file, subgraph, *blocks);
  const auto suits = [&](const Tensor& given) { return given.elements() == grid.elements(); };
  if (!suits(scales) || !is_float(scales.dtype())) return {};
  if (zero_points && (!suits(zero_points) || zero_points.dtype() != DType::i8)) return {};
  return MatrixInBlocks{read_plain(file, tensor), scales.reinterpret({scales.dtype(), grid}),
                        zero_points ? zero_points.reinterpret({DType::i8, grid}) : Tensor(),
                        block[1]};
}

}  // namespace junco::formats::tflite
