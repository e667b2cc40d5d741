#include "core/weights.hpp"

#include <filesystem>
#include <fstream>
#include <thread>

#include <unistd.h>

#include "core/file.hpp"
#include "core/file_parts.hpp"
#include "core/mapped_file.hpp"
#include "core/packed_numbers.hpp"
#include "formats/read.hpp"
#include "runtime/executor.hpp"
#include "support/expect.hpp"
#include "support/interpret.hpp"

namespace junco::test {
namespace {

using ir::ValueId;

/// A copy of the tensor, and a pointer that expires with the last tensor that shares the copy.
std::pair<Tensor, std::weak_ptr<const void>> watched(const Tensor& tensor) {
  const auto owner = std::make_shared<const Tensor>(tensor.clone());
  return {Tensor::view(tensor.type(), owner->data(), owner), owner};
}

struct Layer {
  Op op;
  Shape input;  ///< its first extent is the batch
  Shape weights;
  int channel_axis;
};

const std::vector<Layer>& layers() {
  static const std::vector<Layer> all = {
      {MatMul{}, {1, 301}, {301, 70}, 1},
      {MatMul{.transpose_b = true}, {1, 520}, {37, 520}, 0},
      {Conv{}, {1, 4, 4, 3}, {50, 3, 3, 3}, 0},
      {Conv{.groups = 2}, {1, 3, 3, 18}, {22, 2, 3, 9}, 0},
      {Conv{}, {1, 12, 12, 43}, {24, 2, 1, 43}, 0},
      {Conv{}, {1, 9, 9, 32}, {8, 3, 2, 32}, 0},
  };
  return all;
}

std::vector<Encoding> weight_encodings(const Layer& layer) {
  const std::int64_t channels = layer.weights[layer.channel_axis];
  std::vector<std::int32_t> zero_points(channels, -3);
  zero_points[1] = 100;
  const auto by_channel =
      Quantization::per_axis(layer.channel_axis, std::vector<float>(channels, 0.001F), zero_points);
  return {{DType::f32}, {DType::f16}, int8(0.001F, 0), uint8(0.001F, 121), {DType::i8, by_channel}};
}

Tensor input_for(const Layer& layer, const Tensor& weights, std::int64_t batch) {
  Shape shape = layer.input;
  shape[0] = batch;
  Random random(batch);
  return random_tensor(random, weights.quantization() ? TensorType{DType::i8, shape, {0.05F, 3}}
                                                      : TensorType{weights.dtype(), shape});
}

ir::Graph graph_for(const Layer& layer, const Tensor& weights, std::int64_t batch) {
  TensorType type = input_for(layer, weights, 1).type();
  type.shape[0] = batch;
  ir::Graph graph;
  const ValueId x = graph.add_input("x", type);
  graph.outputs = {{"y", graph.add_node(layer.op, {x, graph.add_constant(weights)})}};
  return graph;
}

/// The graph's deferred constant, with elements of its own.
Tensor recovered_from(const runtime::Engine& engine) {
  for (const ir::Value& value : engine.graph().values) {
    if (const auto weights = Weights::behind(value.constant)) return weights->fetch()->clone();
  }
  return {};
}

TEST(Weights, AreHeldOnceAndCanBeRecovered) {
  Random random(1);
  for (const Layer& layer : layers()) {
    for (const Encoding& encoding : weight_encodings(layer)) {
      const Tensor weights =
          random_tensor(random, {encoding.dtype, layer.weights, encoding.quantization});
      for (const std::string& isa : available_isas()) {
        SCOPED_TRACE(to_string(layer.op) + to_string(weights.type()) + isa);
        for (const std::int64_t declared : {std::int64_t{2}, unknown}) {
          auto [copy, watcher] = watched(weights);
          ir::Graph graph = graph_for(layer, std::exchange(copy, {}), declared);
          const auto engine = runtime::Engine::for_graph(std::move(graph), Options{.isa = isa});
          runtime::Executor executor(engine);
          for (const std::int64_t batch : {2, declared == unknown ? 9 : 2}) {
            const std::vector inputs = {input_for(layer, weights, batch)};
            const Tensor expected = interpret(graph_for(layer, weights, batch), inputs)[0];
            ASSERT_TRUE(same(executor.run(inputs)[0], expected, 1e-2));
            EXPECT_TRUE(watcher.expired());
          }
          if (declared == unknown) {
            EXPECT_TRUE(same(recovered_from(*engine), weights));
          }
        }
      }
    }
  }
}

TEST(Weights, CanBeRecoveredFromNarrowPanelsAndTables) {
  Random random(4);
  const Shape shape = {301, 477};
  for (const Tensor& weights :
       {random_floats_in(random, DType::f16, shape), random_floats_in(random, DType::bf16, shape),
        random_tensor(random, {DType::i8, shape})}) {
    for (const Op& op :
         {Op(MatMul{}), Op(MatMul{.transpose_b = true}), Op(Gather{}), Op(Gather{1})}) {
      if (op.as<Gather>() && weights.dtype() != DType::f32) continue;
      const Tensor x =
          op.as<Gather>()
              ? Tensor::of<std::int32_t>({2}, {300, 7})
              : random_tensor(random,
                              {weights.dtype(), {2, shape[op.as<MatMul>()->transpose_b ? 1 : 0]}});
      TensorType open = x.type();
      open.shape[0] = unknown;
      for (const std::string& isa : available_isas()) {
        SCOPED_TRACE(to_string(op) + to_string(weights.type()) + isa);
        auto [copy, watcher] = watched(weights);
        ir::Graph graph;
        std::vector operands = {graph.add_input("x", open),
                                graph.add_constant(std::exchange(copy, {}))};
        if (op.as<Gather>()) std::swap(operands[0], operands[1]);
        graph.outputs = {{"y", graph.add_node(op, operands)}};
        const auto engine = runtime::Engine::for_graph(std::move(graph), Options{.isa = isa});
        runtime::Executor(engine).run(std::vector{x});
        EXPECT_TRUE(watcher.expired());
        EXPECT_TRUE(same(recovered_from(*engine), weights));
      }
    }
  }
}

TEST(Weights, AreFetchedOnceForAllWhoHoldThem) {
  const Tensor elements = ramp({64});
  const auto weights = std::make_shared<Weights>(elements.clone());
  int recoveries = 0;
  weights->hand_over([&](void* to) {
    ++recoveries;
    std::memcpy(to, elements.data(), elements.bytes());
  });
  std::optional<Tensor> first = Weights::defer(weights, elements.type());
  std::optional<Tensor> second = Weights::defer(weights, {DType::f32, {8, 8}});
  EXPECT_EQ(first->reinterpret(second->type()).shape(), second->shape());
  EXPECT_EQ(recoveries, 0);
  Weights::lend(*first, [&] { EXPECT_TRUE(same(first->clone(), elements)); });
  EXPECT_EQ(recoveries, 1);
  EXPECT_EQ(first->data(), second->data());
  EXPECT_EQ(recoveries, 2);
  first = second = std::nullopt;
  EXPECT_TRUE(same(Weights::defer(weights, elements.type()), elements));
  EXPECT_EQ(recoveries, 3);
}

/// One branch packs the weights; the other reads them as they are, or packs them another way.
TEST(Weights, ServeLaterPlansThatNeedThemInAnotherForm) {
  Random random(2);
  const Tensor weights = random_tensor(random, {DType::f32, {40, 40}});
  const auto branch = [&](const Op& op) {
    Graph graph;
    const Value x = graph.input("x", {DType::f32, {unknown, 40}});
    graph.output("y", graph.add(op, {x, graph.input("w", weights.type())}));
    return graph;
  };
  for (const Op& other : {Op(MatMul{.transpose_b = true}), Op(Concat{0})}) {
    Graph graph;
    const Value flag = graph.input("flag", {DType::boolean});
    const Value x = graph.input("x", {DType::f32, {unknown, 40}});
    graph.output(
        "y", graph.add(If{branch(MatMul{}), branch(other)}, {flag, x, graph.constant(weights)}));
    const Model model(graph, {.max_plans = 2});
    const Model reference(graph, {.backends = {"reference"}});
    const auto run_many = [&](int seed) {
      Random own(seed);
      Session session(model);
      for (int i = 0; i < 30; ++i) {
        const std::vector inputs = {Tensor::of<bool>({}, {i % 3 != 2}),
                                    random_tensor(own, {DType::f32, {pick(own, 1, 6), 40}})};
        EXPECT_TRUE(same(session.run(inputs)[0], Session(reference).run(inputs)[0], 1e-4));
      }
    };
    const std::jthread first(run_many, 1);
    const std::jthread second(run_many, 2);
  }
}

TEST(Weights, DoNotKeepTheFile) {
  auto [file, watcher] = watched(read_file(JUNCO_DEMO_MODEL));
  const auto engines = runtime::Engine::for_signatures(formats::read_model({file}), {}, file);
  file = {};
  const Port& port = engines[0]->inputs()[0];
  TensorType type = port.type;
  type.shape[0] = 1;
  runtime::Executor(engines[0]).run(std::vector{Tensor(type)});
  EXPECT_TRUE(watcher.expired());
}

TEST(Weights, OfAFewBitsAreWidenedOnlyForAReader) {
  const Tensor bytes = Tensor::of<std::uint8_t>({2048}, std::vector<std::uint8_t>(2048, 0x7E));
  const Tensor numbers = widened({DType::i8, {64, 64}}, {bytes, 4});
  EXPECT_EQ(packed_form_of(numbers).bytes.data(), bytes.data());
  EXPECT_EQ(packed_form_of(numbers).bits, 4);
  EXPECT_EQ(numbers.values<std::int8_t>()[4094], -2);
  EXPECT_EQ(numbers.values<std::int8_t>()[4095], 7);
  // As uint8, -2 is 254 and not 14.
  EXPECT_EQ(packed_form_of(numbers.reinterpret({DType::u8, {4096}})).bits, 8);
}

TEST(FileParts, AreKeptWhileAnythingMayReadThem) {
  constexpr std::size_t size = 256 << 10;
  const std::vector<std::uint8_t> ones(4 * size, 1);
  const Tensor file = Tensor::of<std::uint8_t>({std::ssize(ones)}, ones);
  const auto part = [&](std::size_t first, std::size_t count) {
    return file.values<std::uint8_t>().subspan(first * size, count * size);
  };
  const auto is_whole = [](FileParts::Bytes bytes) { return std::ranges::count(bytes, 0) == 0; };
  std::shared_ptr<const void> overlapped;
  {
    FileParts parts(file, nullptr);
    parts.share(part(0, 2));
    overlapped = parts.share(part(1, 1));
    parts.share(part(2, 1));
    const Tensor moved = parts.move_out(part(3, 1));
    EXPECT_FALSE(is_whole(part(3, 1)));
    EXPECT_TRUE(is_whole(parts.move_out(part(3, 1)).values<std::uint8_t>()));
    EXPECT_TRUE(is_whole(part(0, 3)));
  }
  EXPECT_TRUE(is_whole(part(1, 1)));
  EXPECT_FALSE(is_whole(part(2, 1)));
}

class LargeFile : public testing::Test {
 protected:
  /// The demonstration model, with enough bytes after it to be mapped.
  LargeFile() {
    std::filesystem::copy_file(JUNCO_DEMO_MODEL, path,
                               std::filesystem::copy_options::overwrite_existing);
    std::filesystem::permissions(path, std::filesystem::perms::owner_all);
    std::filesystem::resize_file(path, 1 << 20);
  }
  ~LargeFile() override { std::filesystem::remove(path); }

