#include "compat/arm_compute/upstream/harness.hpp"

namespace arm_compute::test {

void Array::assign(const Values& stored) {
  for (size_t i = 0; i < values.size(); ++i) {
    uint64_t element = 0;
    store(data_type(), &element, stored.at(i));
    values[i] = load(data_type(), &element);
  }
}

namespace validation {
namespace {

double saturated(double value, DataType type) {
  const auto [least, most] = range_of(type);
  return std::clamp(value, least, most);
}

double quantized(double real, DataType type, const QuantizationInfo& quantization) {
  const auto [scale, offset] = quantization.uniform();
  return saturated(std::round(real / scale) + offset, type);
}

double real_of(double stored, const Array& array) {
  const auto [scale, offset] = array.quantization_info().uniform();
  return (stored - offset) * scale;
}

double integer_product(long double product, ConvertPolicy overflow, RoundingPolicy rounding,
                       DataType type) {
  long double whole = std::trunc(product);
  if (rounding == RoundingPolicy::TO_NEAREST_UP) whole = std::floor(product + 0.5);
  if (rounding == RoundingPolicy::TO_NEAREST_EVEN) whole = std::nearbyint(product);
  if (overflow == ConvertPolicy::SATURATE) return saturated(static_cast<double>(whole), type);
  const auto [least, most] = range_of(type);
  const long double period = most - least + 1;
  return static_cast<double>(whole - std::floor((whole - least) / period) * period);
}

double broadcast_value(const Array& array, Coordinates position) {
  const TensorShape shape = array.shape();
  for (size_t i = 0; i < position.num_dimensions(); ++i) position[i] %= static_cast<int>(shape[i]);
  return array.values[coords2index(shape, position)];
}

}  // namespace

std::pair<int, int> get_quantized_bounds(const QuantizationInfo& quantization, float least,
                                         float most) {
  return {quantized(least, DataType::QASYMM8, quantization),
          quantized(most, DataType::QASYMM8, quantization)};
}

std::pair<int, int> get_quantized_qasymm8_signed_bounds(const QuantizationInfo& quantization,
                                                        float least, float most) {
  constexpr DataType type = DataType::QASYMM8_SIGNED;
  return {quantized(least, type, quantization), quantized(most, type, quantization)};
}

Array reference::find_extremes(const Array& input, const TensorShape& shape, int axis,
                               ReductionOperation operation, DataType type) {
  const size_t inner = input.shape().total_size_lower(axis);
  const size_t extent = input.shape()[axis];
  const double sign = operation == ReductionOperation::ARG_IDX_MAX ? 1 : -1;
  Array indices(shape, type, 1, {});
  for (size_t i = 0; i < indices.values.size(); ++i) {
    const double* line = &input.values[i / inner * inner * extent + i % inner];
    size_t best = 0;
    for (size_t j = 1; j < extent; ++j) {
      if (sign * line[j * inner] > sign * line[best * inner]) best = j;
    }
    indices.values[i] = static_cast<double>(best);
  }
  return indices;
}

Array reference::multiply(const Array& a, const Array& b, float scale, ConvertPolicy overflow,
                          RoundingPolicy rounding, DataType type,
                          const QuantizationInfo& quantization) {
  Array result(TensorShape::broadcast_shape(a.shape(), b.shape()), type, 1, quantization);
  Values products = result.values;
  for (size_t i = 0; i < products.size(); ++i) {
    const Coordinates position = index2coords(result.shape(), static_cast<int>(i));
    const double x = broadcast_value(a, position);
    const double y = broadcast_value(b, position);
    if (is_data_type_float(type)) {
      products[i] = static_cast<float>(x) * static_cast<float>(y) * scale;
    } else if (is_data_type_quantized(type)) {
      products[i] = quantized(real_of(x, a) * real_of(y, b) * scale, type, quantization);
    } else {
      products[i] =
          integer_product(static_cast<long double>(x) * y * scale, overflow, rounding, type);
    }
  }
  result.assign(products);
  return result;
}

Array reference::activation_layer(Array input, const ActivationLayerInfo& activation,
                                  const QuantizationInfo&) {
  const bool is_logistic = activation.activation() == ActivationFunction::LOGISTIC;
  EXPECT_TRUE(is_logistic || activation.activation() == ActivationFunction::BOUNDED_RELU);
  Values values = input.values;
  for (double& x : values)
    x = is_logistic ? 1 / (1 + std::exp(-x)) : std::clamp<double>(x, 0, activation.a());
  input.assign(values);
  return input;
}

}  // namespace validation
}  // namespace arm_compute::test
