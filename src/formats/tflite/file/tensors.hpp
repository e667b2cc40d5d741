#pragma once

#include <optional>

#include "formats/tflite/file/file.hpp"

// What a file says of one tensor. Each function throws BadInput or InvalidModel for a description
// that makes no sense, and Unsupported for a kind of tensor that Junco lacks.

namespace junco::formats::tflite {

/// A complex tensor is held as floats, with a last axis of 2 for the real and imaginary parts.
bool is_complex(const schema::Tensor& tensor);

/// Throws Unsupported for integers of 2 or 4 bits.
void check_whole_bytes(const schema::Tensor& tensor);

/// The type of a tensor that is given or computed at run time. Its extents may be unknown.
TensorType declared_type(const schema::Tensor& tensor);
/// Likewise, but integers of 2 or 4 bits are accepted, as 8 bits.
TensorType widened_type(const schema::Tensor& tensor);
/// The scales of an integer of 32 or 64 bits, and none for any other type. TFLite's operators take
/// such tensors as plain numbers, so `declared_type` and `read_constant` leave these scales out.
Quantization wide_quantization(const schema::Tensor& tensor);
/// The declared type with those scales, as the model's user sees it.
TensorType port_type(const schema::Tensor& tensor);
/// Its extents, with the file's values for those that may change.
Shape default_shape(const schema::Tensor& tensor);

/// Whether the file holds the elements, or there are none to hold.
bool is_constant(const File& file, const schema::Tensor& tensor);

/// Shares the file's bytes where they are aligned. A sparse tensor is made dense, and integers of
/// 2 or 4 bits are widened as in core/packed_numbers.hpp.
Tensor read_constant(const File& file, const schema::Subgraph& subgraph,
                     const schema::Tensor& tensor);

/// A matrix with its parameters for each block of each row.
struct MatrixInBlocks {
  Tensor numbers;
  Tensor scales;
  Tensor zero_points;  ///< may convert to false
  std::int64_t block_size;
};

/// Empty unless the constant is such a matrix, with `many_blocks`.
std::optional<MatrixInBlocks> read_matrix_in_blocks(const File& file,
                                                    const schema::Subgraph& subgraph,
                                                    const schema::Tensor& tensor);

}  // namespace junco::formats::tflite
