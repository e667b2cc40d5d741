
#include "compat/arm_compute/values.hpp"

namespace arm_compute::test {
namespace {

/// The real values along one dimension, through `at`.
Values line_of(const ITensor& tensor, Coordinates at, size_t dimension) {
  Values line;
  for (size_t i = 0; i < tensor.info()->dimension(dimension); ++i) {
    at.set(dimension, static_cast<int>(i));
    line.push_back(real_at(tensor, at));
  }
  return line;
}

double sum_of(const Values& values) { return std::reduce(values.begin(), values.end()); }
double squares_of(const Values& values) {
  return std::inner_product(values.begin(), values.end(), values.begin(), 0.0);
}

double standardized(double value, const Values& all, double epsilon) {
  const double mean = sum_of(all) / all.size();
  return (value - mean) / std::sqrt(squares_of(all) / all.size() - mean * mean + epsilon);
}

TEST(Normalization, OfBatches) {
  for_layouts_and_types([](DataLayout layout, const Type& type) {
    Tensor input = image({2, 3, 2, 4}, layout, type), output = output_for(type);
    Tensor mean = scattered({3U}), variance = filled({3U}, {0.5, 1, 2}), beta = scattered({3U}),
           gamma = scattered({3U});
    NEBatchNormalizationLayer function;
    function.configure(&input, &output, &mean, &variance, &beta, &gamma, 0.25F,
                       ActivationFunction::RELU);
    expect_image(function, output, {2, 3, 2, 4}, [&](const Place& at) {
      const double unit =
          (pixel(input, at) - real_at(mean, {at.c})) / std::sqrt(real_at(variance, {at.c}) + 0.25);
      return std::max(unit * real_at(gamma, {at.c}) + real_at(beta, {at.c}), 0.0);
    });
  });

  Tensor tensor = filled({2U}, {3, 5}), mean = filled({1U}, {1}), variance = filled({1U}, {3.999});
  NEBatchNormalizationLayer in_place;
  in_place.configure(&tensor, nullptr, &mean, &variance);
  expect_formula(in_place, tensor, {2U}, [](const Coordinates& at) { return at[0] + 1; });
  expect_refusal(
      NEBatchNormalizationLayer::validate(tensor.info(), nullptr, tensor.info(), tensor.info()),
      "1 channels");
}

TEST(Normalization, FusesIntoWeights) {
  for_layouts([](DataLayout layout) {
    for (const bool is_depthwise : {false, true}) {
      const Place extents = is_depthwise ? Place{1, 2, 3, 4} : Place{2, 5, 3, 4};
      Tensor weights = image(extents, layout), mean = filled({2U}, {1, 2}),
             variance = filled({2U}, {3, 15});
      Tensor biases = filled({2U}, {5, 10}), beta = filled({2U}, {1, -1}),
             gamma = filled({2U}, {4, 2}), fused;
      NEFuseBatchNormalization function;
      function.configure(&weights, &mean, &variance, &fused, nullptr, &biases, &beta, &gamma, 1,
                         static_cast<FuseBatchNormalizationType>(is_depthwise));
      expect_image(function, fused, extents, [&](const Place& at) {
        return pixel(weights, at) * ((is_depthwise ? at.c : at.n) == 0 ? 2 : 0.5);
      });
      EXPECT_NEAR(real_at(biases, {0}), 9, 1e-5);
      EXPECT_NEAR(real_at(biases, {1}), 3, 1e-5);
    }
  });
}

TEST(Normalization, OfInstances) {
  for_layouts_and_types([](DataLayout layout, const Type& type) {
    Tensor input = image({2, 3, 2, 4}, layout, type), output = output_for(type);
    NEInstanceNormalizationLayer function;
    function.configure(&input, &output, 2, 0.5F, 0.125F);
    expect_image(function, output, {2, 3, 2, 4}, [&](const Place& at) {
      Values plane(8);
      for (int i = 0; i < 8; ++i) plane[i] = pixel(input, {at.n, at.c, i / 4, i % 4});
      return 2 * standardized(pixel(input, at), plane, 0.125) + 0.5;
    });
  });
}

TEST(Normalization, OfLines) {
  for_types([](const Type& type) {
    Tensor input = scattered({7U, 4U}, type), output = output_for(type);
    NEMeanStdDevNormalizationLayer standardize;
    standardize.configure(&input, &output);
    expect_formula(standardize, output, {7U, 4U}, [&](const Coordinates& at) {
      return standardized(real_at(input, at), line_of(input, at, 0), 1e-8);
    });
    NEL2NormalizeLayer l2;
    for (const int axis : {-2, 7}) {  // it wraps around 3
      l2.configure(&input, &output, axis);
      expect_formula(l2, output, {7U, 4U}, [&](const Coordinates& at) {
        return real_at(input, at) / std::sqrt(squares_of(line_of(input, at, 1)));
      });
    }
  });
}

TEST(Normalization, OfLocalResponses) {
  for_layouts_and_types([](DataLayout layout, const Type& type) {
    for (const NormType kind : {NormType::IN_MAP_1D, NormType::IN_MAP_2D, NormType::CROSS_MAP}) {
      Tensor input = image({2, 4, 3, 5}, layout, type), output = output_for(type);
      NENormalizationLayer function;
      function.configure(&input, &output, {kind, 3, 0.9F, 0.75F, 2});
      expect_image(function, output, {2, 4, 3, 5}, [&](const Place& at) {
        Values near(kind == NormType::IN_MAP_2D ? 9 : 3);
        for (int i = 0; i < std::ssize(near); ++i) {
          Place from = at;
          (kind == NormType::CROSS_MAP ? from.c : from.x) += i % 3 - 1;
          if (kind == NormType::IN_MAP_2D) from.y += i / 3 - 1;
          near[i] = pixel(input, from);
        }
        return pixel(input, at) / std::pow(2 + 0.9 * squares_of(near) / near.size(), 0.75);
      });
    }
  });
  const TensorInfo info = info_of({2U});
  expect_refusal(NENormalizationLayer::validate(&info, &info, {NormType::CROSS_MAP, 4}),
                 "must be odd");
}

TEST(Softmax, AlongAnyDimension) {
  for_types([](const Type& type) {
    Tensor input = scattered({5U, 4U, 2U}, type), shares, logarithms;
    const auto share = [&](const Coordinates& at, size_t dimension) {
      double sum = 0;
      for (const double value : line_of(input, at, dimension)) sum += std::exp(2 * value);
      return std::exp(2 * real_at(input, at)) / sum;
    };
    NESoftmaxLayer softmax;
    softmax.configure(&input, &shares, 2);
    expect_formula(softmax, shares, {5U, 4U, 2U},
                   [&](const Coordinates& at) { return share(at, 0); });
    static_assert(std::is_same_v<NELogSoftmaxLayer, NESoftmaxLayerGeneric<true>>);
    NELogSoftmaxLayer log_softmax;
    log_softmax.configure(&input, &logarithms, 2, -2);
    expect_formula(log_softmax, logarithms, {5U, 4U, 2U},
                   [&](const Coordinates& at) { return std::log(share(at, 1)); });
    if (type.data_type == DataType::QASYMM8_SIGNED) {
      EXPECT_TRUE(shares.info()->quantization_info() == QuantizationInfo(1.0F / 256, -128));
      EXPECT_TRUE(logarithms.info()->quantization_info() == QuantizationInfo(16.0F / 256, 127));
    }
  });
}

TEST(Reduction, ByEachOperation) {
  const std::vector<std::pair<ReductionOperation, double (*)(const Values&)>> formulas = {
      {ReductionOperation::MEAN_SUM, [](const Values& line) { return sum_of(line) / 3; }},
      {ReductionOperation::PROD, [](const Values& line) { return line[0] * line[1] * line[2]; }},
      {ReductionOperation::SUM_SQUARE, squares_of},
      {ReductionOperation::SUM, sum_of},
      {ReductionOperation::MIN, [](const Values& line) { return std::ranges::min(line); }},
      {ReductionOperation::MAX, [](const Values& line) { return std::ranges::max(line); }}};
  for_types([&](const Type& type) {
    for (const auto& formula : formulas) {
      Tensor input = scattered({5U, 3U, 2U}, type), output = output_for(type);
      NEReductionOperation function;
      function.configure(&input, &output, 1, formula.first);
      expect_formula(function, output, {5U, 1U, 2U},
                     [&](const Coordinates& at) { return formula.second(line_of(input, at, 1)); });
    }
  });
}

TEST(Reduction, AveragesSeveralDimensions) {
  for_types([](const Type& type) {
    Tensor input = scattered({5U, 3U, 2U}, type), output = output_for(type);
    NEReduceMean function;
    function.configure(&input, {0, -1}, false, &output);
    expect_formula(function, output, {3U}, [&](const Coordinates& at) {
      return (sum_of(line_of(input, {0, at[0], 0}, 0)) + sum_of(line_of(input, {0, at[0], 1}, 0))) /
             10;
    });
  });
}

TEST(Reduction, LeavesAnOutputWithNoDimensionsAsItIs) {
  TensorShape scalar(3U);
  scalar.remove_dimension(0);
  Tensor input = filled({3U}, {1, 5, 2}), index = described(scalar, DataType::S32);
  NEArgMinMaxLayer function;
  function.configure(&input, 0, &index, ReductionOperation::ARG_IDX_MAX);
  EXPECT_EQ(index.info()->num_dimensions(), 0);
  EXPECT_EQ(run(function, index), Values{1});
}

TEST(Reduction, FindsTheFirstExtreme) {
  Tensor input = filled({3U, 2U}, {4, 9, 9, 7, 1, 1}, DataType::QASYMM8);
  for (const DataType type : {DataType::S32, DataType::U32, DataType::S64, DataType::U64}) {
    Tensor output = described({2U}, type);
    NEArgMinMaxLayer function;
    function.configure(&input, 0, &output, ReductionOperation::ARG_IDX_MAX);
    EXPECT_EQ(run(function, output), (Values{1, 0}));
  }
  Tensor kept;
  NEReductionOperation function;
  function.configure(&input, &kept, 0, ReductionOperation::ARG_IDX_MIN);
  EXPECT_EQ(kept.info()->data_type(), DataType::S32);
  expect_result(function, kept, {1U, 2U}, {0, 1});
  expect_refusal(NEArgMinMaxLayer::validate(input.info(), 0, kept.info(), ReductionOperation::SUM),
                 "ARG_IDX_MAX");
  expect_refusal(
      NEArgMinMaxLayer::validate(input.info(), 6, kept.info(), ReductionOperation::ARG_IDX_MAX),
      "no dimension 6");
}

/// A window of 2 by 3 that moves by 2, over an image with a pad of 1 on the left and at the top.
double pooled(const Tensor& input, const Place& at, PoolingType kind, bool excludes_padding) {
  Values taps;
  int count = 0;
  for (int i = 0; i < 6; ++i) {
    const Place from = {at.n, at.c, 2 * at.y + i / 2 - 1, 2 * at.x + i % 2 - 1};
    if (holds(input, from)) taps.push_back(pixel(input, from));
    if (from.y < extents_of(input).y && from.x < extents_of(input).x) ++count;
  }
  if (excludes_padding) count = static_cast<int>(taps.size());
  if (kind == PoolingType::MAX) return std::ranges::max(taps);
  return kind == PoolingType::AVG ? sum_of(taps) / count : std::sqrt(squares_of(taps) / count);
}

TEST(Pooling, OfEachKindWithEitherRounding) {
  for_layouts_and_types([](DataLayout layout, const Type& type) {
    for (int i = 0; i < 12; ++i) {
      SCOPED_TRACE(i);
      const auto kind = static_cast<PoolingType>(i / 4);
      const int rounds_up = i % 2;
      const bool excludes_padding = i % 4 > 1;
      const PadStrideInfo window(2, 2, 1, 0, 1, 0, static_cast<DimensionRoundingType>(rounds_up));
      Tensor input = image({2, 3, 5, 4}, layout, type), output = output_for(type);
      NEPoolingLayer function;
      function.configure(&input, &output,
                         PoolingLayerInfo(kind, Size2D(2, 3), layout, window, excludes_padding));
      expect_image(function, output, {2, 3, 2 + rounds_up, 2 + rounds_up},
                   [&](const Place& at) { return pooled(input, at, kind, excludes_padding); });
    }
  });
}

TEST(Pooling, KeepsALastWindowThatHoldsNoInput) {
  Tensor input = filled({3U}, {2, 4, 8}), averages, maxima;
  const PadStrideInfo window(2, 1, 1, 1, 0, 0, DimensionRoundingType::CEIL);
  PoolingLayerInfo info(PoolingType::AVG, Size2D(2, 1), DataLayout::NCHW, window);
  NEPoolingLayer function;
  function.configure(&input, &averages, info);
  expect_result(function, averages, {3U}, {1, 6, 0});
  info.pool_type = PoolingType::MAX;
  function.configure(&input, &maxima, info);
  expect_result(function, maxima, {3U}, {2, 8, -std::numeric_limits<double>::infinity()});
  info.use_inf_as_limit = false;
  function.configure(&input, &maxima, info);
  expect_result(function, maxima, {3U}, {2, 8, std::numeric_limits<float>::lowest()});
}

TEST(Pooling, OfWholePlanesAndOfVolumes) {
  Tensor input = counting({2U, 2U, 2U}), means;
  NEPoolingLayer global;
  global.configure(&input, &means, PoolingLayerInfo(PoolingType::AVG, DataLayout::NCHW));
  expect_result(global, means, {1U, 1U, 2U}, {1.5, 5.5});

  for_types([](const Type& type) {
    Tensor volume = scattered({2U, 4U, 3U, 3U}, type), output = output_for(type);
    volume.info()->set_data_layout(DataLayout::NDHWC);
    NEPooling3dLayer function;
    function.configure(&volume, &output,
                       Pooling3dLayerInfo(PoolingType::AVG, Size3D(2, 1, 3), {2, 1, 1}));
    expect_formula(function, output, {2U, 2U, 3U}, [&](const Coordinates& at) {
      return (sum_of(line_of(volume, {at[0], 2 * at[1], at[2]}, 3)) +
              sum_of(line_of(volume, {at[0], 2 * at[1] + 1, at[2]}, 3))) /
             6;
    });
  });
}

TEST(Pooling, GivesIndicesThatUnpoolingUses) {
  for_layouts_and_types([](DataLayout layout, const Type& type) {
    Tensor input = image({2, 3, 4, 6}, layout, type), maxima, indices, in_windows, restored;
    PoolingLayerInfo info(PoolingType::MAX, 2, layout, PadStrideInfo(2, 2));
    const auto winner = [&](const Place& at) {
      const auto value = [&](int i) {
        return pixel(input, {at.n, at.c, 2 * at.y + i / 2, 2 * at.x + i % 2});
      };
      return std::ranges::max({0, 1, 2, 3}, {}, value);
    };
    NEPoolingLayer pool;
    pool.configure(&input, &maxima, info, &indices);
    maxima.allocator()->allocate();
    expect_image(pool, indices, {2, 3, 2, 3}, [&](const Place& at) {
      const int place = (2 * at.y + winner(at) / 2) * 6 + 2 * at.x + winner(at) % 2;
      return layout == DataLayout::NCHW ? at.c * 24 + place : place * 3 + at.c;
    });

    NEMaxUnpoolingLayer unpool;
    unpool.configure(&maxima, &indices, &restored, info);
    const auto [scale, offset] = type.quantization.uniform();
    const double stored_zero = -offset * scale;
    expect_image(unpool, restored, {2, 3, 4, 6}, [&](const Place& at) {
      return winner({at.n, at.c, at.y / 2, at.x / 2}) == at.y % 2 * 2 + at.x % 2 ? pixel(input, at)
                                                                                 : stored_zero;
    });

    info.use_kernel_indices = true;
    pool.configure(&input, &maxima, info, &in_windows);
    expect_image(pool, in_windows, {2, 3, 2, 3}, winner);
  });
}

TEST(Pooling, OfVolumesWithAStrideOfZeroOrAWindowOfPadding) {
  Tensor volume = filled({1U, 2U, 2U}, {1, 3, 10, 30}), output, padded;
  volume.info()->set_data_layout(DataLayout::NDHWC);
  Pooling3dLayerInfo info(PoolingType::AVG, Size3D(2, 1, 1), {0, 1, 1});
  NEPooling3dLayer function;
  function.configure(&volume, &output, info);
  expect_result(function, output, {1U, 1U, 2U}, {2, 20});
  info.padding.bottom = 1;
  info.exclude_padding = true;
  function.configure(&volume, &padded, info);
  expect_result(function, padded, {1U, 1U, 3U}, {2, 20, 0});
}

}  // namespace
}  // namespace arm_compute::test
