#include "core/type.hpp"

#include <algorithm>

#include "core/arithmetic.hpp"
#include "core/check.hpp"
#include "core/dtype.hpp"

namespace junco {
namespace {

// No machine addresses more, and sums of such sizes cannot overflow.
constexpr std::int64_t max_bytes = std::int64_t{1} << 48;

std::string describe(const Quantization& quantization) {
  if (!quantization) return "";
  const std::optional<int> axis = quantization.axis();
  if (!axis) {
    return fmt::format(" (scale {}, zero point {})", quantization.scale(),
                       quantization.zero_point());
  }
  return fmt::format(" ({} scales along axis {})", quantization.scales().size(), *axis);
}

void validate_scale_count(const Quantization& quantization, int axis, Shape shape) {
  check(axis < shape.rank(), "quantization axis {} is outside shape {}", axis, shape);
  if (shape[axis] == Shape::unknown) return;
  std::int64_t expected = shape[axis];
  if (quantization.block_size() > 0) {
    shape[axis] = ceil_div(shape[axis], quantization.block_size());
    expected = shape.elements();
  }
  check(expected == Shape::unknown || std::ssize(quantization.scales()) == expected,
        "quantization along axis {} needs {} scales, and has {}", axis, expected,
        quantization.scales().size());
}

}  // namespace

std::size_t TensorType::bytes() const {
  check(shape.is_static(), "shape {} is not fully known", shape);
  const std::int64_t elements = shape.elements();
  const auto element_size = static_cast<std::int64_t>(size_of(dtype));
  check(elements <= max_bytes / element_size, "{} is too large", *this);
  return elements * element_size;
}

void validate(const TensorType& type) {
  check(type.dtype >= DType::f32 && type.dtype <= DType::boolean, "{} is not a DType",
        static_cast<int>(type.dtype));
  for (const std::int64_t extent : type.shape) {
    check(extent >= Shape::unknown, "extent {} is negative", extent);
  }
  if (type.shape.is_static()) static_cast<void>(type.bytes());

  const Quantization& quantization = type.quantization;
  if (!quantization) return;
  check(is_integer(type.dtype), "{} cannot be quantized", type.dtype);
  const IntegerRange range = range_of(type.dtype);
  for (const std::int32_t zero_point : quantization.zero_points()) {
    check(zero_point >= range.min && zero_point <= range.max, "zero point {} does not fit {}",
          zero_point, type.dtype);
  }
  if (const std::optional<int> axis = quantization.axis(); axis && type.shape.has_rank()) {
    validate_scale_count(quantization, *axis, type.shape);
  }
}

std::string to_string(const Encoding& encoding) {
  return to_string(encoding.dtype) + describe(encoding.quantization);
}

std::string to_string(const TensorType& type) {
  return to_string(type.dtype) + to_string(type.shape) + describe(type.quantization);
}

}  // namespace junco
