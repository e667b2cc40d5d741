#include <algorithm>
#include <cstring>
#include <functional>

#include "support/differential.hpp"

namespace junco::test {
namespace {

/// Makes a result from an input of rows.
using RowFormula = std::function<Value(Graph&, Value)>;

Model model_of_rows(const RowFormula& formula, TensorType row, std::int64_t rows,
                    const Options& options) {
  row.shape[0] = rows;
  Graph graph;
  graph.output("y", formula(graph, graph.input("x", row)));
  return Model(graph, options);
}

Tensor some_rows(const Tensor& matrix, std::int64_t first, std::int64_t count) {
  TensorType type = matrix.type();
  type.shape[0] = count;
  const auto* start = static_cast<const std::byte*>(matrix.data());
  return Tensor::view(type, start + first * matrix.bytes() / matrix.shape()[0]).clone();
}

bool have_same_bytes(const Tensor& a, const Tensor& b) {
  return a.type() == b.type() && std::memcmp(a.data(), b.data(), a.bytes()) == 0;
}

/// A generator checks drafts as a few rows, and must get what it would for each token alone.
void expect_rows_independent(const RowFormula& formula, DType dtype, std::int64_t length) {
  Random random(length);
  const Tensor x = random_tensor(random, {dtype, {60, length}});
  for (const std::string& isa : tested_isas()) {
    const Tensor all = Session(model_of_rows(formula, x.type(), 60, {.isa = isa})).run({x})[0];
    for (const int threads : {1, 3}) {
      Session session(
          model_of_rows(formula, x.type(), Shape::unknown, {.threads = threads, .isa = isa}));
      for (const std::int64_t count : {1, 2, 3, 4, 5, 6, 7, 8, 9, 13, 49}) {
        const std::int64_t first = pick(random, 0, 60 - count);
        EXPECT_TRUE(have_same_bytes(session.run({some_rows(x, first, count)})[0],
                                    some_rows(all, first, count)))
            << count << " rows of " << length << " on " << threads << " threads with " << isa;
      }
    }
  }
}

TEST(RowsAreIndependent, InFloatProducts) {
  Random random(1);
  for (const DType fitted : {DType::f32, DType::f16, DType::bf16}) {
    for (const std::int64_t size : {23, 280}) {
      const Tensor weights = random_floats_in(random, fitted, {size, size});
      const Tensor bias = random_tensor(random, {DType::f32, {size}});
      expect_rows_independent(
          [&](Graph& graph, Value x) {
            const Value y = graph.add(MatMul{}, {x, graph.constant(weights), graph.constant(bias)});
            const Value sum = graph.add(Binary{.kind = BinaryKind::add}, {y, x});
            return graph.add(Multiply{}, {graph.add(Unary{UnaryKind::swish}, {sum}), x});
          },
          DType::f32, size);
    }
  }
}

TEST(RowsAreIndependent, InIntegerProducts) {
  Random random(2);
  const Tensor weights = random_tensor(random, {DType::i8, {601, 450}});
  expect_rows_independent(
      [&](Graph& graph, Value x) {
        return graph.add(MatMul{}, {x, graph.constant(weights)});
      },
      DType::u8, 601);
}

TEST(RowsAreIndependent, InNormsSoftmaxesAndMeans) {
  for (const Op& op :
       {Op(Normalize{}), Op(Normalize{.centred = false}), Op(Softmax{}), Op(Softmax{.log = true}),
        Op(Reduce{.kind = ReduceKind::mean, .axes = Ints{1}}),
        Op(Reduce{.kind = ReduceKind::sum, .axes = Ints{1}})}) {
    SCOPED_TRACE(to_string(op));
    for (const std::int64_t length : {2, 3, 8, 16, 37, 576, 5000}) {
      expect_rows_independent([&](Graph& graph, Value x) { return graph.add(op, {x}); }, DType::f32,
                              length);
    }
  }
}

TEST(RowsAreIndependent, InElementwiseChains) {
  Random random(3);
  for (const std::int64_t length : {1, 5, 64, 577}) {
    const Tensor row = random_tensor(random, {DType::f32, {length}});
    expect_rows_independent(
        [&](Graph& graph, Value x) {
          Value y = graph.add(Multiply{}, {x, graph.constant(row)});
          for (const UnaryKind kind : {UnaryKind::gelu, UnaryKind::exp, UnaryKind::sigmoid}) {
            y = graph.add(Binary{.kind = BinaryKind::add}, {graph.add(Unary{kind}, {y}), x});
          }
          return graph.add(Binary{.kind = BinaryKind::divide}, {y, graph.constant(row)});
        },
        DType::f32, length);
  }
}

struct NarrowProduct {
  Tensor result;
  std::int64_t weight_bytes;
};

NarrowProduct narrow_product(const MatMul& op, const Tensor& x, const Tensor& weights,
                             const std::string& isa) {
  const auto formula = [&](Graph& graph, Value rows) {
    return graph.add(op, {rows, graph.constant(weights)});
  };
  Session session(model_of_rows(formula, x.type(), x.shape()[0], {.isa = isa}));
  return {session.run({x})[0],
          static_cast<std::int64_t>(session.profile({x}, 1).steps.back().weight_bytes)};
}

/// One weight that needs all of float32 keeps the others there. It meets a zero.
TEST(NarrowWeights, TakeHalfTheBytesAndChangeNoBit) {
  Random random(4);
  for (const DType half : {DType::f16, DType::bf16}) {
    const Tensor weights = random_floats_in(random, half, {256, 256});
    const Tensor spoilt = weights.clone();
    spoilt.mutable_values<float>().back() = 0.1F;
    for (const std::int64_t rows : {1, 5, 50}) {
      const Tensor x = random_tensor(random, {DType::f32, {rows, 256}});
      for (std::int64_t row = 0; row < rows; ++row) x.mutable_values<float>()[row * 256 + 255] = 0;
      for (const std::string& isa : tested_isas()) {
        const MatMul op{.transpose_b = rows == 5};
        const NarrowProduct narrow = narrow_product(op, x, weights, isa);
        const NarrowProduct wide = narrow_product(op, x, spoilt, isa);
        EXPECT_TRUE(have_same_bytes(narrow.result, wide.result)) << isa;
        EXPECT_EQ(wide.weight_bytes, 256 * 256 * 4) << isa;
        const bool widens_slowly = half == DType::f16 && isa == "portable";
        EXPECT_EQ(narrow.weight_bytes, 256 * 256 * (widens_slowly ? 4 : 2)) << isa;
      }
    }
  }
}

/// Products flush float32's subnormal numbers, and float16's are not among those.
TEST(NarrowWeights, KeepSubnormalFloat16) {
  const Tensor weights({DType::f32, {256, 256}});
  std::ranges::fill(weights.mutable_values<float>(), 0x3ffp-24F);
  for (const std::int64_t rows : {1, 50}) {
    const Tensor x({DType::f32, {rows, 256}});
    std::ranges::fill(x.mutable_values<float>(), 1.0F);
    for (const std::string& isa : tested_isas()) {
      const Tensor y = narrow_product({}, x, weights, isa).result;
      EXPECT_THAT(std::vector(y.values<float>().begin(), y.values<float>().end()),
                  testing::Each(0x3ffp-16F))
          << isa;
    }
  }
}

}  // namespace
}  // namespace junco::test
