#include <cstring>

#include <sys/mman.h>

#include "cases/choices.hpp"
#include "core/type.hpp"
#include "ops/dispatch.hpp"
#include "support/guarded.hpp"

namespace junco::test {
namespace {

Function prepare(const Op& op, List<Tensor> operands, const Options& options) {
  return Function(op, {operands[0].type(), operands[1].type(), operands[2].type()}, options);
}

/// The reference, and then cpu on each instruction set with one and with three threads.
std::vector<Options> every_way_to_run() {
  std::vector<Options> ways = {{.backends = {"reference"}}};
  for (const std::string& isa : tested_isas()) {
    for (const int threads : {1, 3})
      ways.push_back({.threads = threads, .strict = true, .isa = isa});
  }
  return ways;
}

void expect_same_in_place(const Case& test) {
  const Op& op = test.graph.nodes[0].op;
  const std::vector<Tensor>& in = test.inputs;
  const Tensor expected = apply(op, in, {.backends = {"reference"}});
  const bool has_base = !ops::is_shape_operand(op, 0);
  if (!has_base || expected.bytes() != in[0].bytes()) return;
  for (const Options& options : every_way_to_run()) {
    const Tensor base = guarded_copy(in[0], Guard::after);
    const Tensor result = base.reinterpret(expected.type());
    prepare(op, in, options).run({base, in[1], in[2]}, {result});
    ASSERT_TRUE(same(result, expected)) << options.isa << " " << describe(test);
  }
}

TEST(Scatter, GivesTheSameResultInPlace) {
  Random random(1);
  for (int i = 0; i < 200 && !HasFatalFailure(); ++i) {
    const auto make = i % 3 == 0 ? scatter_elements_case : scatter_nd_case;
    expect_same_in_place(make(random, i < 190 ? Size::small : Size::large));
  }
}

TEST(Scatter, InPlaceTouchesOnlyTheSlicesThatItUpdates) {
  constexpr std::int64_t half_bytes = 1 << 20;
  for (const Encoding& encoding : {Encoding{DType::f32}, Encoding{DType::i8, {0.5F, 3}}}) {
    for (const std::int64_t width : {1, 4, 128, 1 << 16}) {
      const std::int64_t rows = half_bytes / width / std::int64_t(size_of(encoding.dtype));
      const Tensor base = guarded_junk(with_shape(encoding, {2 * rows, width}), Guard::before);
      const Tensor at = Tensor::of<std::int64_t>({3, 1}, {rows - 1, 0, rows - 1});
      const Tensor updates(with_shape(encoding, {3, width}));
      void* second_half = static_cast<char*>(base.mutable_data()) + half_bytes;
      ASSERT_EQ(mprotect(second_half, half_bytes, PROT_NONE), 0);
      prepare(ScatterNd{Combine::add}, {base, at, updates}, {.threads = 3, .strict = true})
          .run({base, at, updates}, {base});
    }
  }
}

/// Each tensor of `in` has enough elements to be split among threads.
void expect_refusal(const Op& op, List<Tensor> in, const std::string& message) {
  for (const Options& options : every_way_to_run()) {
    const Tensor base = in[0].clone();
    const Tensor other = in[0].clone();
    std::memset(other.mutable_data(), 0, other.bytes());
    Function function = prepare(op, in, options);
    const auto run_into = [&](const Tensor& result) {
      function.run({base, in[1], in[2]}, {result});
    };
    EXPECT_THAT([&] { run_into(base); }, throws<BadInput>(message)) << options.isa;
    EXPECT_THAT([&] { run_into(other); }, throws<BadInput>(message)) << options.isa;
    EXPECT_TRUE(same(base, in[0]));
    EXPECT_TRUE(same(other, Tensor(other.type())));
  }
}

TEST(Scatter, RefusesTheFirstBadIndexBeforeItWrites) {
  Random random(1);
  const Tensor base = random_tensor(random, {DType::f32, {5, 7}});
  const Tensor updates = random_tensor(random, {DType::f32, {20001}});
  for (const std::int64_t bad :
       {INT64_MIN, std::int64_t{-8}, std::int64_t{7}, std::int64_t{1} << 32, INT64_MAX}) {
    for (const std::int64_t row : {2, 12000, 20000}) {
      const Tensor at({DType::i64, {20001, 2}});
      at.mutable_values<std::int64_t>().back() = 9;
      at.mutable_values<std::int64_t>()[2 * row + 1] = bad;
      expect_refusal(ScatterNd{.negative_from_end = true}, {base, at, updates},
                     "scatter_nd: indices[" + std::to_string(row) + ",1] is " +
                         std::to_string(bad) + ", which is out of range for axis 1 of extent 7");
    }
  }
  const Tensor at({DType::i32, {4000, 6}});
  at.mutable_values<std::int32_t>()[3001 * 6 + 2] = -1;
  expect_refusal(ScatterElements{}, {base, at, random_tensor(random, {DType::f32, at.shape()})},
                 "indices[3001,2] is -1, which is out of range for axis 0 of extent 5");
}

}  // namespace
}  // namespace junco::test
