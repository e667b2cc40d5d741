#include "support/expect.hpp"

namespace junco::test {
namespace {

using enum DType;

Tensor packed_bytes(const Shape& shape, List<double> values) { return tensor({u8}, shape, values); }

TEST(BlockMatMul, ReadsNumbersFromTheLowBitsUp) {
  const Tensor x = floats({3}, {1, 10, 100});
  const Tensor scales = floats({1, 1}, {0.5});
  expect_result(BlockMatMul{3, 4}, {x, packed_bytes({1, 2}, {0xa9, 0xf5}), scales},
                floats({1}, {0.5 * (1 + 20 - 300)}));
  expect_result(BlockMatMul{3, 2}, {x, packed_bytes({1, 1}, {0b11'00'01'11}), scales},
                floats({1}, {0.5 * (1 - 10 - 200)}));
  expect_result(BlockMatMul{3, 4}, {x, tensor({i8}, {1, 2}, {0x7f, -8}), scales},
                floats({1}, {0.5 * (-1 + 70 - 800)}));
}

TEST(BlockMatMul, GivesEachBlockItsOwnParameters) {
  expect_result(BlockMatMul{17, 8, 16},
                {floats({1, 17}, std::vector<double>(17, 1)),
                 packed_bytes({1, 17}, std::vector<double>(17, 5)), floats({1, 2}, {2, 3}),
                 floats({1}, {1000}), packed_bytes({1, 2}, {4, 7}), floats({1, 2}, {0.25, 0.5})},
                floats({1, 1}, {16 * 2.25 - 5.5 + 1000}));
}

TEST(BlockMatMul, LooksUpLevelsAndExperts) {
  expect_result(BlockMatMul{2, 2},
                {floats({2, 2}, {1, 10, 2, 20}),
                 packed_bytes({2, 1, 1}, {0b01'00, 0b11'10}),
                 floats({2, 1, 1}, {1, 2}),
                 {},
                 {},
                 {},
                 floats({4}, {3, 5, 7, 9}),
                 ints({1, 0})},
                floats({2, 1}, {2 * 97, 106}));
}

TEST(BlockMatMul, RefusesOperandsThatDoNotFit) {
  const Tensor x = ramp({2, 32});
  const Tensor weights({u8, {3, 16}});
  const Tensor scales = ramp({3, 2});
  const auto with = [](const BlockMatMul& op, const std::vector<Tensor>& operands) {
    return [=] { junco::apply(op, operands); };
  };
  const BlockMatMul op{32, 4, 16};
  EXPECT_THAT(with({32, 3, 16}, {x, weights, scales}), throws<BadInput>("bits must be 2, 4 or 8"));
  EXPECT_THAT(with({32, 4, 8}, {x, weights, scales}), throws<BadInput>("multiple of 16"));
  EXPECT_THAT(with({32, 8, 16}, {x, weights, scales}), throws<BadInput>("needs 32 bytes"));
  EXPECT_THAT(with(op, {ramp({2, 31}), weights, scales}), throws<BadInput>("depth of 32"));
  EXPECT_THAT(with(op, {x, weights, ramp({3, 1})}), throws<BadInput>("scales must have shape"));
  EXPECT_THAT(with(op, {x, weights, scales, {}, Tensor({i8, {3, 2}})}),
              throws<BadInput>("zero points must be uint8"));
  EXPECT_THAT(
      with(op, {x, Tensor({u8, {4, 3, 16}}), ramp({4, 3, 2}), {}, {}, {}, {}, ints({0, 4})}),
      throws<BadInput>("no expert 4 among 4"));
}

}  // namespace
}  // namespace junco::test
