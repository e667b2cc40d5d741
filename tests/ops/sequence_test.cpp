#include "support/expect.hpp"

namespace junco::test {
namespace {

TEST(Dft, CutsOrPadsToItsLength) {
  const Tensor x = floats({3, 1}, {1, 2, 3});
  expect_result(Dft{}, {x, ints({2})}, floats({2, 2}, {3, 0, -1, 0}), 1e-6);
  expect_result(Dft{.one_sided = true}, {x, ints({4})}, floats({3, 2}, {6, 0, -2, -2, 2, 0}), 1e-6);
}

TEST(Dft, InvertsAOneSidedSpectrumToReals) {
  expect_result(Dft{.inverse = true, .one_sided = true}, {floats({3, 2}, {6, 0, -2, -2, 2, 0})},
                floats({4, 1}, {1, 2, 3, 0}), 1e-6);
}

}  // namespace
}  // namespace junco::test
