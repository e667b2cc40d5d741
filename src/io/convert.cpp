#include "io/convert.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include <fmt/format.h>

#include "core/check.hpp"
#include "core/dtype.hpp"
#include "core/half.hpp"
#include "core/type.hpp"
#include "junco/session.hpp"

namespace junco::io {
namespace {

constexpr std::string_view clamped = "clamped";

// Holds every value of every DType, 64-bit integers included.
using Number = long double;

template <class T>
Number to_number(T value) {
  if constexpr (std::is_class_v<T>) {
    return to_float(value);
  } else {
    return static_cast<Number>(value);
  }
}

// The nearest float; for an integer type, some value that equals `number` if any does.
template <class T>
T from_number(Number number) {
  if constexpr (std::is_same_v<T, Float16>) {
    return to_float16(static_cast<double>(number));
  } else if constexpr (std::is_same_v<T, BFloat16>) {
    return to_bfloat16(static_cast<double>(number));
  } else if constexpr (std::is_integral_v<T>) {
    using Limits = std::numeric_limits<T>;
    return number >= Limits::min() && number <= Limits::max() ? static_cast<T>(number) : T{};
  } else {
    return static_cast<T>(number);
  }
}

Number element(const Tensor& tensor, std::int64_t index) {
  return visit_dtype(tensor.dtype(), [&]<class T>(T) {
    return to_number(static_cast<const T*>(tensor.data())[index]);
  });
}

[[noreturn]] void fail_to_convert(const Tensor& tensor, std::int64_t index, const Encoding& to) {
  const Number value = element(tensor, index);
  const std::string text = is_float(tensor.dtype()) ? fmt::format("{}", static_cast<double>(value))
                                                    : fmt::format("{:.0f}", value);
  fail("expected {}, found {} whose element {} is {}, which cannot be converted", to,
       tensor.dtype(), position_of(index, tensor.shape()), text);
}

// Quantized values come from the engine's own operators, so they follow the numeric contract.
Tensor run_operator(const Op& op, const Tensor& operand) {
  Graph graph;
  graph.output("result", graph.add(op, {graph.input("operand", operand.type())}));
  const Model model(graph, {.threads = 1, .backends = {"reference"}, .isa = "portable"});
  return Session(model).run({operand})[0];
}

std::int64_t count_saturated(const Tensor& reals, const Tensor& quantized) {
  const std::vector<double> kept = real_values(quantized);
  const float step = std::ranges::max(quantized.quantization().scales());
  std::int64_t count = 0;
  for (std::int64_t i = 0; i < reals.elements(); ++i) {
    const Number real = element(reals, i);
    if (std::isnan(real)) fail_to_convert(reals, i, quantized.type().encoding());
    if (std::abs(real - kept[i]) > step) ++count;
  }
  return count;
}

Shape fit_shape(const Tensor& array, const TensorType& input, Notices& notices) {
  const Shape& shape = array.shape();
  if (are_compatible(shape, input.shape)) return shape;

  std::vector<std::int64_t> extents(shape.begin(), shape.end());
  const bool lacks_batch = shape.rank() < input.shape.rank();
  if (lacks_batch) {
    extents.insert(extents.begin(), 1);
  } else if (shape.rank() > 0 && shape[0] == 1) {
    extents.erase(extents.begin());
  }
  const Shape fitted(extents);
  check(are_compatible(fitted, input.shape), "expected shape {}, found {}", input.shape, shape);
  notices.push_back(fmt::format("{} a batch axis: {} became {}", lacks_batch ? "added" : "removed",
                                shape, fitted));
  return fitted;
}

}  // namespace

bool tells_of_loss(std::string_view notice) { return notice.starts_with(clamped); }

std::pair<double, double> real_range(const Encoding& encoding) {
  const auto [min, max] = range_of(encoding.dtype);
  const Quantization& quantization = encoding.quantization;
  const double scale = quantization ? std::ranges::max(quantization.scales()) : 1;
  const double zero = quantization.zero_point();
  return {(static_cast<double>(min) - zero) * scale, (static_cast<double>(max) - zero) * scale};
}

Shape position_of(std::int64_t index, Shape shape) {
  for (int axis = shape.rank() - 1; axis >= 0; --axis) {
    const std::int64_t extent = shape[axis];
    shape[axis] = index % extent;
    index /= extent;
  }
  return shape;
}

std::string format_number(double value, DType dtype) {
  if (!is_float(dtype)) return fmt::format("{:.0f}", value);
  if (std::isnan(value)) return "nan";
  return dtype == DType::f64 ? fmt::to_string(value) : fmt::to_string(static_cast<float>(value));
}

std::vector<std::string> format_real_values(const Tensor& tensor, std::int64_t most) {
  const Tensor reals = tensor.quantization() ? run_operator(Dequantize{}, tensor) : tensor;
  std::vector<std::string> texts(std::min(reals.elements(), most));
  for (std::int64_t i = 0; i < std::ssize(texts); ++i) {
    const Number value = element(reals, i);
    texts[i] = is_float(reals.dtype()) ? format_number(static_cast<double>(value), reals.dtype())
                                       : fmt::format("{:.0f}", value);
  }
  return texts;
}

Tensor cast(const Tensor& tensor, DType dtype) {
  if (tensor.dtype() == dtype) return tensor.reinterpret({dtype, tensor.shape()});
  Tensor result({dtype, tensor.shape()});
  const bool may_round = is_float(tensor.dtype()) && is_float(dtype);
  visit_dtype(dtype, [&]<class T>(T) {
    const std::span<T> values = result.mutable_values<T>();
    for (std::int64_t i = 0; i < tensor.elements(); ++i) {
      const Number before = element(tensor, i);
      values[i] = from_number<T>(before);
      const Number after = to_number(values[i]);
      if (may_round ? std::isinf(after) != std::isinf(before) : after != before) {
        fail_to_convert(tensor, i, {dtype});
      }
    }
  });
  return result;
}

Tensor encode(const Tensor& reals, const Encoding& encoding, Notices& notices) {
  if (!encoding.quantization) return cast(reals, encoding.dtype);
  Tensor quantized = run_operator(Quantize{.to = encoding}, cast(reals, DType::f32));
  if (const std::int64_t count = count_saturated(reals, quantized); count > 0) {
    notices.push_back(fmt::format("{} {} of {} values to the range of {}", clamped, count,
                                  reals.elements(), encoding));
  }
  return quantized;
}

std::vector<double> real_values(const Tensor& tensor) {
  const Tensor reals = tensor.quantization() ? run_operator(Dequantize{}, tensor) : tensor;
  std::vector<double> values(reals.elements());
  for (std::int64_t i = 0; i < reals.elements(); ++i) {
    values[i] = static_cast<double>(element(reals, i));
  }
  return values;
}

std::optional<Shape> shape_holding(std::int64_t count, Shape shape) {
  if (std::ranges::count(shape, Shape::unknown) > 1 && shape[0] == Shape::unknown) shape[0] = 1;
  if (std::ranges::count(shape, Shape::unknown) == 1 && count > 0) {
    const auto axis = static_cast<int>(std::ranges::find(shape, Shape::unknown) - shape.begin());
    shape[axis] = 1;
    if (shape.elements() > 0) shape[axis] = count / shape.elements();
  }
  return shape.elements() == count ? std::optional(shape) : std::nullopt;
}

Tensor fit_array(const Tensor& array, const TensorType& input, Notices& notices) {
  const Tensor shaped = array.reinterpret({array.dtype(), fit_shape(array, input, notices)});
  if (input.quantization && is_float(array.dtype())) {
    notices.push_back(fmt::format("quantized {} to {}", array.dtype(), input.encoding()));
    return encode(shaped, input.encoding(), notices);
  }
  if (array.dtype() != input.dtype) {
    notices.push_back(fmt::format("converted {} to {}{}", array.dtype(), input.dtype,
                                  input.quantization ? ", taken as stored values" : ""));
  }
  return cast(shaped, input.dtype).reinterpret(with_shape(input.encoding(), shaped.shape()));
}

}  // namespace junco::io
