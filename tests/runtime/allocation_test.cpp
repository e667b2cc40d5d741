#include <atomic>
#include <cstdlib>
#include <new>

#include "core/type.hpp"
#include "support/tensors.hpp"

namespace {

std::atomic<std::int64_t> allocations = 0;  // by any thread

void* counted(std::size_t bytes, std::size_t alignment = alignof(std::max_align_t)) {
  ++allocations;
  return std::aligned_alloc(alignment, (bytes / alignment + 1) * alignment);
}

void* or_throw(void* memory) { return memory != nullptr ? memory : throw std::bad_alloc(); }

}  // namespace

// The forms for arrays call these.
void* operator new(std::size_t bytes) { return or_throw(counted(bytes)); }
void* operator new(std::size_t bytes, const std::nothrow_t&) noexcept { return counted(bytes); }
void* operator new(std::size_t bytes, std::align_val_t alignment) {
  return or_throw(counted(bytes, static_cast<std::size_t>(alignment)));
}
void operator delete(void* memory) noexcept { std::free(memory); }
void operator delete(void* memory, std::size_t) noexcept { std::free(memory); }
void operator delete(void* memory, std::align_val_t) noexcept { std::free(memory); }
void operator delete(void* memory, std::size_t, std::align_val_t) noexcept { std::free(memory); }

namespace junco::test {
namespace {

template <class Body>
std::int64_t allocations_in(const Body& body) {
  const std::int64_t before = allocations;
  body();
  return allocations - before;
}

/// Takes an image of 16 channels. At 48 by 48, its steps are worth several threads.
Graph network(const Encoding& encoding, const Shape& input) {
  Random random(1);
  Graph graph;
  const auto weights = [&](const Shape& shape) {
    const Quantization scale = encoding.quantization ? Quantization(0.002F, 0) : Quantization();
    return graph.constant(random_tensor(random, {encoding.dtype, shape, scale}));
  };
  const Value x = graph.input("x", with_shape(encoding, input));
  const Value conv = graph.add(Conv{.padding = Padding::same, .activation = Activation::relu()},
                               {x, weights({16, 3, 3, 16})});
  const Value depthwise =
      graph.add(Conv{.padding = Padding::same, .groups = 16}, {conv, weights({16, 3, 3, 1})});
  const Value sum = graph.add(Binary{}, {graph.add(Unary{UnaryKind::tanh}, {depthwise}), conv});
  const Value padded = graph.add(Pad{{0, 0, 1, 1, 1, 1, 0, 0}}, {graph.add(Concat{3}, {sum, x})});
  const Value pooled = graph.add(Pool{.window = {3, 3}, .strides = {2, 2}}, {padded});
  const Value resized = graph.add(Resize{.axes = {1, 2}, .sizes = {40, 40}}, {pooled});
  const Value mean = graph.add(Reduce{ReduceKind::mean, {1, 2}}, {resized});
  graph.output("map", graph.add(Softmax{}, {graph.add(Reshape{{-1, 32}}, {resized})}));
  graph.output("scores", graph.add(MatMul{}, {mean, weights({32, 10})}));
  graph.output("x", x);
  return graph;
}

void expect_no_allocation(const Encoding& encoding, const Shape& declared, int threads,
                          List<Shape> shapes) {
  SCOPED_TRACE(testing::Message() << to_string(with_shape(encoding, declared)) << ", " << threads);
  Random random(2);
  const Model model(network(encoding, declared), {.threads = threads, .strict = true});
  Session session(model);
  for (const Shape& shape : shapes) {
    const Tensor first = random_tensor(random, with_shape(encoding, shape));
    const Tensor second = random_tensor(random, first.type());
    const std::vector<Tensor> outputs = session.run({first});
    EXPECT_EQ(allocations_in([&] { session.run({second}, outputs); }), 0);

    const std::vector<Tensor> expected = Session(model).run({second});
    for (std::size_t i = 0; i < outputs.size(); ++i) EXPECT_TRUE(same(outputs[i], expected[i]));
  }
}

TEST(Allocation, ASecondRunNeedsNone) {
  const Shape large = {1, 48, 48, 16};
  const Shape small = {2, 9, 7, 16};
  const Shape dynamic = {Shape::unknown, Shape::unknown, Shape::unknown, 16};
  for (const Encoding& encoding : {Encoding{DType::f32}, Encoding{DType::i8, {0.05F, -7}}}) {
    for (const int threads : {1, 3}) {
      expect_no_allocation(encoding, large, threads, {large});
      expect_no_allocation(encoding, dynamic, threads, {small, large, small});
    }
  }
}

TEST(Allocation, IsSeenByTheCounter) {
  const Tensor x({DType::f32, {1, 4, 4, 16}});
  Session session{Model(network({}, x.shape()))};
  const std::vector<Tensor> outputs = Session(Model(network({}, x.shape()))).run({x});
  EXPECT_GT(allocations_in([&] { session.run({x}, outputs); }), 0);  // the arena
  EXPECT_GT(allocations_in([&] { session.run({x}); }), 0);           // the results
}

}  // namespace
}  // namespace junco::test
