#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "junco/tensor.hpp"

namespace junco::io {

/// What was assumed or changed on the way, in words for the user.
using Notices = std::vector<std::string>;

/// Whether a notice says that values were lost.
bool tells_of_loss(std::string_view notice);

/// A file may leave open how it suits a model: the range of its pixels, say. A guess is harmless
/// where only times or rounding are looked at, and misleads where the results are.
enum class Guessing { misleads, is_harmless };

/// The least and the greatest real value of an integer encoding.
std::pair<double, double> real_range(const Encoding& encoding);

/// The stored values as another type, without quantization. Floats may round to floats. Any other
/// change of a value throws BadInput, which names the first such element.
Tensor cast(const Tensor& tensor, DType dtype);

/// Encodes real numbers. Quantizing saturates, with a notice; otherwise this is `cast`.
Tensor encode(const Tensor& reals, const Encoding& encoding, Notices& notices);

/// The numbers that a tensor stands for: dequantized, if it is quantized.
std::vector<double> real_values(const Tensor& tensor);

/// The shortest text that reads back as the same value of that type.
std::string format_number(double value, DType dtype);
/// Likewise for the first `most` of a tensor's real values, with 64-bit integers exact.
std::vector<std::string> format_real_values(const Tensor& tensor, std::int64_t most);

/// The indices of an element, from its row-major place.
Shape position_of(std::int64_t index, Shape shape);

/// `shape` with the extents that make it hold `count` elements, if the count settles them. Where
/// several are unknown, the first axis is taken as a batch of 1.
std::optional<Shape> shape_holding(std::int64_t count, Shape shape);

/// Makes a user's array into a model's input, or throws BadInput. A batch axis of 1 is added or
/// removed. For a quantized input, floats are real values and integers are stored values.
Tensor fit_array(const Tensor& array, const TensorType& input, Notices& notices);

}  // namespace junco::io
