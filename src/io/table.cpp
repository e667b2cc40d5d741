#include "io/table.hpp"

#include <algorithm>
#include <cmath>

#include "core/check.hpp"
#include "core/dtype.hpp"
#include "io/table_shape.hpp"

namespace junco::io {
namespace {

/// Null unless each number is one that the type can store.
Tensor as_stored(const Tensor& numbers, const TensorType& type) {
  try {
    return cast(numbers, type.dtype).reinterpret(type);
  } catch (const BadInput&) {
    return {};
  }
}

/// Whether they cannot be real values, for which the quantization was calibrated.
bool are_far_out_of_range(const std::vector<double>& numbers, const TensorType& type) {
  const auto [low, high] = real_range(type.encoding());
  const double limit = 2 * std::max(-low, high);
  return std::ranges::any_of(numbers, [&](double number) { return std::abs(number) > limit; });
}

/// Whole numbers may be either, however they are spelled: NumPy writes integers as "1.0e+00".
Numbers meaning_of(const Tensor& numbers, const TensorType& type, Guessing guessing,
                   Notices& notices) {
  const Tensor stored = as_stored(numbers, type);
  if (!stored) {
    notices.emplace_back("the numbers are taken as real values, and quantized");
    return Numbers::real;
  }
  const std::vector<double> written = real_values(numbers);
  check(guessing == Guessing::is_harmless || real_values(stored) == written ||
            are_far_out_of_range(written, type),
        "whole numbers may be real values or the stored values of {}; add --numbers real or "
        "--numbers stored",
        type.encoding());
  notices.emplace_back("the numbers are whole, and are taken as stored values");
  return Numbers::stored;
}

}  // namespace

Tensor fit_table(const Table& table, const TensorType& input, const TableOptions& options,
                 Guessing guessing, Notices& notices) {
  const Tensor numbers = shaped_numbers(table.text, input.shape, options, notices);
  const Shape& shape = numbers.shape();
  const TensorType type{input.dtype, shape, input.quantization};
  if (!input.quantization) {
    // Writers leave the point out of a whole float, which may then need rounding like any other.
    return cast(is_float(input.dtype) ? Tensor::of<double>(shape, real_values(numbers)) : numbers,
                input.dtype);
  }
  const Numbers meaning = options.numbers == Numbers::unknown
                              ? meaning_of(numbers, type, guessing, notices)
                              : options.numbers;
  if (meaning == Numbers::stored) return cast(numbers, input.dtype).reinterpret(type);
  return encode(Tensor::of<double>(shape, real_values(numbers)), input.encoding(), notices);
}

}  // namespace junco::io
