#include <array>

#include "arm_compute/runtime/CPP/functions/CPPDetectionOutputLayer.h"
#include "compat/arm_compute/values.hpp"

namespace arm_compute::test {
namespace {

void expect_close(const Values& found, const Values& wanted) {
  ASSERT_EQ(found.size(), wanted.size());
  for (size_t i = 0; i < found.size(); ++i) EXPECT_NEAR(found[i], wanted[i], 1e-4) << "at " << i;
}

void allocate_all(std::initializer_list<Tensor*> tensors) {
  for (Tensor* tensor : tensors) tensor->allocator()->allocate();
}

TEST(Detection, PriorBoxes) {
  for_layouts([](DataLayout layout) {
    Tensor features = image({1, 3, 2, 3}, layout), whole = image({1, 1, 20, 60}, layout), output;
    NEPriorBoxLayer function;
    function.configure(&features, &whole, &output,
                       {{8}, {0.1F, 0.1F, 0.2F, 0.3F}, 0.5F, true, true, {18}, {4, 4, 1}});
    expect_formula(function, output, {96U, 2U}, [](const Coordinates& at) {
      const int side = at[0] % 4, prior = at[0] / 4 % 4, pixel = at[0] / 16;
      if (at[1] == 1) return Values{0.1, 0.1, 0.2, 0.3}[side];
      const double way = side < 2 ? -0.5 : 0.5;
      const int row = pixel / 3;
      const double x = ((pixel % 3 + 0.5) * 20 + way * Values{8, 12, 16, 4}[prior]) / 60;
      const double y = ((row + 0.5) * 10 + way * Values{8, 12, 4, 16}[prior]) / 20;
      return std::clamp(side % 2 == 0 ? x : y, 0.0, 1.0);
    });
  });

  Tensor features = described({1U}), output;
  NEPriorBoxLayer function;
  function.configure(&features, &features, &output,
                     {{4}, {0.25F}, 0, false, false, {}, {}, {8, 16}, {3, 3}});
  expect_result(function, output, {4U, 2U}, {-0.25, -0.125, 0.25, 0.125, 0.25, 0.25, 0.25, 0.25});
  expect_refusal(
      NEPriorBoxLayer::validate(features.info(), features.info(), output.info(), {{4}, {1, 1}, 0}),
      "1 or 4 variances");

  Tensor strips;  // a ratio of 0, and its inverse
  function.configure(&features, &features, &strips, {{0.5F}, {1}, 0.5F, true, true, {}, {0}});
  Values wanted = {0.25, 0.25, 0.75, 0.75, 0.5, 0, 0.5, 1, 0, 0.5, 1, 0.5};
  wanted.resize(24, 1);
  expect_result(function, strips, {12U, 2U}, wanted);
}

/// Three priors of side 10. The second overlaps the first by 2/3, and the third is apart.
struct CaffeDetector {
  Values run(const Tensor& codes, const Tensor& scores, const DetectionOutputLayerInfo& info) {
    Tensor output;
    CPPDetectionOutputLayer function;
    function.configure(&codes, &scores, &priors, &output, info);
    Values rows = test::run(function, output);
    const size_t taken = 7 * output.info()->valid_region().shape.y();
    EXPECT_EQ(Values(rows.begin() + taken, rows.end()), Values(rows.size() - taken));
    rows.resize(taken);
    return rows;
  }

