#include <ArgMinMaxFixture.h>
#include <PixelWiseMultiplicationFixture.h>
#include <SliceOperationsDataset.h>

#include "arm_compute/runtime/CL/CLFunctions.h"

// The build compiles this once for each prefix, NE and CL.
#define JOINED(prefix, name) prefix##name
#define JOIN(prefix, name) JOINED(prefix, name)
#define TESTED(name) JOIN(JUNCO_TESTED_PREFIX, name)

namespace arm_compute::test::validation {
namespace {

/// With `wraps`, the two ends of an integer type are one step apart.
void expect_match(const Tensor& target, const Array& reference, double tolerance, bool wraps) {
  ASSERT_EQ(target.info()->tensor_shape(), reference.shape());
  ASSERT_EQ(target.info()->data_type(), reference.data_type());
  const auto [least, most] = range_of(reference.data_type());
  const Values values = stored_values(target);
  for (size_t i = 0; i < values.size(); ++i) {
    double distance = std::abs(values[i] - reference.values[i]);
    if (wraps) distance = std::min(distance, most - least + 1 - distance);
    ASSERT_LE(distance, tolerance) << values[i] << " is not " << reference.values[i] << " at " << i;
  }
}

template <class Fixture>
struct Checked : Fixture {
  template <class... Arguments>
  static void expect(double tolerance, bool wraps, const Arguments&... arguments) {
    Checked fixture;
    fixture.setup(arguments...);
    expect_match(fixture._target, fixture._reference, tolerance, wraps);
  }
};

// An Array takes its type from the DataType, so one instance of each fixture serves all.
template <template <class...> class Fixture>
using Search = Checked<Fixture<Tensor, Accessor, TESTED(ArgMinMaxLayer), float, int32_t>>;
template <template <class...> class Fixture>
using Product = Checked<Fixture<Tensor, Accessor, TESTED(PixelWiseMultiplication), float, float>>;

TEST(Upstream, ArgMinMax) {
  const QuantizationInfo quantization(5.0F / 255, 20);
  for (const TensorShape& shape : {TensorShape(1U, 7U, 1U, 3U),
                                   {2U, 7U, 1U, 3U},
                                   {149U, 5U, 1U, 2U},
                                   {32U, 16U, 16U, 2U},
                                   {2560U}}) {
    for (int axis = 0; axis < 4; ++axis) {
      SCOPED_TRACE(testing::Message() << shape << " along " << axis);
      for (const auto operation :
           {ReductionOperation::ARG_IDX_MAX, ReductionOperation::ARG_IDX_MIN}) {
        for (const DataType index : {DataType::S32, DataType::U32, DataType::S64, DataType::U64}) {
          for (const DataType type : {DataType::S32, DataType::F16, DataType::F32}) {
            Search<ArgMinMaxValidationFixture>::expect(0, false, shape, type, index, axis,
                                                       operation);
          }
          for (const DataType type : {DataType::QASYMM8, DataType::QASYMM8_SIGNED}) {
            Search<ArgMinMaxValidationQuantizedFixture>::expect(0, false, shape, type, index, axis,
                                                                operation, quantization);
          }
        }
      }
    }
  }
}

struct Case {
  TensorShape a;
  TensorShape b;
  float scale;
  RoundingPolicy rounding;
  bool is_in_place;

