#include "cases/choices.hpp"
#include "graph/composites.hpp"
#include "opencl/on_device.hpp"

namespace junco::test {
namespace {

class Groups : public testing::Test {
 protected:
  ir::ValueId input(const Shape& shape, const Encoding& encoding = {}) {
    return test_.input(pick_tensor(random_, encoding, shape));
  }
  ir::ValueId add(const Op& op, List<ir::ValueId> operands) { return test_.add(op, operands); }

  /// The kernels, without the transfers.
  std::vector<std::string> launches(const Options& options = on_device()) const {
    std::vector<std::string> names = device_kernels(test_, options);
    std::erase(names, "upload");
    std::erase(names, "download");
    return names;
  }

  void expect_one_launch_for(ir::ValueId result) {
    test_.output(result);
    EXPECT_THAT(launches(), testing::ElementsAre("evaluate")) << describe(test_);
    EXPECT_TRUE(matches_on_device(test_));
  }

  Random random_{1};
  Case test_{.tolerance = 1e-5};
};

TEST_F(Groups, BroadcastOperandsAndReuseResults) {
  const ir::ValueId sum = add(Binary{}, {input({2, 1, 5, 7}), input({3, 1, 1})});
  const ir::ValueId gate = add(Unary{UnaryKind::tanh}, {add(Multiply{}, {sum, input({5, 1})})});
  const ir::ValueId gated = add(Multiply{.scale = 0.5F}, {sum, gate});
  const ir::ValueId row = test_.constant(pick_tensor(random_, {}, {7}));
  const ir::ValueId half = test_.constant(Tensor::of<float>({}, {0.5F}));
  const ir::ValueId rest = add(Binary{BinaryKind::subtract}, {half, add(Binary{}, {row, gated})});
  const Binary last{.kind = BinaryKind::maximum, .activation = {UnaryKind::clamp, -0.25F, 1}};
  expect_one_launch_for(add(last, {add(Unsqueeze{{2}}, {rest}), input({3, 1, 5, 1})}));
}

TEST_F(Groups, CompareSelectAndCast) {
  const ir::ValueId x = add(Cast{DType::f32}, {input({3, 9}, {DType::f16})});
  const ir::ValueId is_low = add(Compare{Comparison::less}, {x, input({9})});
  const ir::ValueId chosen = add(Select{}, {is_low, x, input({3, 1})});
  const ir::ValueId flags = add(Cast{DType::f32}, {input({3, 9}, {DType::boolean})});
  expect_one_launch_for(add(Compare{Comparison::greater_equal}, {chosen, flags}));
}

TEST_F(Groups, HaveRoomForTheMostOperands) {
  ir::ValueId x = input({2, 6});
  for (int i = 0; i < ir::Elementwise::most_nodes; ++i) {
    x = add(Select{}, {input({2, 6}, {DType::boolean}), x, input({6})});
  }
  expect_one_launch_for(x);
}

TEST_F(Groups, TakeAnActivationThatTheLoneKernelLacks) {
  expect_one_launch_for(add(Binary{.activation = {UnaryKind::gelu}}, {input({37}), input({37})}));
}

TEST_F(Groups, LeaveOutIntegersAndRareFunctions) {
  const ir::ValueId whole = add(Binary{}, {input({9}, {DType::i8}), input({9}, {DType::i8})});
  const ir::ValueId wave = add(Unary{UnaryKind::sin}, {add(Cast{DType::f32}, {whole})});
  test_.output(add(Multiply{}, {add(Binary{}, {wave, input({9})}), input({9})}));
  EXPECT_THAT(launches(),
              testing::ElementsAre("combine_integers", "cast", "map_floats", "evaluate"));
  EXPECT_TRUE(matches_on_device(test_));
}

TEST_F(Groups, ReadAndWriteHalves) {
  const ir::ValueId x = add(Softmax{}, {input({5, 7})});
  test_.output(add(Softmax{}, {add(Multiply{}, {add(Binary{}, {x, input({7})}), x})}));
  Options halves = on_device();
  halves.precision = "f16";
  EXPECT_THAT(launches(halves), testing::ElementsAre("softmax", "evaluate", "softmax"));
  EXPECT_FALSE(matches_on_device(Case{test_.graph, test_.inputs, 1e-6}, halves));
  test_.tolerance = 1e-3;
  EXPECT_TRUE(matches_on_device(test_, halves));
}

}  // namespace
}  // namespace junco::test
