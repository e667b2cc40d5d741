#include <fmt/core.h>

#include "c/handles.hpp"

using namespace junco;
using namespace junco::c;

namespace {

// C's numbers start at 1, so that 0 can stand for a null handle.
constexpr junco_dtype number_of(DType dtype) { return static_cast<junco_dtype>(dtype) + 1; }
static_assert(number_of(DType::f32) == JUNCO_FLOAT32 && number_of(DType::boolean) == JUNCO_BOOL);

DType dtype_from(junco_dtype number) {
  if (number >= JUNCO_FLOAT32 && number <= JUNCO_BOOL) return static_cast<DType>(number - 1);
  throw BadInput(fmt::format("{} is not a junco_dtype", number));
}

const TensorType* type_of(const junco_type* type) {
  return reinterpret_cast<const TensorType*>(type);
}

Quantization quantization_of(const junco_type* type) {
  return type ? type_of(type)->quantization : Quantization();
}

}  // namespace

junco_dtype junco_type_dtype(const junco_type* type) {
  return type ? number_of(type_of(type)->dtype) : 0;
}

int32_t junco_type_rank(const junco_type* type) { return type ? type_of(type)->shape.rank() : 0; }

const int64_t* junco_type_extents(const junco_type* type) {
  return type ? type_of(type)->shape.begin() : nullptr;
}

size_t junco_type_scale_count(const junco_type* type) {
  return quantization_of(type).scales().size();
}

const float* junco_type_scales(const junco_type* type) {
  return quantization_of(type).scales().data();
}

const int32_t* junco_type_zero_points(const junco_type* type) {
  return quantization_of(type).zero_points().data();
}

int32_t junco_type_scale_axis(const junco_type* type) {
  return quantization_of(type).axis().value_or(0);
}

int64_t junco_type_block_size(const junco_type* type) { return quantization_of(type).block_size(); }

junco_status junco_tensor_create(junco_dtype dtype, const int64_t* extents, size_t rank, void* data,
                                 junco_tensor** tensor) {
  return attempt([&] {
    required(tensor, "the place for the tensor");
    const std::span list(rank > 0 ? required(extents, "extents") : extents, rank);
    const TensorType type{dtype_from(dtype), Shape(list)};
    *tensor = new junco_tensor{data ? Tensor::view(type, data) : Tensor(type)};
  });
}

void junco_tensor_destroy(junco_tensor* tensor) { delete tensor; }

const junco_type* junco_tensor_type(const junco_tensor* tensor) {
  return tensor ? handle_of(tensor->tensor.type()) : nullptr;
}

void* junco_tensor_data(const junco_tensor* tensor) {
  return tensor ? tensor->tensor.mutable_data() : nullptr;  // none of C's tensors is read-only
}

size_t junco_tensor_bytes(const junco_tensor* tensor) {
  return tensor ? tensor->tensor.bytes() : 0;
}