  bool is_by_255() const { return rounding != RoundingPolicy::TO_ZERO; }
};

/// Each pair of shapes with each scale, and also in place where the first shape is the result's.
void for_cases(const std::function<void(const Case&)>& test) {
  const std::vector<std::pair<TensorShape, TensorShape>> shapes = {
      {{11U, 11U}, {11U, 11U}},   {{27U, 13U, 2U}, {27U, 13U, 2U}},
      {{9U, 9U, 3U}, {1U, 9U}},   {{1U, 13U, 2U}, {27U, 13U, 1U}},
      {{17U, 3U, 2U, 2U}, {17U}}, {{2U, 1U, 3U, 1U, 2U, 1U}, {1U, 3U, 1U, 2U, 1U, 2U}}};
  const std::vector<std::pair<float, RoundingPolicy>> scales = {
      {1, RoundingPolicy::TO_ZERO},
      {1.0F / 255, RoundingPolicy::TO_NEAREST_UP},
      {1.0F / 255, RoundingPolicy::TO_NEAREST_EVEN},
      {1.0F / 32768, RoundingPolicy::TO_ZERO}};
  for (const auto& [a, b] : shapes) {
    for (const auto& [scale, rounding] : scales) {
      SCOPED_TRACE(testing::Message() << a << " times " << b << " times " << scale);
      test({a, b, scale, rounding, false});
      if (TensorShape::broadcast_shape(a, b) == a) test({a, b, scale, rounding, true});
    }
  }
}

void expect_integer_products(DataType a, DataType b, DataType result, double tolerance_by_255) {
  SCOPED_TRACE(string_from_data_type(a) + " times " + string_from_data_type(b));
  for_cases([&](const Case& with) {
    if (with.is_in_place && a != result) return;
    // Compute Library has no S32 product by 1/255: the float is too far from that fraction.
    if (with.is_by_255() && result == DataType::S32) return;
    const double tolerance = result == DataType::S32 ? 1 : with.is_by_255() ? tolerance_by_255 : 0;
    for (const ConvertPolicy overflow : {ConvertPolicy::WRAP, ConvertPolicy::SATURATE}) {
      const bool wraps = overflow == ConvertPolicy::WRAP;
      if (with.a == with.b) {
        Product<PixelWiseMultiplicationValidationFixture>::expect(tolerance, wraps, with.a, a, b,
                                                                  result, with.scale, overflow,
                                                                  with.rounding, with.is_in_place);
      } else {
        Product<PixelWiseMultiplicationBroadcastValidationFixture>::expect(
            tolerance, wraps, with.a, with.b, a, b, result, with.scale, overflow, with.rounding,
            with.is_in_place);
      }
    }
  });
}

TEST(Upstream, MultiplicationOfIntegers) {
  using enum DataType;
  expect_integer_products(U8, U8, U8, 1);
  expect_integer_products(U8, U8, S16, 1);
  expect_integer_products(U8, S16, S16, 2);
  expect_integer_products(S16, U8, S16, 2);
  expect_integer_products(S16, S16, S16, 2);
  expect_integer_products(S32, S32, S32, 1);
}

TEST(Upstream, MultiplicationOfFloats) {
  const ActivationLayerInfo logistic(ActivationFunction::LOGISTIC, 0.75F, 0.25F);
  const ActivationLayerInfo bounded(ActivationFunction::BOUNDED_RELU, 0.75F, 0.25F);
  for_cases([&](const Case& with) {
    for (const DataType type : {DataType::F32, DataType::F16}) {
      for (const ActivationLayerInfo& activation : {ActivationLayerInfo(), bounded, logistic}) {
        // Products are exact. A logistic function may be out by a step of the type at 1.
        const double step = type == DataType::F32 ? 0x1p-23 : 0x1p-10;
        const double tolerance = activation == logistic ? step : 0;
        if (with.a == with.b) {
          Product<PixelWiseMultiplicationValidationFloatFixture>::expect(
              tolerance, false, with.a, type, type, with.scale, ConvertPolicy::SATURATE,
              with.rounding, activation, with.is_in_place);
        } else {
          Product<PixelWiseMultiplicationBroadcastValidationFloatFixture>::expect(
              tolerance, false, with.a, with.b, type, type, with.scale, ConvertPolicy::SATURATE,
              with.rounding, activation, with.is_in_place);
        }
      }
    }
  });
}

void expect_quantized_products(const Type& a, const QuantizationInfo& of_b, const Type& result) {
  const DataType type = a.data_type;
  const double tolerance = result.data_type == DataType::S32 ? 0 : 1;
  for_cases([&](const Case& with) {
    if (result.data_type == DataType::S32 && (with.is_in_place || with.is_by_255())) return;
    if (with.a == with.b) {
      Product<PixelWiseMultiplicationValidationQuantizedFixture>::expect(
          tolerance, false, with.a, type, type, result.data_type, with.scale,
          ConvertPolicy::SATURATE, with.rounding, a.quantization, of_b, result.quantization,
          with.is_in_place);
    } else {
      Product<PixelWiseMultiplicationBroadcastValidationQuantizedFixture>::expect(
          tolerance, false, with.a, with.b, type, type, result.data_type, with.scale,
          ConvertPolicy::SATURATE, with.rounding, a.quantization, of_b, result.quantization,
          with.is_in_place);
    }
  });
}

TEST(Upstream, MultiplicationOfQuantizedTensors) {
  using enum DataType;
  expect_quantized_products({QASYMM8, {0.02F, 20}}, {0.008F, 10}, {QASYMM8, {0.004F, 5}});
  expect_quantized_products({QASYMM8, {2, 128}}, {1.5F, 100}, {QASYMM8, {0.5F, 120}});
  expect_quantized_products({QASYMM8_SIGNED, {0.02F, 10}}, {0.03F, -20},
                            {QASYMM8_SIGNED, {0.004F, -5}});
  expect_quantized_products({QSYMM16, 1.0F / 32768}, 2.0F / 32768, {QSYMM16, 5.0F / 32768});
  expect_quantized_products({QSYMM16, 1.0F / 32768}, 2.0F / 32768, S32);
}

/// What a slice resolves to: its first element, how many it takes along each dimension, and its
/// shape.
struct Resolved {
  Coordinates first;
  TensorShape counts;
  TensorShape shape = counts;
};

void expect_slice(IFunction& function, const Tensor& input, Tensor& output,
                  const BiStrides& strides, const Resolved& resolved) {
  Values expected;
  for (int i = 0; std::cmp_less(i, resolved.counts.total_size()); ++i) {
    Coordinates from = index2coords(resolved.counts, i);
    for (size_t d = 0; d < MAX_DIMS; ++d)
      from[d] = resolved.first[d] + from[d] * (d < strides.num_dimensions() ? strides[d] : 1);
    expected.push_back(real_at(input, from));
  }
  expect_result(function, output, resolved.shape, expected);
}

/// Calls `test` with each row of a dataset, and with inputs of several types.
template <class Dataset, class Test>
void for_rows(const std::vector<Resolved>& results, const Test& test) {
  const Dataset dataset;
  ASSERT_EQ(dataset.size(), std::ssize(results));
  auto row = dataset.begin();
  for (const Resolved& resolved : results) {
    SCOPED_TRACE(row.description());
    const TensorShape shape = std::get<0>(*row);
    test(counting(shape), *row, resolved);
    test(scattered(shape, DataType::F16), *row, resolved);
    test(scattered(shape, DataType::QASYMM8), *row, resolved);
    ++row;
  }
}

TEST(Upstream, Slice) {
  const auto test = [](const Tensor& input, const datasets::SliceDataset::type& row,
                       const Resolved& resolved) {
    const auto& [shape, starts, ends] = row;
    Tensor output;
    TESTED(Slice) slice;
    slice.configure(&input, &output, starts, ends);
    expect_slice(slice, input, output, {}, resolved);
  };
  for_rows<datasets::SmallSliceDataset>({{{4}, {5}},
                                         {{0}, {15}},
                                         {{0, 1}, {5, 15}},
                                         {{4, 1}, {8, 15}},
                                         {{0, 1, 2}, {5, 15, 2}},
                                         {{0, 1, 2}, {5, 15, 2}},
                                         {{0, 1, 2, 2}, {5, 15, 2, 3}}},
                                        test);
  for_rows<datasets::LargeSliceDataset>({{{128}, {897}},
                                         {{128, 7}, {240, 61}},
                                         {{128, 7, 2}, {240, 61, 2}},
                                         {{128, 7, 2}, {240, 10, 3, 4}}},
                                        test);
}

TEST(Upstream, StridedSlice) {
  const auto test = [](const Tensor& input, const datasets::StridedSliceDataset::type& row,
                       const Resolved& resolved) {
    const auto& [shape, starts, ends, strides, begin_mask, end_mask, shrink_mask] = row;
    Tensor output;
    TESTED(StridedSlice) slice;
    slice.configure(&input, &output, starts, ends, strides, begin_mask, end_mask, shrink_mask);
    expect_slice(slice, input, output, strides, resolved);
  };
  for_rows<datasets::SmallStridedSliceDataset>({{{0}, {3}},
                                                {{14}, {4}},
                                                {{0, 1}, {3, 14}},
                                                {{0, 1}, {6, 14}},
                                                {{0, 1, 2}, {3, 14}},
                                                {{0, 1, 2}, {8, 14}},
                                                {{0, 1, 2, 2}, {3, 14}},
                                                {{0, 1, 0, 0}, {1, 1, 1, 3}, {1, 3}},
                                                {{0, 0}, {3}},
                                                {{0, 0, 0}, {1, 7, 7}, {7, 7}},
                                                {{0, 1, 0}, {1, 1, 7}, {7}}},
                                               test);
  for_rows<datasets::LargeStridedSliceDataset>(
      {{{128}, {40}}, {{128, 7}, {24, 5}}, {{128, 7, 11}, {18, 5, 2}}, {{0, 7, 2}, {19, 5, 2, 4}}},
      test);
}

}  // namespace
}  // namespace arm_compute::test::validation
