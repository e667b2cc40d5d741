#include "support/expect.hpp"

namespace junco::test {
namespace {

TEST(Pool, RoundsUpOnlyToWindowsThatStartInside) {
  Pool pool{.kind = PoolKind::average, .window = {3}, .strides = {2}, .pads_before = {1}};
  pool.count_padding = pool.round_up = true;
  // The first window counts its padding. The last counts nothing beyond the input.
  expect_result(pool, {floats({1, 5, 1}, {3, 6, 9, 3, 5})}, floats({1, 3, 1}, {3, 6, 4}));
  const Pool sparse{.window = {1}, .strides = {2}, .round_up = true};
  expect_result(sparse, {floats({1, 4, 1}, {1, 2, 3, 4})}, floats({1, 2, 1}, {1, 3}));
}

TEST(ConvTranspose, SpreadsEachInputAndCrops) {
  const Tensor x = floats({1, 2, 1}, {1, 10});
  const Tensor weights = floats({1, 3, 1}, {1, 2, 3});
  expect_result(ConvTranspose{.strides = {2}, .pads_before = {1}, .extra = {1}},
                {x, weights, floats({1}, {100})}, floats({1, 5, 1}, {102, 113, 120, 130, 100}));
  expect_result(ConvTranspose{.strides = {2}, .padding = Padding::same}, {x, weights},
                floats({1, 4, 1}, {1, 2, 13, 20}));
  expect_result(ConvTranspose{.strides = {2}, .padding = Padding::same_lower},
                {x, weights, Tensor(), ints({2})}, floats({1, 2, 1}, {13, 20}));
}

TEST(ConvTranspose, TakesZeroPointsOffAndRequantizes) {
  expect_result(ConvTranspose{.strides = {2}, .output = int8(2, -1)},
                {tensor(int8(1, 5), {1, 2, 1}, {6, 8}), tensor(uint8(1, 9), {1, 1, 1}, {10})},
                tensor(int8(2, -1), {1, 3, 1}, {-1, -1, 1}));
}

TEST(Resize, LeavesAnAxisThatDoesNotChange) {
  expect_result(Resize{{0, 1}, {2, 3}, Interpolation::linear, Coordinates::align_corners},
                {floats({2, 2}, {0, 2, not_a_number, not_a_number})},
                floats({2, 3}, {0, 1, 2, not_a_number, not_a_number, not_a_number}));
}

TEST(Resize, FillsWhatLiesOutsideTheRegion) {
  const Resize crop{.axes = {0}, .sizes = {4}, .coordinates = Coordinates::crop, .fill = 5};
  expect_result(
      crop, {tensor(int8(0.5F, 1), {3}, {0, 2, 8}), Tensor(), Tensor(), floats({2}, {0.5, 1.25})},
      tensor(int8(0.5F, 1), {4}, {2, 5, 8, 11}));
}

TEST(GridSample, MirrorsWhereTheCoordinateIsOne) {
  const Tensor x = floats({1, 3, 1}, {1, 2, 4});
  const Tensor grid = floats({1, 2, 1}, {-2, 1});
  expect_result(GridSample{}, {x, grid}, floats({1, 2, 1}, {0, 2}));
  expect_result(GridSample{.border = Border::reflect}, {x, grid}, floats({1, 2, 1}, {2, 4}));
  expect_result(GridSample{.border = Border::edge, .align_corners = true}, {x, grid},
                floats({1, 2, 1}, {1, 4}));
}

TEST(RoiAlign, AveragesSamplesOfTheNamedImage) {
  expect_result(
      RoiAlign{.sizes = {1, 2}},
      {floats({2, 2, 2, 1}, {0, 0, 0, 0, 1, 2, 3, 4}), floats({1, 4}, {0, 0, 2, 2}), ints({1})},
      floats({1, 1, 2, 1}, {2, 3}));
}

}  // namespace
}  // namespace junco::test
