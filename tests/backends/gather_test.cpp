#include <algorithm>

#include "support/tensors.hpp"

namespace junco::test {
namespace {

TEST(CpuGather, NamesTheFirstBadIndexAndWritesNothing) {
  constexpr std::int64_t count = 100000;
  const Tensor table = Tensor::of<float>({2}, {1, 2});
  const Tensor indices(TensorType{DType::i32, {count}});
  indices.mutable_values<std::int32_t>()[count / 2 - 1] = 2;
  indices.mutable_values<std::int32_t>()[count / 2] = -1;
  const Tensor result(TensorType{DType::f32, {count}});
  Function gather(Gather{}, {table.type(), indices.type()}, {.threads = 4, .strict = true});
  const auto run = [&] { gather.run({table, indices}, {result}); };
  EXPECT_THAT(run, throws<BadInput>("index 2, at position 49999"));
  EXPECT_EQ(std::ranges::count(result.values<float>(), 0), count);
}

}  // namespace
}  // namespace junco::test
