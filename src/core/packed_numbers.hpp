#pragma once

#include <cstdint>

#include "junco/tensor.hpp"

// A graph has no type of fewer than 8 bits. A file's integers of 2 or 4 bits are therefore an int8
// or uint8 constant, but one that is widened only if something reads its elements.

namespace junco {

/// Numbers in row-major order, from the low bits of the first byte up.
struct PackedNumbers {
  Tensor bytes;
  int bits;
};

/// Number `index` of those at `bytes`, as if it were unsigned.
inline std::uint8_t packed_number(const std::uint8_t* bytes, int bits, std::int64_t index) {
  return bytes[index * bits >> 3] >> (index * bits & 7) & ((1 << bits) - 1);
}

/// The numbers as a tensor of `type`, which is int8 or uint8. Throws BadInput unless there are
/// just enough bytes.
Tensor widened(const TensorType& type, const PackedNumbers& numbers);

/// What an 8-bit tensor was widened from, or else the tensor itself.
PackedNumbers packed_form_of(const Tensor& numbers);

}  // namespace junco