  void overwrite() const { std::ofstream(path) << "no model"; }

  std::filesystem::path path =
      std::filesystem::temp_directory_path() / ("junco-weights-" + std::to_string(getpid()));
};

TEST_F(LargeFile, MayBeOverwrittenAfterItIsLoaded) {
  const std::vector models = {Model::load(path), Model::load(path, {.backends = {"reference"}})};
  const Graph graph = Graph::load(path);
  overwrite();
  TensorType type = models[0].inputs()[0].type;
  type.shape[0] = 1;
  Random random(3);
  const Tensor x = random_tensor(random, type);
  const Tensor expected = Session(Model::load(JUNCO_DEMO_MODEL)).run({x})[0];
  for (const Model& model : {models[0], models[1], Model(graph)}) {
    EXPECT_TRUE(same(Session(model).run({x})[0], expected));
  }
}

TEST_F(LargeFile, KeepsItsBytesWhileAnotherThreadOverwritesIt) {
  const Tensor expected = read_file(path);
  MappedFile file(path);
  const Tensor shared = file.bytes();
  std::thread writer([&] { overwrite(); });
  std::this_thread::sleep_for(std::chrono::milliseconds(20));
  EXPECT_EQ(std::memcmp(shared.data(), expected.data(), expected.bytes()), 0);
  file.close();
  writer.join();
  EXPECT_EQ(std::memcmp(shared.data(), expected.data(), expected.bytes()), 0);
}

TEST_F(LargeFile, IsReadWhileItIsOpenForWriting) {
  const std::ofstream writer(path, std::ios::app);
  const Tensor expected = read_file(path);
  const MappedFile file(path);
  overwrite();
  EXPECT_EQ(std::memcmp(file.bytes().data(), expected.data(), expected.bytes()), 0);
}

}  // namespace
}  // namespace junco::test
