#include <limits>

#include "cases/choices.hpp"
#include "inspect/inspect.hpp"
#include "opencl/on_device.hpp"

namespace junco::test {
namespace {

constexpr float infinite_score = std::numeric_limits<float>::infinity();

class Heads : public testing::Test {
 protected:
  Tensor floats(const Shape& shape) { return pick_tensor(random_, {}, shape); }
  ir::ValueId add(const Op& op, List<ir::ValueId> operands) { return test_.add(op, operands); }

  /// Of `[length, heads, size]`, as is its result.
  ir::ValueId attend_to_itself(ir::ValueId x) {
    const ir::ValueId heads = add(Transpose{{1, 0, 2}}, {x});
    const ir::ValueId scores = add(MatMul{}, {heads, add(Transpose{{1, 2, 0}}, {x})});
    return add(Transpose{{1, 0, 2}}, {add(MatMul{}, {add(Softmax{}, {scores}), heads})});
  }

  /// With a row of queries for each of the mask's.
  void attend_with(const Tensor& mask, const Tensor& values, std::int64_t depth, bool zeroes_nan) {
    test_ = {.tolerance = 1e-4};
    const ir::ValueId query = test_.input(floats({mask.shape()[0], depth}));
    const ir::ValueId scores =
        add(MatMul{}, {query, test_.input(floats({depth, mask.shape()[1]}))});
    ir::ValueId weights = add(Softmax{}, {add(Binary{}, {scores, test_.input(mask)})});
    if (zeroes_nan) {
      weights = add(Select{}, {add(Compare{Comparison::not_equal}, {weights, weights}),
                               test_.constant(Tensor::of<float>({}, {0.F})), weights});
    }
    test_.output(add(MatMul{}, {weights, test_.input(values)}));
  }

  static std::ptrdiff_t attentions(const Case& test, const Options& options = on_device()) {
    return std::ranges::count(device_kernels(test, options), "attend");
  }

  Case test_{.tolerance = 1e-5};

 private:
  Random random_{1};
};

TEST_F(Heads, AreOneLaunchInEverySpelling) {
  for (unsigned seed = 0; seed < 30; ++seed) {
    Random random(seed);
    const Case test = attention_case(random, Size::small);
    ASSERT_EQ(attentions(test), 1) << describe(test);
    ASSERT_TRUE(matches_on_device(test));
  }
}

TEST_F(Heads, AreAddressedByStrideInFloatsOrHalves) {
  test_.output(attend_to_itself(attend_to_itself(test_.input(floats({9, 2, 5})))));
  EXPECT_THAT(device_kernels(test_, on_device()),
              testing::ElementsAre("upload", "attend", "attend", "download"));
  EXPECT_TRUE(matches_on_device(test_));
  Options halves = on_device();
  halves.precision = "f16";
  EXPECT_FALSE(matches_on_device(test_, halves));
  test_.tolerance = 3e-3;
  EXPECT_TRUE(matches_on_device(test_, halves));
}

TEST_F(Heads, PassBetweenTheHostAndTheDevice) {
  const ir::ValueId x = add(Accumulate{}, {test_.input(floats({9, 2, 5}))});
  test_.output(add(Accumulate{}, {attend_to_itself(x)}));
  const Options both{.backends = {"opencl", "cpu"}};
  EXPECT_THAT(device_kernels(test_, both),
              testing::ElementsAre("host", "upload", "attend", "download", "host"));
  EXPECT_TRUE(matches_on_device(test_, both));
}

TEST_F(Heads, AreVerified) {
  test_.output(attend_to_itself(attend_to_itself(test_.input(floats({9, 2, 5})))));
  Graph graph;
  ir::Access::graph_of(graph) = test_.graph;
  EXPECT_FALSE(inspect::verify(graph, on_device(), test_.inputs, 1e-4).difference);
  const auto spoil = [](std::string_view, const Tensor& result) {
    result.mutable_values<float>()[7] += 1;
  };
  const inspect::Difference found = inspect::verify(graph, on_device(), test_.inputs, 1e-4, spoil)
                                        .difference.value_or(inspect::Difference{});
  EXPECT_EQ(found.kernel, "attend");
}

TEST_F(Heads, KeepTheMeaningOfScoresThatAreNotFinite) {
  constexpr std::int64_t keys = 140;  // three tiles
  const Tensor mask = floats({7, keys});
  const auto row = [&](int i) { return mask.mutable_values<float>().subspan(i * keys, keys); };
  std::ranges::fill(row(0), -infinite_score);
  std::ranges::fill(row(1).first(130), -infinite_score);
  std::ranges::fill(row(2).last(130), -infinite_score);
  row(3)[70] = infinite_score;
  row(4)[70] = std::numeric_limits<float>::quiet_NaN();
  row(5)[135] = 200;
  const Tensor values = floats({keys, 3});
  values.mutable_values<float>()[20 * 3] = std::numeric_limits<float>::quiet_NaN();
  for (const bool zeroes_nan : {false, true}) {
    attend_with(mask, values, 4, zeroes_nan);
    EXPECT_EQ(attentions(test_), 1);
    EXPECT_TRUE(matches_on_device(test_));
  }
}

TEST_F(Heads, AreLeftToTwoProductsIfWide) {
  for (const auto& [depth, width] : {std::pair{128, 128}, {129, 4}, {4, 129}}) {
    attend_with(floats({3, 5}), floats({5, width}), depth, false);
    EXPECT_EQ(attentions(test_), depth == width ? 1 : 0);
    EXPECT_TRUE(matches_on_device(test_));
  }
}

}  // namespace
}  // namespace junco::test
