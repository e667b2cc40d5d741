
#include "compat/arm_compute/values.hpp"

namespace arm_compute::test {
namespace {

/// Expects what a function makes of a tensor that counts from 0, in several data types.
template <class Function, class... Settings>
void expect_moved(const TensorShape& from, const TensorShape& to, const Values& expected,
                  const Settings&... settings) {
  for (const DataType type : {DataType::F32, DataType::F16, DataType::S64, DataType::QSYMM8}) {
    Tensor input = counting(from, type), output;
    Function function;
    function.configure(&input, &output, settings...);
    EXPECT_EQ(output.info()->data_type(), type);
    expect_result(function, output, to, expected);
  }
}

TEST(Movement, ChangesShapes) {
  const Values same = {0, 1, 2, 3, 4, 5};
  expect_moved<NECopy>({3U, 2U}, {3U, 2U}, same);
  expect_moved<NEFlattenLayer>({1U, 3U, 1U, 2U}, {3U, 2U}, same);
  Tensor input = counting({3U, 2U}), output = described({2U, 1U, 3U});
  NEReshapeLayer reshape;
  reshape.configure(&input, &output);
  EXPECT_EQ(run(reshape, output), same);
  const TensorInfo smaller = info_of({5U});
  expect_refusal(NEReshapeLayer::validate(input.info(), &smaller), "reshape");
}

TEST(Movement, ATransposedColumnStaysAMatrix) {
  Tensor column = counting({1U, 3U}), empty, allocated = counting({3U});
  for (Tensor* row : {&empty, &allocated}) {
    NETranspose transpose;
    transpose.configure(&column, row);
    EXPECT_EQ(row->info()->num_dimensions(), 2);
    EXPECT_EQ(run(transpose, *row), (Values{0, 1, 2}));
  }
}

TEST(Movement, PermutesAndRepeats) {
  expect_moved<NETranspose>({3U, 2U}, {2U, 3U}, {0, 3, 1, 4, 2, 5});
  expect_moved<NETranspose>({2U}, {1U, 2U}, {0, 1});
  expect_moved<NEPermute>({3U, 1U, 2U}, {2U, 3U}, {0, 3, 1, 4, 2, 5},
                          PermutationVector(2U, 0U, 1U));
  expect_moved<NETile>({2U}, {4U, 2U}, {0, 1, 0, 1, 0, 1, 0, 1}, Multiples{2, 2});
  expect_moved<NETile>({1U, 2U}, {2U, 2U}, {0, 0, 1, 1}, Multiples{2});
  const TensorInfo input = info_of({3U, 2U}), output;
  expect_refusal(NEPermute::validate(&input, &output, {0U, 0U}), "transpose");
  expect_refusal(NETile::validate(&input, &output, {0}), "must be positive");
}

TEST(Movement, ReversesTheAxesThatEachRunFinds) {
  Tensor input = counting({3U, 2U}), axes = described({1U}, DataType::S32), output;
  NEReverse reverse;
  reverse.configure(&input, &output, &axes);
  reverse.prepare();
  axes.allocator()->allocate();
  EXPECT_EQ(run(reverse, output), (Values{2, 1, 0, 5, 4, 3}));
  fill(axes, {-1});
  EXPECT_EQ(run(reverse, output), (Values{3, 4, 5, 0, 1, 2}));
  reverse.configure(&input, &output, &axes, true);
  EXPECT_EQ(run(reverse, output), (Values{2, 1, 0, 5, 4, 3}));
  fill(axes, {9});
  expect_error([&] { reverse.run(); }, "no dimension 9");
}

TEST(Movement, Pads) {
  const PaddingList pads = {{2, 1}};
  expect_moved<NEPadLayer>({3U}, {6U}, {2, 1, 0, 1, 2, 1}, pads, PixelValue(),
                           PaddingMode::REFLECT);
  expect_moved<NEPadLayer>({3U}, {6U}, {1, 0, 0, 1, 2, 2}, pads, PixelValue(),
                           PaddingMode::SYMMETRIC);
  Tensor input = counting({2U}), output;
  NEPadLayer pad;
  pad.configure(&input, &output, {{0, 1}, {1, 0}}, PixelValue(7.0F));
  expect_result(pad, output, {3U, 2U}, {7, 7, 7, 0, 1, 7});
}

TEST(Movement, FillsTensorsAndBorders) {
  Tensor tensor = described({2U, 2U}, DataType::U8);
  tensor.info()->extend_padding(PaddingSize(1, 2, 0, 1));
  NEFill function;
  function.configure(&tensor, PixelValue(uint8_t{9}));
  EXPECT_EQ(run(function, tensor), Values(4, 9));

  const auto with_border = [&](BorderMode mode) {
    fill(tensor, {1, 2, 3, 4});
    NEFillBorder border;
    border.configure(&tensor, 1, mode, PixelValue(uint8_t{7}));
    border.run();
    return Values(tensor.buffer(), tensor.buffer() + tensor.info()->total_size());
  };
  EXPECT_EQ(with_border(BorderMode::UNDEFINED),
            (Values{0, 0, 0, 0, 0, 0, 1, 2, 0, 0, 0, 3, 4, 0, 0}));
  EXPECT_EQ(with_border(BorderMode::CONSTANT),
            (Values{7, 7, 7, 7, 0, 7, 1, 2, 7, 0, 7, 3, 4, 7, 0}));
  EXPECT_EQ(with_border(BorderMode::REPLICATE),
            (Values{1, 1, 2, 2, 0, 1, 1, 2, 2, 0, 3, 3, 4, 4, 0}));
}

TEST(Movement, MakesRanges) {
  Tensor reals, quantized = described({3U}, {DataType::QASYMM8, {0.5F, 10}});
  NERange range;
  range.configure(&reals, 1, -1, -0.75F);
  expect_result(range, reals, {3U}, {1, 0.25, -0.5});
  range.configure(&quantized, 0, 3);
  EXPECT_EQ(run(range, quantized), (Values{10, 12, 14}));
  range.configure(&quantized, 2, 3);
  EXPECT_EQ(run(range, quantized), (Values{14, 16, 18}));
  expect_refusal(NERange::validate(reals.info(), 0, 4, 1), "must have the shape");
  expect_refusal(NERange::validate(reals.info(), 0, 3, -1), "no elements");
}

TEST(Movement, JoinsTensors) {
  Tensor a = counting({2U}), b = filled({2U}, {7, 8}), rows = counting({2U, 2U}), joined, stacked;
  NEConcatenateLayer concatenate;
  concatenate.configure({&b, &rows}, &joined, 1);
  expect_result(concatenate, joined, {2U, 3U}, {7, 8, 0, 1, 2, 3});
  NEStackLayer stack;
  stack.configure({&a, &b}, -2, &stacked);
  expect_result(stack, stacked, {2U, 2U}, {0, 7, 1, 8});

  Tensor fine = filled({1U}, {4}, {DataType::QASYMM8, {1, 0}}),
         coarse = filled({1U}, {4}, {DataType::QASYMM8, {2, 1}});
  Tensor requantized;
  concatenate.configure({&fine, &coarse}, &requantized, 0);
  expect_result(concatenate, requantized, {2U}, {4, 6});

  const TensorInfo output;
  expect_refusal(NEConcatenateLayer::validate({}, &output, 0), "at least one input");
  expect_refusal(NEConcatenateLayer::validate({a.info(), fine.info()}, &output, 0),
                 "one data type");
  expect_refusal(NEStackLayer::validate({a.info(), rows.info()}, 0, &output),
                 "input 1 is F32 (2,2)");
}

TEST(Movement, SplitsTensors) {
  Tensor input = counting({4U, 2U}), first, second;
  const auto expect_parts = [&](IFunction& function, const Values& of_first,
                                const Values& of_second) {
    second.allocator()->allocate();
    EXPECT_EQ(run(function, first), of_first);
    EXPECT_EQ(stored_values(second), of_second);
    first = {};
    second = {};
  };
  NESplit split;
  split.configure(&input, {&first, &second}, 0);
  expect_parts(split, {0, 1, 4, 5}, {2, 3, 6, 7});
  NEUnstack unstack;
  unstack.configure(&input, {&first, &second}, 0);
  expect_parts(unstack, {0, 4}, {1, 5});
  Tensor top, bottom, spare;
  unstack.configure(&input, {&top, &bottom, &spare}, -1);
  EXPECT_EQ(bottom.info()->tensor_shape(), TensorShape(4U));
  EXPECT_EQ(spare.info()->total_size(), 0U);

  first = described({1U, 2U});
  expect_refusal(NESplit::validate(input.info(), {first.info(), first.info()}, 0),
                 "take 2 of the 4");
  second = described({3U, 2U});
  split.configure(&input, {&first, &second}, 0);
  expect_parts(split, {0, 4}, {1, 2, 3, 5, 6, 7});
}

TEST(Movement, Slices) {
  using At = Coordinates;
  expect_moved<NESlice>({4U, 2U}, {3U}, {5, 6, 7}, At(1, 1), At(-100, 2));
  expect_moved<NEStridedSlice>({4U}, {2U}, {1, 2}, At(1), At(-1), At(1));
  expect_moved<NEStridedSlice>({4U}, {1U}, {3}, At(9), At(12), At(1));
  expect_moved<NEStridedSlice>({4U}, {2U}, {3, 1}, At(0), At(0), At(-2), 1, 1);
  expect_moved<NEStridedSlice>({4U, 8U}, {4U}, {0, 8, 16, 24}, At(0, 0), At(1, 8), At(1, 2), 0, 0,
                               1);
  expect_moved<NEStridedSlice>({4U, 2U}, {1U}, {6}, At(2, -1), At(0, 0), At(1, 1), 0, 0, 3);
  const TensorInfo input = info_of({4U}), output;
  expect_refusal(NEStridedSlice::validate(&input, &output, {0}, {4}, {0}),
                 "stride of dimension 0 is 0");
  expect_refusal(NESlice::validate(&input, &output, {2}, {2}), "nothing from 2 to 2");
}

TEST(Movement, Gathers) {
  Tensor input = counting({3U, 2U}), indices = filled({2U, 2U}, {2, 0, 1, 1}, DataType::U32),
         output;
  NEGather gather;
  gather.configure(&input, &indices, &output);
  expect_result(gather, output, {2U, 2U, 2U}, {2, 0, 1, 1, 5, 3, 4, 4});
}

TEST(Movement, GathersZerosForAStrayIndex) {
  Tensor input = filled({2U, 2U}, {1, 2, 3, 4}, {DataType::QASYMM8, {1, 9}});
  Tensor indices = filled({3U}, {-1, 1, 2}, DataType::S32), columns, rows;
  NEGather gather;
  gather.configure(&input, &indices, &columns, 0);
  expect_result(gather, columns, {3U, 2U}, {0, 2, 0, 0, 4, 0});
  gather.configure(&input, &indices, &rows, 1);
  expect_result(gather, rows, {2U, 3U}, {0, 0, 3, 4, 0, 0});
}

TEST(Movement, Scatters) {
  Tensor base = counting({2U, 3U}, DataType::S16),
         updates = filled({2U, 3U}, {1, 9, 7, 7, 3, 2}, DataType::S16);
  Tensor indices = filled({1U, 3U}, {2, -1, 2}, DataType::S32), output;
  NEScatter scatter;
  const std::vector<Values> last_rows = {{3, 2}, {8, 16}, {0, -6}, {4, 9}, {1, 2}};
  for (size_t i = 0; i < last_rows.size(); ++i) {
    scatter.configure(&base, &updates, &indices, &output, {static_cast<ScatterFunction>(i), false});
    expect_result(scatter, output, {2U, 3U}, {0, 1, 2, 3, last_rows[i][0], last_rows[i][1]});
  }
  scatter.configure(nullptr, &updates, &indices, &output, {ScatterFunction::Add, true});
  EXPECT_EQ(run(scatter, output), (Values{0, 0, 0, 0, 4, 11}));

  Tensor one_row = filled({2U}, {2, 0}, DataType::S32),
         one_update = filled({1U}, {-1}, DataType::S16);
  scatter.configure(&base, &one_update, &one_row, &base, {ScatterFunction::Update, false});
  EXPECT_EQ(run(scatter, base), (Values{0, 1, 2, 3, -1, 5}));
  expect_refusal(NEScatter::validate(base.info(), one_update.info(), indices.info(), base.info(),
                                     {ScatterFunction::Add, false}),
                 "updates must hold a slice");
}

template <class Function>
void expect_blocks_to_become_channels() {
  for_layouts_and_types([](DataLayout layout, const Type& type) {
    Tensor input = image({2, 3, 4, 6}, layout, type), deep, restored;
    Function function;
    function.configure(&input, &deep, 2);
    expect_image(function, deep, {2, 12, 2, 3}, [&](const Place& at) {
      return pixel(input, {at.n, at.c % 3, 2 * at.y + at.c / 6, 2 * at.x + at.c / 3 % 2});
    });
    NEDepthToSpaceLayer inverse;
    inverse.configure(&deep, &restored, 2);
    expect_result(inverse, restored, input.info()->tensor_shape(), stored_values(input));
    expect_refusal(Function::validate(input.info(), deep.info(), 4), "cannot be divided by 4");
  });
}

TEST(Movement, BetweenSpaceAndDepth) {
  expect_blocks_to_become_channels<NESpaceToDepthLayer>();
  expect_blocks_to_become_channels<NEReorgLayer>();
}

TEST(Movement, BetweenSpaceAndBatches) {
  for_layouts_and_types([](DataLayout layout, const Type& type) {
    Tensor input = image({2, 3, 4, 3}, layout, type), batches, cropped;
    const auto of_batches = [&](const Place& at) {
      return pixel(input, {at.n % 2, at.c, 3 * at.y + at.n / 4, 2 * at.x + at.n / 2 % 2 - 1});
    };
    NESpaceToBatchLayer split;
    split.configure(&input, 2, 3, {1, 0}, {0, 2}, &batches);
    expect_image(split, batches, {12, 3, 2, 2}, of_batches);
    NEBatchToSpaceLayer join;
    join.configure(&batches, 2, 3, &cropped, CropInfo(1, 0, 0, 2));
    expect_result(join, cropped, input.info()->tensor_shape(), stored_values(input));

    Tensor block = filled({2U}, {2, 3}, DataType::S32),
           pads = filled({2U, 2U}, {1, 0, 0, 2}, DataType::S32);
    batches.allocator()->free();
    split.configure(&input, &block, &pads, &batches);
    expect_image(split, batches, {12, 3, 2, 2}, of_batches);
    Tensor whole = image({2, 3, 6, 4}, layout, type);
    join.configure(&batches, &block, &whole);
    expect_image(join, whole, {2, 3, 6, 4}, [&](const Place& at) {
      return pixel(input, {at.n, at.c, at.y, at.x - 1});
    });
    fill(block, {0, 3});
    expect_error([&] { join.run(); }, "cannot be 0");
    expect_error([&] { split.run(); }, "cannot be 0");
  });
}

TEST(Movement, ShufflesChannels) {
  for_layouts_and_types([](DataLayout layout, const Type& type) {
    Tensor input = image({2, 6, 2, 3}, layout, type), output;
    NEChannelShuffleLayer shuffle;
    shuffle.configure(&input, &output, 2);
    expect_image(shuffle, output, {2, 6, 2, 3}, [&](const Place& at) {
      return pixel(input, {at.n, at.c % 2 * 3 + at.c / 2, at.y, at.x});
    });
  });
}

TEST(Movement, TakesElementsOfTwoChannels) {
  Tensor input, transposed, sums;
  input.allocator()->init(TensorInfo({2U, 2U}, 2, DataType::F32));
  NETranspose transpose;
  transpose.configure(&input, &transposed);
  NEReductionOperation sum;
  sum.configure(&transposed, &sums, 1, ReductionOperation::SUM);
  for (Tensor* tensor : {&input, &transposed, &sums}) tensor->allocator()->allocate();
  const std::vector<float> numbers = {1, 2, 3, 4, 10, 20, 30, 40};
  std::ranges::copy(numbers, reinterpret_cast<float*>(input.buffer()));
  transpose.run();
  sum.run();
  const auto* first = reinterpret_cast<const float*>(sums.buffer());
  EXPECT_EQ(Values(first, first + 4), (Values{4, 6, 40, 60}));
  const TensorInfo integers = info_of({2U, 2U}, DataType::S32);
  expect_refusal(NECast::validate(input.info(), &integers, ConvertPolicy::WRAP), "1 channel");
}

}  // namespace
}  // namespace arm_compute::test
