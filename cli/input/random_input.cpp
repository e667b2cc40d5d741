#include "input/random_input.hpp"

#include <memory>
#include <random>

#include <fmt/core.h>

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

/// Such as " length=N", for the first unknown extent that has a name.
std::string shape_hint(const Shape& shape, const std::vector<std::string>& axis_names) {
  for (int axis = 0; axis < shape.rank() && axis < std::ssize(axis_names); ++axis) {
    if (shape[axis] == Shape::unknown && !axis_names[axis].empty())
      return ' ' + axis_names[axis] + "=N";
  }
  return {};
}

}  // namespace

Tensor RandomInput::make(TensorType type, const std::vector<std::string>& axis_names,
                         const DefaultExtents& defaults, io::Notices& notices) {
  const Shape declared = type.shape;
  for (int axis = 0; axis < declared.rank(); ++axis) {
    if (declared[axis] != Shape::unknown) continue;
    type.shape[axis] = axis == 0 && declared.rank() > 1 ? defaults.batch : defaults.other;
  }
  if (!type.shape.is_static()) {
    throw BadInput(fmt::format("its shape {} is not fixed; give it with --shape{} or --input",
                               to_string(declared), shape_hint(type.shape, axis_names)));
  }
  notices.push_back("random " + to_string(type));

  if (!values_ || values_.elements() < type.shape.elements()) {
    // Doubling keeps the memory of a growing range in proportion to its last shape.
    const bool can_double = values_ && type.shape.elements() < 2 * values_.elements();
    const Tensor floats({DType::f32, can_double ? Shape{2 * values_.elements()} : type.shape});
    std::minstd_rand random;
    for (float& value : floats.mutable_values<float>())
      value = random_value(type.encoding(), random);
    values_ = io::cast(floats, type.dtype);
  }
  return Tensor::view(std::move(type), values_.data(), std::make_shared<const Tensor>(values_));
}

}  // namespace junco::cli
