#include "io/raw.hpp"

#include "core/check.hpp"
#include "core/dtype.hpp"

namespace junco::io {
namespace {

/// What the file is more likely to hold.
std::string guess_at(std::size_t bytes, const TensorType& input) {
  const auto elements = static_cast<std::size_t>(input.shape.elements());
  if (elements == 0 || bytes == 0 || bytes % elements != 0) return {};
  std::string guesses;
  switch (bytes / elements) {
    case 1: guesses = "8-bit integers"; break;
    case 2: guesses = "float16 or 16-bit integers"; break;
    case 4: guesses = is_float(input.dtype) ? "float32" : "float32 or int32"; break;
    case 8: guesses = is_float(input.dtype) ? "float64" : "float64 or int64"; break;
    default: break;
  }
  if (bytes % input.bytes() == 0) {
    guesses +=
        fmt::format("{}a batch of {}", guesses.empty() ? "" : ", or ", bytes / input.bytes());
  }
  return guesses.empty() ? "" : "; it may hold " + guesses;
}

}  // namespace

Tensor fit_raw(const Raw& raw, const TensorType& input, Notices& notices) {
  const std::size_t bytes = raw.bytes.bytes();
  if (input.shape.is_static()) {
    check(bytes == input.bytes(), "expected {} bytes for {}{}, found {}{}", input.bytes(),
          input.dtype, input.shape, bytes, guess_at(bytes, input));
  }
  const std::size_t size = size_of(input.dtype);
  const std::optional<Shape> shape =
      shape_holding(static_cast<std::int64_t>(bytes / size), input.shape);
  check(shape && bytes % size == 0,
        "{} bytes do not settle the shape of {}{}; give it with --shape, or save a .npy file",
        bytes, input.dtype, input.shape);
  if (!input.shape.is_static()) {
    notices.push_back(fmt::format("took {} bytes as {}{}", bytes, input.dtype, *shape));
  }
  const TensorType type{input.dtype, *shape, input.quantization};
  if (input.dtype == DType::boolean) {
    return cast(raw.bytes, DType::boolean).reinterpret(type);  // refuses all but 0 and 1
  }
  return raw.bytes.reinterpret(type);
}

}  // namespace junco::io
