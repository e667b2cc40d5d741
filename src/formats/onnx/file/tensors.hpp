#pragma once

#include "formats/onnx/file/external_data.hpp"
#include "formats/onnx/file/proto.hpp"
#include "junco/tensor.hpp"

// What a file says of one tensor. Each function throws BadInput for a description that makes no
// sense, and Unsupported for a kind of value that Junco lacks.

namespace junco::formats::onnx {

/// From a number of the format's `DataType`.
DType dtype_from(std::int64_t data_type);
std::int64_t data_type_of(DType dtype);

/// Whether it holds integers of 2 or 4 bits.
bool is_packed(const proto::Tensor& tensor);

/// The type of a tensor that is given or computed at run time. Its shape may be unknown.
TensorType declared_type(const proto::ValueInfo& info);

/// Copies the elements: most are not aligned in the file, which need then not be kept. A sparse
/// tensor is made dense, and packed integers are widened as in core/packed_numbers.hpp.
Tensor read_constant(const proto::Tensor& tensor, ExternalData& files);

/// The tensor or sparse tensor that an attribute holds. It may not be packed.
Tensor read_constant(const proto::Attribute& attribute, ExternalData& files);

}  // namespace junco::formats::onnx
