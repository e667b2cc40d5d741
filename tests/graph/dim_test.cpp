#include "graph/symbolic/symbols.hpp"
#include "graph/view.hpp"
#include "support/tensors.hpp"

namespace junco::test {
namespace {

using ir::Dim;

Dim random_dim(Random& random) {
  Dim sum = pick(random, -3, 3);
  for (std::int64_t terms = pick(random, 0, 3); terms > 0; --terms) {
    Dim term = pick(random, -4, 4);
    for (std::int64_t factors = pick(random, 1, 2); factors > 0; --factors) {
      term = term * Dim::symbol(static_cast<int>(pick(random, 0, 2)));
    }
    sum = sum + term;
  }
  return sum;
}

TEST(Dim, FollowsTheArithmeticOfItsNumbers) {
  Random random(1);
  for (int round = 0; round < 2000; ++round) {
    const Dim a = random_dim(random);
    const Dim b = random_dim(random);
    const Ints at = {pick(random, -9, 9), pick(random, -9, 9), pick(random, -9, 9)};
    ASSERT_EQ((a + b).at(at), a.at(at) + b.at(at));
    ASSERT_EQ((a * b).at(at), a.at(at) * b.at(at));
    ASSERT_TRUE((a + b) * (a - b) == a * a - b * b);
    ASSERT_EQ(a.with_symbol_as(2, b).at(at), a.at(Ints{at[0], at[1], b.at(at)}));
    ASSERT_TRUE(b == 0 || divide_exactly(a * b, b) == a);
    const std::optional<Dim> quotient = divide_exactly(a, b);
    ASSERT_TRUE(!quotient || *quotient * b == a);
  }
}

TEST(Dim, SaysWhenANumberOverflows) {
  const Dim square = Dim::symbol(0) * Dim::symbol(0);
  EXPECT_EQ(square.try_at(Ints{1LL << 31}), 1LL << 62);
  EXPECT_EQ(square.try_at(Ints{1LL << 32}), std::nullopt);
  EXPECT_THROW(square * INT64_MAX * 2, ir::TooComplex);
}

/// Symbols for the dimensions of one input.
struct Asking {
  explicit Asking(const Shape& shape) : example({Tensor({DType::u8, shape})}) {
    for (int axis = 0; axis < shape.rank(); ++axis) {
      dims.push_back(symbols.as_extent(symbols.add(ir::ShapeProgram::ReadDim{0, axis})[0]));
    }
  }

  bool accepts(const Shape& shape) const {
    Ints numbers;
    return ir::Symbols(symbols).finish().run(std::vector{Tensor({DType::u8, shape})}, numbers);
  }

  std::vector<Tensor> example;
  ir::Symbols symbols{example};
  ir::Dims dims;
};

TEST(Symbols, KeepZeroAndOneApartFromLongerDimensions) {
  const Asking asking({1, 5, 0});
  EXPECT_TRUE(asking.dims[0] == 1 && !asking.dims[1].is_constant() && asking.dims[2] == 0);
  EXPECT_TRUE(asking.accepts({1, 2, 0}));
  EXPECT_FALSE(asking.accepts({1, 1, 0}));
  EXPECT_FALSE(asking.accepts({2, 5, 0}));
  EXPECT_FALSE(asking.accepts({1, 5, 1}));
}

TEST(Symbols, GuardEachAnswerThatRestsOnTheExample) {
  Asking asking({3, 4, 7});
  const ir::Dims& d = asking.dims;
  EXPECT_TRUE(asking.symbols.equal(d[0] + d[1], d[2]));
  EXPECT_TRUE(asking.symbols.simplified(d[2] - d[1]) == d[0]);
  EXPECT_TRUE(asking.symbols.less(d[0], 10));
  EXPECT_TRUE(asking.accepts({9, 100, 109}));
  EXPECT_FALSE(asking.accepts({10, 100, 110}));
  EXPECT_FALSE(asking.accepts({9, 100, 108}));
}

TEST(Walk, IsCutIntoAxesWhateverTheSymbolsStandFor) {
  const Dim length = Dim::symbol(0);
  // The transpose of [length, 12], as [3, 4, length].
  const ir::Walk transposed = {{12, 1}, {length, 12}};
  const auto axes = ir::cut(transposed, {3, 4, length});
  EXPECT_TRUE(axes == (std::vector<ir::Walk>{{{3, 4}}, {{4, 1}}, {{length, 12}}}));
  EXPECT_FALSE(ir::cut(transposed, {length, 12}));
  EXPECT_TRUE(ir::inverse(transposed) == (ir::Walk{{length, 1}, {12, length}}));
}

}  // namespace
}  // namespace junco::test
