#include <atomic>
#include <cstdlib>
#include <new>

#include "core/type.hpp"
#include "support/expect.hpp"
#include "support/networks.hpp"

namespace {

std::atomic<std::int64_t> allocations = 0;  // by any thread
std::atomic<std::int64_t> failing_allocation = 0;

void* counted(std::size_t bytes, std::size_t alignment = alignof(std::max_align_t)) {
  if (++allocations == failing_allocation) return nullptr;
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
  for (const Encoding& encoding : {Encoding{DType::f32}, Encoding{DType::i8, {0.05F, -7}}}) {
    for (const int threads : {1, 3}) {
      expect_no_allocation(encoding, large, threads, {large});
      expect_no_allocation(encoding, any_images, threads, {small, large, small});
    }
  }
}

TEST(Allocation, IsNotNeededForALoopsTurns) {
  const auto needed_for = [](std::int64_t rows) {
    Session session{Model(doubling_rows())};
    const Tensor x = ramp({rows, 8});
    const std::vector<Tensor> outputs = session.run({x});
    return allocations_in([&] { session.run({x}, outputs); });
  };
  EXPECT_EQ(needed_for(200), needed_for(10));
}

/// Whether `body` met the failure of its allocation of that number, and threw for it.
template <class Body>
bool fails_at(std::int64_t number, const Body& body) {
  failing_allocation = allocations + number;
  bool has_failed = false;
  try {
    body();
  } catch (const std::bad_alloc&) {
    has_failed = true;
  }
  failing_allocation = 0;
  return has_failed;
}

TEST(Allocation, MayFailAnywhereInPlanningAndRunning) {
  Random random(3);
  const Graph graph = network(int8(0.05F, -7), any_images);
  const Tensor x = random_tensor(random, with_shape(int8(0.05F, -7), {1, 5, 5, 16}));
  const std::vector<Tensor> expected = Session(Model(graph)).run({x});
  Session counted_session{Model(graph)};
  const std::int64_t all = allocations_in([&] { counted_session.run({x}); });
  int failures = 0;
  for (std::int64_t number = 1; number <= all; number += pick(random, 1, all / 100)) {
    Session session{Model(graph)};
    failures += fails_at(number, [&] { session.run({x}); }) ? 1 : 0;
    ASSERT_TRUE(all_same(session.run({x}), expected)) << number;
  }
  EXPECT_GT(failures, 100);
}

TEST(Allocation, ThatFailsLeavesTheStateAsItWas) {
  const std::vector inputs = {Tensor::of<std::int64_t>({}, {2}), floats({2}, {1, 2})};
  const Graph graph = looping_total();
  Session counted_session{Model(graph)};
  const std::int64_t all = allocations_in([&] { counted_session.run(inputs); });
  for (std::int64_t number = 1; number <= all; ++number) {
    Session session{Model(graph)};
    const double runs = fails_at(number, [&] { session.run(inputs); }) ? 1 : 2;
    ASSERT_TRUE(same(session.run(inputs)[0], floats({2}, {2 * runs, 4 * runs}))) << number;
  }
}

TEST(Allocation, IsNotNeededForManyPorts) {
  Graph graph;
  std::vector<Tensor> inputs;
  for (int i = 0; i < 40; ++i) {
    inputs.push_back(floats({1}, {1.0 * i}));
    const Value x = graph.input(std::to_string(i), inputs[i].type());
    graph.output(std::to_string(i), graph.add(Unary{UnaryKind::negate}, {x}));
  }
  Session session{Model(graph)};
  std::vector<Tensor> outputs = session.run(inputs);
  EXPECT_EQ(allocations_in([&] { session.run(inputs, outputs); }), 0);

  outputs[3] = inputs[30];  // which is read after this is written
  session.run(inputs, outputs);
  EXPECT_TRUE(same(outputs[30], floats({1}, {-30})));
  outputs[5] = outputs[7];
  EXPECT_THAT([&] { session.run(inputs, outputs); }, throws<BadInput>("overlaps output"));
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
