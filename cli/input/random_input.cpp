#include "input/random_input.hpp"

#include <random>

#include "junco/error.hpp"

namespace junco::cli {
namespace {

// Floats are multiples of 1/128 in [-1, 1), which every float type holds. Plain integers of more
// than 8 bits are likely to be indices or counts, so they are 0 or 1.
float random_value(const Encoding& encoding, std::minstd_rand& random) {
  const auto byte = static_cast<float>(random() % 256);
  switch (encoding.dtype) {
    case DType::u8: return byte;
    case DType::i8: return byte - 128;
    case DType::f16:
    case DType::bf16:
    case DType::f32:
    case DType::f64: return byte / 128 - 1;
    default: return encoding.quantization ? byte : static_cast<float>(byte >= 128);
  }
}

}  // namespace

Tensor random_input(TensorType type, io::Notices& notices) {
  const Shape declared = type.shape;
  if (type.shape.rank() > 1 && type.shape[0] == Shape::unknown) type.shape[0] = 1;
  if (!type.shape.is_static()) {
    throw BadInput("its shape " + to_string(declared) +
                   " is not fixed; give it with --shape or --input");
  }
  notices.push_back("random " + to_string(type));

  const Tensor values({DType::f32, type.shape});
  std::minstd_rand random;
  for (float& value : values.mutable_values<float>()) value = random_value(type.encoding(), random);
  return io::cast(values, type.dtype).reinterpret(type);
}

}  // namespace junco::cli