  Tensor priors = filled({12U, 2U}, {0,   0,   10,  10,  2,   0,   12,  10,  20,  20,  30,  30,
                                     0.5, 0.5, 0.5, 0.5, 0.5, 0.5, 0.5, 0.5, 0.5, 0.5, 0.5, 0.5});
};

TEST(Detection, OutputListsTheBestByImageAndClass) {
  CaffeDetector detector;
  const Tensor codes = filled({12U, 2U}, Values(24));
  const Tensor scores = filled({9U, 2U}, {1, 0.5, 0.1, 1, 0.6, 0.1, 1, 0.3, 0.9,  //
                                          1, 0.1, 0.7, 1, 0.1, 0.1, 1, 0.1, 0.1});
  const auto code = DetectionOutputLayerCodeType::CORNER;
  expect_close(detector.run(codes, scores, {3, true, code, 2, 0.5F, -1, 0, 0.2F}),
               {0, 1, 0.6, 2, 0, 12, 10, 0, 2, 0.9, 20, 20, 30, 30, 1, 2, 0.7, 0, 0, 10, 10});
  EXPECT_EQ(detector.run(codes, scores, {3, true, code, 20, 0.5F, -1, 0, 0.2F}).size(), 4 * 7);
  EXPECT_EQ(detector.run(codes, scores, {3, true, code, 20, 0.5F, 2, 0, 0.2F}).size(), 3 * 7);
  EXPECT_EQ(detector.run(codes, scores, {3, true, code, 20, 0.7F, -1, 0, 0.2F}).size(), 5 * 7);
  // The bound falls to 0.63 after the first choice.
  EXPECT_EQ(detector.run(codes, scores, {3, true, code, 20, 0.7F, -1, 0, 0.2F, false, 0.9F}).size(),
            4 * 7);
  EXPECT_EQ(detector.run(codes, scores, {3, true, code, 20, 0.5F, -1, 0, 0.95F}), Values());
}

TEST(Detection, OutputDecodesEachKindOfCode) {
  CaffeDetector detector;
  Values moves(24);  // for each prior and class
  std::ranges::copy(Values{2, 4, 0, 2 * std::log(2)}, moves.begin() + 20);
  const Tensor codes = filled({24U}, moves), scores = filled({6U}, {0, 0, 0, 0, 0, 1});
  const auto box = [&](DetectionOutputLayerCodeType code, bool holds_variance) {
    return detector.run(codes, scores, {2, false, code, 1, 0.5F, -1, -1, 0, holds_variance});
  };
  using enum DetectionOutputLayerCodeType;
  expect_close(box(CORNER, false), {0, 1, 1, 21, 22, 30, 30 + std::log(2)});
  expect_close(box(CORNER, true), {0, 1, 1, 22, 24, 30, 30 + 2 * std::log(2)});
  expect_close(box(CORNER_SIZE, false), {0, 1, 1, 30, 40, 30, 30 + 10 * std::log(2)});
  expect_close(box(CENTER_SIZE, false), {0, 1, 1, 30, 35, 40, 55});
  const TensorInfo output;
  expect_refusal(
      CPPDetectionOutputLayer::validate(codes.info(), scores.info(), detector.priors.info(),
                                        &output, {2, true, CORNER, 1, 0.5F}),
      "CPPDetectionOutputLayer::validate: codes must be (12,images)");
}

template <class Function>
void expect_post_processing(const Type& type, double unit, bool is_by_class) {
  const auto tensor = [&](const TensorShape& shape, Values values) {
    for (double& value : values) value /= unit;
    return filled(shape, values, type);
  };
  const Tensor codes = tensor({4U, 3U}, {0, 0, 0, 0, 0, 0, 0, 0, 1, 0, 0, 0});
  const Tensor anchors = tensor({4U, 3U}, {2, 2, 4, 4, 2, 2.5, 4, 4, 10, 10, 2, 2});
  const Tensor scores = tensor({3U, 3U}, {1, 0.875, 0, 1, 0, 0.75, 1, 0.5, 0.125});
  Tensor boxes, classes, best, count;
  Function function;
  function.configure(&codes, &scores, &anchors, &boxes, &classes, &best, &count,
                     {3, 1, 0.5F, 0.5F, 2, {2, 2, 1, 1}, is_by_class});
  allocate_all({&boxes, &classes, &best});
  expect_result(function, count, {1U}, {is_by_class ? 3.0 : 2.0});
  EXPECT_EQ(stored_values(best), (is_by_class ? Values{0.875, 0.75, 0.5} : Values{0.875, 0.5, 0}));
  EXPECT_EQ(stored_values(classes), (Values{0, is_by_class ? 1.0 : 0.0, 0}));
  expect_close(stored_values(boxes), is_by_class ? Values{0, 0, 4, 4, 0, 0.5, 4, 4.5, 10, 9, 12, 11}
                                                 : Values{0, 0, 4, 4, 10, 9, 12, 11, 0, 0, 0, 0});
}

TEST(Detection, PostProcessing) {
  for (const bool is_by_class : {false, true}) {
    expect_post_processing<CPPDetectionPostProcessLayer>({}, 1, is_by_class);
    expect_post_processing<NEDetectionPostProcessLayer>({DataType::QASYMM8, {0.125F, 0}}, 0.125,
                                                        is_by_class);
  }
}

TEST(Detection, PlainSuppression) {
  // The second box overlaps the first, and the third does too, but runs backwards.
  const Tensor boxes = filled({4U, 4U}, {0, 0, 4, 4, 1, 0, 5, 4, 4, 4, 0, 0, 8, 8, 9, 9});
  const Tensor scores = filled({4U}, {0.75, 1, 0.5, 0.25});
  Tensor indices;
  CPPNonMaximumSuppression function;
  function.configure(&boxes, &scores, &indices, 3, 0.5F, 0.5F);
  expect_result(function, indices, {3U}, {1, 2, -1});
  expect_refusal(
      CPPNonMaximumSuppression::validate(boxes.info(), scores.info(), indices.info(), 4, 0, 0),
      "room for 4 boxes");
  Tensor all = described({4U}, DataType::S32);
  function.configure(&boxes, &scores, &all, 1000, 0, 0.5F);
  EXPECT_EQ(run(function, all), (Values{1, 2, 3, -1}));
}

/// Four boxes of side 10 for each class. The first two overlap by 2/3.
struct LimitedBoxes {
  LimitedBoxes(const BoxNMSLimitInfo& info, const Tensor* splits = nullptr) {
    function.configure(&scores, &boxes, splits, &kept_scores, &kept_boxes, &classes, &by_image,
                       &indices, &by_class, info);
    allocate_all({&kept_scores, &kept_boxes, &classes, &by_image, &indices, &by_class});
    function.run();
  }
  static Tensor for_each_class() {
    Values values;
    for (const double left : {0, 2, 8, 40}) {
      for (const double top : {0, 10, 20})
        values.insert(values.end(), {left, top, left + 9, top + 9});
    }
    return filled({12U, 4U}, values);
  }

