#pragma once

#include <random>
#include <sstream>
#include <tuple>

#include "compat/arm_compute/values.hpp"

// What Compute Library's fixtures expect of its test framework. The references are plain loops.

#define ARM_COMPUTE_ASSERT(condition) EXPECT_TRUE(condition)
#define ARM_COMPUTE_EXPECT(condition, level) EXPECT_TRUE(condition)

namespace arm_compute {

namespace utils {
template <class T>
using uniform_real_distribution_16bit = std::uniform_real_distribution<float>;
}

namespace test {

namespace framework {
class Fixture {};
}  // namespace framework

class Accessor {
 public:
  explicit Accessor(ITensor& tensor) : tensor_(tensor) {}
  TensorShape shape() const { return tensor_.info()->tensor_shape(); }
  DataType data_type() const { return tensor_.info()->data_type(); }
  QuantizationInfo quantization_info() const { return tensor_.info()->quantization_info(); }
  void assign(const Values& stored) { fill(tensor_, stored); }

 private:
  ITensor& tensor_;
};

/// A reference's operand or result.
struct Array {
  Array() = default;
  Array(const TensorShape& shape, DataType type, int channels, const QuantizationInfo& quantization)
      : info(shape, channels, type, quantization), values(shape.total_size()) {}
  TensorShape shape() const { return info.tensor_shape(); }
  DataType data_type() const { return info.data_type(); }
  QuantizationInfo quantization_info() const { return info.quantization_info(); }
  /// Rounds the numbers to the data type.
  void assign(const Values& stored);

  TensorInfo info;
  Values values;
};

template <class T>
using SimpleTensor = Array;

template <class T>
T create_tensor(const TensorShape& shape, DataType type, int channels,
                const QuantizationInfo& quantization) {
  T tensor;
  tensor.allocator()->init(TensorInfo(shape, channels, type, quantization));
  return tensor;
}

/// Equal seeds give equal values.
struct AssetsLibrary {
  template <class Target, class Distribution>
  void fill(Target& target, Distribution distribution, unsigned int seed) const {
    std::mt19937 random(seed);
    Values values(target.shape().total_size());
    for (double& value : values) value = distribution(random);
    target.assign(values);
  }

  template <class Target>
  void fill_tensor_uniform(Target& target, unsigned int seed) const {
    const DataType type = target.data_type();
    const double reach = type == DataType::F16 ? 100 : 1000;
    if (is_data_type_float(type))
      return fill(target, std::uniform_real_distribution(-reach, reach), seed);
    const auto [least, most] = range_of(type);
    fill(target, std::uniform_int_distribution<int64_t>(least, most), seed);
  }
};

inline const auto library = std::make_unique<AssetsLibrary>();

namespace validation {

std::pair<int, int> get_quantized_bounds(const QuantizationInfo& quantization, float least,
                                         float most);
std::pair<int, int> get_quantized_qasymm8_signed_bounds(const QuantizationInfo& quantization,
                                                        float least, float most);

namespace reference {

Array find_extremes(const Array& input, const TensorShape& shape, int axis,
                    ReductionOperation operation, DataType type);
Array multiply(const Array& a, const Array& b, float scale, ConvertPolicy overflow,
               RoundingPolicy rounding, DataType type, const QuantizationInfo& quantization);
/// Of floats, for BOUNDED_RELU and LOGISTIC.
Array activation_layer(Array input, const ActivationLayerInfo& activation, const QuantizationInfo&);

// The fixtures name element types, which an Array does not need.
template <class...>
constexpr auto reduction_operation = find_extremes;
template <class...>
constexpr auto pixel_wise_multiplication = multiply;

}  // namespace reference
}  // namespace validation
}  // namespace test
}  // namespace arm_compute
