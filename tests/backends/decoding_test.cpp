#include <algorithm>
#include <cstring>
#include <limits>

#include <sys/mman.h>

#include "cases/choices.hpp"

namespace junco::test {
namespace {

constexpr std::int64_t query_heads = 6;
constexpr std::int64_t cache_heads = 3;
constexpr std::int64_t head_size = 32;

Tensor one_length(std::int64_t length) { return Tensor::of<std::int64_t>({1}, {length}); }

Tensor part_along(const Tensor& x, std::int64_t axis, std::int64_t first, std::int64_t end) {
  return apply(Slice{{first}, {end}, {1}, {axis}}, {x});
}

bool have_equal_bytes(const Tensor& a, const Tensor& b) {
  return a.type() == b.type() && std::memcmp(a.data(), b.data(), a.bytes()) == 0;
}

/// (query, keys, values, mask) -> [1, S, H, W], with each head of the cache repeated.
Graph spelled_out_attention() {
  Graph graph;
  const auto input = [&](const char* name, std::int64_t heads, std::int64_t width) {
    return graph.input(name, {DType::f32, {1, heads, Shape::unknown, width}});
  };
  const auto repeated = [&](const char* name) {
    const Value each = graph.add(Unsqueeze{{2}}, {input(name, cache_heads, head_size)});
    const Value all = graph.add(Broadcast{{1, 1, query_heads / cache_heads, 1, 1}}, {each});
    return graph.add(Reshape{{1, query_heads, -1, head_size}}, {all});
  };
  const Value query = input("query", query_heads, head_size);
  const Value products = graph.add(MatMul{.transpose_b = true}, {query, repeated("keys")});
  const Value values = repeated("values");
  const Value scores = graph.add(Binary{}, {products, input("mask", 1, Shape::unknown)});
  const Value y = graph.add(MatMul{}, {graph.add(Softmax{}, {scores}), values});
  graph.output("y", graph.add(Transpose{{0, 2, 1, 3}}, {y}));
  return graph;
}

Tensor causal_mask(std::int64_t first, std::int64_t end, std::int64_t keys, float hidden) {
  Tensor mask({DType::f32, {1, 1, end - first, keys}});
  for (std::int64_t i = 0; i < mask.elements(); ++i) {
    mask.mutable_values<float>()[i] = i % keys > first + i / keys ? hidden : 0;
  }
  return mask;
}

/// `run(first, end, keys)` attends causally for those tokens, with so many keys in memory.
template <class Run>
void expect_the_same_bits_in_any_pieces(std::int64_t tokens, const Run& run) {
  for (const std::string& isa : tested_isas()) {
    const Tensor whole = run(Options{.threads = 1, .isa = isa}, 0, tokens, tokens);
    for (const auto& [first, end] :
         {std::pair{0, 1}, {17, 18}, {250, 260}, {256, 257}, {300, 370}, {511, 514}, {589, 590}}) {
      for (const std::int64_t keys : {std::int64_t{end}, tokens}) {
        for (const int threads : {1, 2}) {
          EXPECT_TRUE(
              have_equal_bytes(run(Options{.threads = threads, .isa = isa}, first, end, keys),
                               part_along(whole, 1, first, end)))
              << isa << ", tokens " << first << " to " << end << " of " << keys << ", " << threads
              << " threads";
        }
      }
    }
  }
}

struct Tokens {
  static constexpr std::int64_t count = 600;
  Random random{1};
  Tensor query = pick_tensor(random, {}, {1, query_heads, count, head_size});
  Tensor keys = pick_tensor(random, {}, {1, cache_heads, count, head_size});
  Tensor values = pick_tensor(random, {}, {1, cache_heads, count, head_size});
};

TEST(Decoding, GivesARowTheSameBitsInAnyPieces) {
  const Tokens all;
  for (const std::int64_t window : {-1, 300}) {
    expect_the_same_bits_in_any_pieces(
        Tokens::count, [&](const Options& options, auto first, auto end, auto keys) {
          return apply(Attend{.before = window, .after = 0},
                       {part_along(all.query, 2, first, end), part_along(all.keys, 2, 0, keys),
                        part_along(all.values, 2, 0, keys), one_length(end)},
                       options);
        });
  }
}

TEST(Decoding, GivesARowTheSameBitsInAnyPiecesWhenSpelledOut) {
  const Tokens all;
  const Graph graph = spelled_out_attention();
  // Keys behind the second mask are computed, and those behind the first are not.
  for (const float hidden : {std::numeric_limits<float>::lowest(), -1e4F}) {
    expect_the_same_bits_in_any_pieces(
        Tokens::count, [&](const Options& options, auto first, auto end, auto keys) {
          return Session(Model(graph, options))
              .run({part_along(all.query, 2, first, end), part_along(all.keys, 2, 0, keys),
                    part_along(all.values, 2, 0, keys), causal_mask(first, end, keys, hidden)})[0];
        });
  }
}

TEST(Decoding, KeepsANanOutsideTheWindowOut) {
  const Tokens all;
  const auto run = [&](const std::string& isa) {
    return apply(Attend{.before = 20, .after = 0}, {all.query, all.keys, all.values}, {.isa = isa});
  };
  std::vector<Tensor> clean;
  for (const std::string& isa : tested_isas()) clean.push_back(run(isa));
  for (const Tensor& cache : {all.keys, all.values}) {
    std::ranges::fill(cache.mutable_values<float>().subspan(101 * head_size, head_size),
                      std::numeric_limits<float>::quiet_NaN());
  }
  for (std::size_t i = 0; i < clean.size(); ++i) {
    const Tensor y = run(tested_isas()[i]);
    EXPECT_TRUE(same(part_along(y, 1, 0, 101), part_along(clean[i], 1, 0, 101)));
    EXPECT_FALSE(same(part_along(y, 1, 121, 122), part_along(clean[i], 1, 121, 122)));
    EXPECT_TRUE(same(part_along(y, 1, 122, 600), part_along(clean[i], 1, 122, 600)));
  }
}

/// (x, cache, length, index) -> (y, cache). The Gather after the attention can refuse its index.
Graph one_cached_layer() {
  Graph graph;
  const TensorType rows{DType::f32, {1, 1, Shape::unknown, head_size}};
  const Value x = graph.input("x", rows);
  const Value past = graph.input("past", rows);
  const Value length = graph.input("length", {DType::i64, {1}});
  const Value present = graph.add(ExtendCache{}, {past, x, length});
  const Value end = graph.add(Binary{}, {length, graph.constant(one_length(1))});
  const Value y = graph.add(Attend{.after = 0}, {x, present, present, end});
  graph.output("y", graph.add(Gather{}, {y, graph.input("index", {DType::i64, {1}})}));
  graph.output("present", present);
  return graph;
}

TEST(Decoding, TouchesNoRowBeyondTheLengthOfACacheInPlace) {
  constexpr std::int64_t capacity = 1 << 16;
  constexpr std::int64_t usable = 512;  // rows that fill whole pages of any size
  const TensorType type{DType::f32, {1, 1, capacity, head_size}};
  void* const memory = mmap(nullptr, type.bytes(), PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  ASSERT_EQ(mprotect(memory, usable * head_size * sizeof(float), PROT_READ | PROT_WRITE), 0);
  const Tensor cache = Tensor::view(type, memory);

  Random random(0);
  const Model model(one_cached_layer(), {.threads = 2, .strict = true});
  Session session(model);
  const Tensor tokens = pick_tensor(random, {}, {1, 1, usable, head_size});
  const Tensor expected = apply(Attend{.after = 0}, {tokens, tokens, tokens});
  const Tensor y({DType::f32, {1, 1, 1, head_size}});
  for (std::int64_t length = 0; length < usable; ++length) {
    const Tensor x = part_along(tokens, 2, length, length + 1);
    session.run({x, cache, one_length(length), one_length(0)}, {y, cache});
    ASSERT_TRUE(same(y, part_along(expected, 1, length, length + 1))) << length;
  }
  const Tensor x = part_along(tokens, 2, 0, 1);
  EXPECT_THAT(
      [&] {
        session.run({x, cache, one_length(usable - 1), one_length(7)}, {y, cache});
      },
      throws<BadInput>("7"));
  EXPECT_THAT(
      [&] {
        session.run({x, cache, one_length(-1), one_length(0)}, {y, cache});
      },
      throws<BadInput>("is to keep -1 rows"));
  EXPECT_EQ(std::memcmp(memory, tokens.data(), (usable - 1) * head_size * sizeof(float)), 0);
  EXPECT_LT(session.arena_bytes(), type.bytes() / 16);
  munmap(memory, type.bytes());
}

TEST(Decoding, RefusesLengthsThatTheOperandsLack) {
  const Tokens all;
  const Tensor bias({DType::f32, {1, 1, 1, 8}});
  for (const char* backend : {"cpu", "reference"}) {
    const auto attend = [&](std::int64_t length, const Tensor& given_bias) {
      return [&, length, given_bias] {
        apply(Attend{}, {all.query, all.keys, all.values, one_length(length), Tensor(), given_bias},
              {.backends = {backend}});
      };
    };
    EXPECT_THAT(attend(601, {}), throws<BadInput>("a length of 601, but there are 600 keys"));
    EXPECT_THAT(attend(9, bias), throws<BadInput>("the bias has 8 columns"));
  }
}

TEST(Decoding, RefusesOperandsThatDoNotMatch) {
  const auto floats = [](const Shape& shape) { return Tensor({DType::f32, shape}); };
  const auto expect_refusal = [](const Op& op, List<Tensor> operands, const char* text) {
    EXPECT_THAT([&] { apply(op, operands); }, throws<BadInput>(text));
  };
  const Tensor heads = floats({1, 2, 3, 4});
  const Tensor three_heads = floats({1, 3, 3, 4});
  expect_refusal(Attend{}, {three_heads, heads, heads}, "does not match keys");
  expect_refusal(Attend{}, {heads, heads, three_heads}, "do not match values");
  expect_refusal(Attend{.before = -2}, {heads, heads, heads}, "must be -1 or more");
  expect_refusal(ExtendCache{}, {heads, three_heads, one_length(0)}, "cannot take rows");
  expect_refusal(ExtendCache{}, {heads, heads, one_length(0), one_length(2)}, "the capacity must");
  expect_refusal(Rotate{}, {heads, floats({3}), floats({3})}, "do not fit an input");
  expect_refusal(Rotate{}, {heads, floats({2, 2}), floats({2, 2})}, "do not fit an input");
}

/// `x * cos + Concat(-b, a) * sin`, or with the other half negated, which is no such rotation.
Case spelled_out_rotation(bool negates_first_part) {
  Random random(0);
  Case test;
  const auto input = [&](const Shape& shape) { return test.input(pick_tensor(random, {}, shape)); };
  const ir::ValueId x = test.add(Transpose{{0, 2, 1, 3}}, {input({2, 5, 3, 24})});
  std::vector parts = {test.add(Slice{{12}, {24}, {1}, {3}}, {x}),
                       test.add(Slice{{0}, {12}, {1}, {3}}, {x})};
  ir::ValueId& negated = parts[negates_first_part ? 0 : 1];
  negated = test.add(Unary{UnaryKind::negate}, {negated});
  const ir::ValueId own = test.add(Multiply{}, {x, input({2, 1, 5, 24})});
  const ir::ValueId turned =
      test.add(Multiply{}, {input({2, 1, 5, 24}), test.add(Concat{3}, parts)});
  test.output(test.add(Binary{}, {own, turned}));
  return test;
}

TEST(Decoding, RunsASpelledOutRotationAsOneStep) {
  const std::vector<Outline::Step> steps = outline_of(spelled_out_rotation(true), {}).steps;
  ASSERT_EQ(steps.size(), 1);
  EXPECT_THAT(steps[0].kernel, testing::StartsWith("rotate.halves"));
  EXPECT_TRUE(matches_reference(spelled_out_rotation(true)));
  EXPECT_TRUE(matches_reference(spelled_out_rotation(false)));
}

}  // namespace
}  // namespace junco::test