  Tensor scores = filled({3U, 4U}, {1, 0.6, 0, 1, 0.9, 0, 1, 0, 0.3, 1, 0.4, 0.8});
  Tensor boxes = for_each_class();
  Tensor kept_scores, kept_boxes, classes, by_image, indices, by_class;
  CPPBoxWithNonMaximaSuppressionLimit function;
};

TEST(Detection, SuppressionWithALimit) {
  const LimitedBoxes hard({0.1F, 0.5F, 3});
  expect_close(stored_values(hard.kept_scores), {0.9, 0.4, 0.8});
  EXPECT_EQ(stored_values(hard.kept_boxes),
            (Values{2, 10, 11, 19, 40, 10, 49, 19, 40, 20, 49, 29}));
  EXPECT_EQ(stored_values(hard.classes), (Values{1, 1, 2}));
  EXPECT_EQ(stored_values(hard.indices), (Values{1, 3, 3}));
  EXPECT_EQ(stored_values(hard.by_class), (Values{0, 2, 1}));
  EXPECT_EQ(stored_values(hard.by_image), Values{3});

  const auto soft = [](NMSType type) {
    return stored_values(LimitedBoxes({0.1F, 0.5F, 5, true, type, 2}).kept_scores);
  };
  expect_close(soft(NMSType::LINEAR), {0.9, 0.4, 0.2, 0.8, 0.3});
  expect_close(soft(NMSType::GAUSSIAN), {0.9, 0.6 * std::exp(-2.0 / 9), 0.4, 0.8, 0.3});
  expect_close(soft(NMSType::ORIGINAL), {0.9, 0.4, 0.8, 0.3, 0});
}

TEST(Detection, SuppressionKeepsImagesApart) {
  const Tensor splits = filled({2U}, {1, 3});
  const LimitedBoxes both({0.1F, 0.5F, 2}, &splits);
  expect_close(stored_values(both.kept_scores), {0.6, 0.9, 0.8, 0});
  EXPECT_EQ(stored_values(both.by_image), (Values{1, 2}));
  EXPECT_EQ(stored_values(both.by_class), (Values{0, 1, 0, 0, 1, 1}));
  const Tensor too_many = filled({2U}, {2, 3});
  expect_error([&] { LimitedBoxes({}, &too_many); }, "nor exceed the boxes");
}

TEST(Detection, BoxesMoveAndStretch) {
  const Tensor boxes = filled({4U}, {20, 40, 38, 78});  // 10 by 20, at half the scale
  const Tensor deltas = filled({8U}, {1, -0.5, std::log(2), 0, 0, 0, 9, 9});
  Tensor output;
  NEBoundingBoxTransform function;
  function.configure(&boxes, &output, &deltas, {100, 120, 2, true, {2, 1, 1, 1}, true});
  expect_close(run(function, output), {20, 20, 58, 58, 0, 0, 98, 118});

  const Tensor eighths = filled({4U}, {80, 80, 152, 152}, {DataType::QASYMM16, {0.125F, 0}});
  const Tensor bytes = filled({4U}, {105, 100, 100, 100}, {DataType::QASYMM8, {0.05F, 100}});
  Tensor moved;
  function.configure(&eighths, &moved, &bytes, {100, 100, 1});
  expect_result(function, moved, {4U}, {100, 80, 180, 160});
}

TEST(Detection, ProposalsComeFromAnchorsAtEachPixel) {
  const Type bytes = {DataType::QASYMM8, {0.125F, 0}};
  for (const bool is_quantized : {false, true}) {
    for_layouts([&](DataLayout layout) {
      const Type type = is_quantized ? bytes : Type();
      const double unit = is_quantized ? 8 : 1;
      Tensor scores = image({1, 1, 1, 4}, layout, type), deltas = image({1, 4, 1, 4}, layout, type);
      fill(scores, {unit, 0.75 * unit, 0.5 * unit, 0});
      fill(deltas, Values(16));
      const Tensor anchors = filled({4U}, {0, 0, 19 * unit, 19 * unit},
                                    is_quantized ? Type(DataType::QSYMM16, 0.125F) : Type());
      Tensor proposals, best, count;
      NEGenerateProposalsLayer function;
      function.configure(&scores, &deltas, &anchors, &proposals, &best, &count,
                         {100, 100, 1, 0.25F, 10, 3, 0.5F, 2});
      EXPECT_EQ(proposals.info()->data_layout(), DataLayout::NCHW);
      allocate_all({&proposals, &best});
      expect_result(function, count, {1U}, {2});
      Values wanted = {0, 0, 0, 20, 20, 0, 8, 0, 28, 20, 0, 0, 0, 0, 0};
      for (double& value : wanted) value *= unit;
      EXPECT_EQ(stored_values(proposals), wanted);
      EXPECT_EQ(stored_values(best), (Values{unit, 0.5 * unit, 0}));

      // The least size holds for the intersections, and that of the two is 13 wide.
      function.configure(&scores, &deltas, &anchors, &proposals, &best, &count,
                         {100, 100, 1, 0.25F, 10, 3, 0.5F, 14});
      expect_result(function, count, {1U}, {1});
    });
  }
}

}  // namespace
}  // namespace arm_compute::test
