#include <array>
#include <cfenv>
#include <cstdlib>
#include <limits>
#include <thread>

#include "core/file.hpp"
#include "core/resources.hpp"
#include "support/tensors.hpp"

namespace junco::test {
namespace {

constexpr std::int64_t any = Shape::unknown;

Tensor floats(List<float> values) { return Tensor::of({std::ssize(values)}, values); }

/// (a, b) -> (a + b, a), for lists of any length.
Graph adder() {
  Graph graph;
  const Value a = graph.input("a", {DType::f32, {any}});
  graph.output("sum", graph.add(Binary{}, {a, graph.input("b", {DType::f32, {any}})}, "plus"));
  graph.output("first", a);
  return graph;
}

/// Sets JUNCO_ISA for a scope.
class IsaVariable {
 public:
  explicit IsaVariable(const char* value) {
    if (const char* previous = std::getenv(name)) previous_ = previous;
    setenv(name, value, 1);
  }
  ~IsaVariable() { setenv(name, previous_.c_str(), 1); }

 private:
  static constexpr const char* name = "JUNCO_ISA";
  std::string previous_;
};

TEST(Session, ReducesAnEmptyInputThatHasNoAddress) {
  const TensorType type = {DType::f32, {2, 0, 3, 5}};
  Graph graph;
  graph.output("y", graph.add(Reduce{ReduceKind::sum, {1, 3}}, {graph.input("x", type)}));
  const Tensor y = Session(Model(graph)).run({Tensor::view(type, static_cast<void*>(nullptr))})[0];
  EXPECT_EQ(std::ranges::count(y.values<float>(), 0), 6);
}

TEST(Options, AreResolved) {
  const IsaVariable empty("");
  const Options options = Model(adder()).options();
  EXPECT_EQ(options.threads, std::min(usable_cpus(), 256));
  EXPECT_EQ(options.isa, available_isas().back());
  EXPECT_EQ(Model(adder(), {.threads = 100000}).options().threads, 256);

  const IsaVariable portable("portable");
  EXPECT_EQ(Model(adder()).options().isa, "portable");
  EXPECT_EQ(Model(adder(), {.isa = options.isa}).options().isa, options.isa);
}

TEST(Options, AreCheckedBeforeTheFileIsRead) {
  const auto load = [](const Options& options) { return [=] { Model::load("absent", options); }; };
  EXPECT_THAT(load({.threads = -1}), throws<BadInput>("threads is -1, and must be 0 or more"));
  EXPECT_THAT(load({.max_plans = 0}), throws<BadInput>("max_plans is 0, and must be 1 or more"));
  EXPECT_THAT(load({.backends = {}}), throws<BadInput>("the list of backends is empty"));
  EXPECT_THAT(load({.backends = {"cpu", "abacus"}}),
              throws<BadInput>("no backend \"abacus\"; there are cpu, reference"));
  EXPECT_THAT(load({.isa = "z80"}), throws<Unsupported>("set \"z80\"; it has portable"));
  EXPECT_THAT(load({}), throws<FileError>("absent"));

  const IsaVariable variable("z80");
  EXPECT_THAT(load({}), throws<Unsupported>("JUNCO_ISA: this processor has no instruction set"));
}

TEST(Partition, FallsBackUnlessStrict) {
  for (const Op& untuned : {Op(Softmax{.beta = -1}), Op(NonZero{})}) {
    Graph graph;
    const Value x = graph.input("x", {DType::f32, {2, 1}});
    const Value rare = graph.add(untuned, {graph.add(Binary{}, {x, x})}, "rare");
    graph.output("y", graph.add(Pad{{1, 0}}, {graph.add(Reshape{{-1}}, {rare})}));
    const auto run = [&](const Options& options) {
      return Session(Model(graph, options)).run({Tensor::of<float>({2, 1}, {0, 1})})[0];
    };
    const Tensor expected = untuned.as<Softmax>() ? Tensor::of<float>({3}, {0, 1, 1})
                                                  : Tensor::of<std::int64_t>({3}, {0, 1, 0});
    EXPECT_TRUE(same(run({}), expected));
    EXPECT_TRUE(same(run({.backends = {"cpu", "reference"}, .strict = true}), expected));
    EXPECT_TRUE(same(run({.backends = {"reference"}, .strict = true}), expected));
    const auto strictly = [&] { Model(graph, {.strict = true}); };
    EXPECT_THAT(strictly, throws<Unsupported>("\"rare\": cpu cannot run "));
    EXPECT_THAT(strictly, throws<Unsupported>("strict forbids falling back to reference"));
  }
}

TEST(Partition, StrictAllowsWhatDoesNoWorkAtRunTime) {
  Graph graph;
  const Value x = graph.input("x", {DType::f32, {any}});
  graph.output("view", graph.add(Unsqueeze{{0}}, {x}));
  graph.output("folded", graph.add(Cast{DType::f32}, {graph.add(ShapeOf{}, {x})}));
  graph.output("empty", graph.add(Cast{DType::i8}, {graph.input("none", {DType::f32, {0}})}));
  const auto outputs = Session(Model(graph, {.strict = true})).run({floats({5, 6}), floats({})});
  EXPECT_TRUE(same(outputs[0], Tensor::of<float>({1, 2}, {5, 6})));
  EXPECT_TRUE(same(outputs[1], floats({2})));
}

TEST(Session, NamesEachBadArgumentAndCarriesOn) {
  Session session{Model(adder())};
  const Tensor x = floats({1, 2});
  const Tensor y = floats({7, 7});
  const Tensor z = floats({7, 7});
  const Tensor whole = floats({7, 7, 7});
  const Tensor front = Tensor::view(x.type(), whole.mutable_data());
  const Tensor back = Tensor::view(x.type(), &whole.mutable_values<float>()[1]);
  const Tensor ints({DType::i32, {2}});
  const struct {
    std::vector<Tensor> inputs, outputs;
    std::string message;
  } cases[] = {
      {{x}, {y, z}, "expected 2 inputs, got 1"},
      {{x, Tensor()}, {y, z}, "input \"b\": expected float32[?], got no tensor"},
      {{ints, x}, {y, z}, "input \"a\": expected float32[?], got int32[2]"},
      {{x, Tensor({DType::f32, {1, 2}})}, {y, z}, "expected float32[?], got float32[1,2]"},
      {{x, whole}, {y, z}, "add \"plus\": "},
      {{x, x}, {y}, "expected 2 outputs, got 1"},
      {{x, x}, {y, Tensor()}, "output \"first\": expected float32[?], got no tensor"},
      {{x, x}, {y, ints}, "output \"first\": expected float32[?], got int32[2]"},
      {{x, x}, {y, whole}, "output \"first\": expected float32[2], got float32[3]"},
      {{x, x}, {y, Tensor::view(z.type(), z.data())}, "output \"first\" is read-only"},
      {{x, x}, {front, back}, "output \"first\" overlaps output \"sum\""},
      {{x, back}, {y, front}, "output \"first\" overlaps input 1"},
  };
  for (const auto& bad : cases) {
    EXPECT_THAT([&] { session.run(bad.inputs, bad.outputs); }, throws<BadInput>(bad.message));
    EXPECT_TRUE(same(y, floats({7, 7}))) << bad.message;
    EXPECT_TRUE(same(session.run({x, x})[0], floats({2, 4}))) << bad.message;
  }
  EXPECT_THAT([&] { session.run({x, x, x}); }, throws<BadInput>("expected 2 inputs, got 3"));
}

TEST(Session, CarriesOnAfterALaterStageFails) {
  Graph graph;
  const Value found = graph.add(NonZero{}, {graph.input("x", {DType::f32, {2}})});
  graph.output("y", graph.add(Reshape{{2}}, {found}, "pair"));
  Session session{Model(graph)};
  for (int round = 0; round < 2; ++round) {
    EXPECT_THAT([&] { session.run({floats({1, 0})}); }, throws<BadInput>("reshape \"pair\": "));
    EXPECT_TRUE(same(session.run({floats({1, 1})})[0], Tensor::of<std::int64_t>({2}, {0, 1})));
  }
}

TEST(Session, TakesStoredValuesButNoOtherQuantization) {
  Graph graph;
  graph.output("y", graph.add(Dequantize{}, {graph.input("x", {DType::i8, {1}, {0.5F, 1}})}));
  Session session{Model(graph)};
  EXPECT_TRUE(same(session.run({Tensor::of<std::int8_t>({1}, {5})})[0], floats({2})));
  const Tensor other = Tensor::of<std::int8_t>({1}, {5}, {0.25F, 1});
  EXPECT_THAT([&] { session.run({other}); }, throws<BadInput>("scale 0.25"));
}

TEST(Session, UsesItsOwnFloatModeAndRestoresTheCallers) {
  const Tensor one = floats({1, 1});
  const Tensor tiny = floats({1e-10F, 1e-10F});
  std::fesetround(FE_UPWARD);
  Session session{Model(adder())};
  const Tensor sum = session.run({one, tiny})[0];
  EXPECT_THROW(session.run({one, floats({1, 2, 3})}), BadInput);
  const volatile float smallest = std::numeric_limits<float>::min();
  const volatile float rounded_up = 1 + smallest;
  const volatile float subnormal = smallest / 2;
  std::fesetround(FE_TONEAREST);

  EXPECT_TRUE(same(sum, one));
  EXPECT_TRUE(rounded_up > 1);
  EXPECT_TRUE(subnormal > 0);
}

TEST(Model, BlamesItselfForWhatFailsBeforeAnyInput) {
  Graph graph;
  const Value two = graph.constant(Tensor::of<int>({1}, {2}));
  const Value x = graph.input("x", {DType::f32, {5}});
  graph.output("y", graph.add(Reshape{}, {x, graph.add(Binary{}, {two, two})}, "four"));
  for (const char* backend : {"cpu", "reference"}) {
    EXPECT_THAT([&] { Model(graph, {.backends = {backend}}); },
                throws<InvalidModel>("reshape \"four\": cannot reshape [5] to [4]"));
  }
}

TEST(Model, ServesManyThreadsWhileItsPlansComeAndGo) {
  const Model model(adder(), {.threads = 2, .max_plans = 2});
  std::array<std::jthread, 6> threads;
  for (int seed = 0; seed < std::ssize(threads); ++seed) {
    threads[seed] = std::jthread([&model, seed] {
      Random random(seed);
      Session session(model);
      for (int round = 0; round < 30; ++round) {
        const std::int64_t length = pick(random, {1, 2, 3, 100000, 100001});
        const Tensor x = floats(std::vector(length, static_cast<float>(seed + round)));
        const Tensor sum = session.run({x, x})[0];
        EXPECT_EQ(std::ranges::count(sum.values<float>(), 2.F * (seed + round)), length);
      }
    });
  }
}

TEST(Model, OutlivesItsBytesAndItsSessionOutlivesIt) {
  const Tensor file = read_file(JUNCO_DEMO_MODEL).clone();
  const std::span bytes(static_cast<std::byte*>(file.mutable_data()), file.bytes());
  std::optional model = Model::from_bytes(bytes, {.backends = {"reference"}});
  Random random(1);
  const Tensor image = random_tensor(random, model->inputs()[0].type);
  Session session(*model);
  model.reset();
  std::ranges::fill(bytes, std::byte{0});
  EXPECT_TRUE(
      same(session.run({image})[0], Session(Model::load(JUNCO_DEMO_MODEL)).run({image})[0]));
}

TEST(Model, IsUntouchedByLaterChangesToItsGraphAndConstants) {
  const Tensor constant = floats({1});
  Graph graph;
  graph.output("y", graph.constant(constant));
  Session session{Model(graph)};
  constant.mutable_values<float>()[0] = 2;
  graph = adder();
  session.run({})[0].mutable_values<float>()[0] = 3;
  EXPECT_TRUE(same(session.run({})[0], floats({1})));
}

}  // namespace
}  // namespace junco::test
