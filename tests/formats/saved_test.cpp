#include <set>

#include "core/file.hpp"
#include "formats/onnx/file/proto.hpp"
#include "formats/onnx/saved/fields.hpp"
#include "formats/onnx/saved/save.hpp"
#include "formats/saved_samples.hpp"
#include "support/tensors.hpp"

namespace junco::test {
namespace {

namespace fs = std::filesystem;
namespace saved = formats::onnx::saved;

fs::path version_1() { return fs::path(JUNCO_TEST_DATA) / "saved-v1"; }

std::vector<fs::path> files_in(const fs::path& folder) {
  return {fs::directory_iterator(folder), fs::directory_iterator()};
}

Options with_custom(std::string backend = "cpu") {
  return {.backends = {std::move(backend)}, .operators = {sample_custom()}};
}

/// Each output is followed by a constant that holds its known value.
void expect_known_results(const fs::path& file) {
  for (const std::string backend : {"cpu", "reference"}) {
    const Model model = Model::load(file, with_custom(backend));
    const std::vector<Tensor> results = Session(model).run({});
    for (std::size_t i = 0; i < results.size(); i += 2) {
      const double tolerance = results[i].dtype() == DType::f16 ? 1e-3 : 1e-5;
      EXPECT_TRUE(same(results[i], results[i + 1], tolerance)) << model.outputs()[i].name;
    }
  }
}

void expect_same_ports(std::span<const Port> ports, std::span<const Port> expected) {
  ASSERT_EQ(ports.size(), expected.size());
  for (std::size_t i = 0; i < ports.size(); ++i) {
    EXPECT_EQ(ports[i].name, expected[i].name);
    EXPECT_EQ(ports[i].alias, expected[i].alias);
    EXPECT_EQ(ports[i].type, expected[i].type);
  }
}

void expect_sample_of_ports(const fs::path& file) {
  const Model model = Model::load(file);
  const Model built(sample_of_ports());
  expect_same_ports(model.inputs(), built.inputs());
  expect_same_ports(model.outputs(), built.outputs());
  EXPECT_THAT(model.signatures(), testing::ElementsAre("serve"));
  EXPECT_EQ(ir::Access::graph_of(Graph::load(file)).nodes[0].name, "adder");

  const Quantization halves(0.5F, 1);
  const std::vector inputs = {Tensor::of<std::int8_t>({1, 2}, {3, 4}),
                              Tensor::of<bool>({1}, {true}), Tensor::of<std::uint8_t>({}, {11})};
  Session session(model);
  for (const std::uint8_t total : {15, 25}) {
    const std::vector<Tensor> results = session.run(inputs);
    EXPECT_TRUE(same(results[0], Tensor::of<float>({1, 2}, {1.5F, 14})));
    EXPECT_TRUE(same(results[1], Tensor::of<std::uint8_t>({}, {total}, halves)));
    EXPECT_TRUE(same(results[2], results[1]));
    EXPECT_TRUE(same(results[3], inputs[1]));
    EXPECT_TRUE(same(results[4], Tensor::of<std::int16_t>({2}, {-1, 7}, halves)));
  }
}

TEST(SavedVersion1, GivesItsKnownResults) {
  for (const fs::path& file : files_in(version_1() / "operators")) expect_known_results(file);
  expect_sample_of_ports(version_1() / "ports.onnx");
}

/// Such as "skip of refuse..wrap".
std::string enum_value(const saved::EnumField& field, const std::string& name) {
  return name + " of " + field.names.front() + ".." + field.names.back();
}

/// Notes the operator and the values of its enums.
void note_uses(const Op& op, std::set<std::string>& uses) {
  const saved::Draft draft = saved::draft_of(op);
  uses.emplace(draft.op_type);
  for (const saved::Field& field : draft.fields) {
    if (const auto* choice = std::get_if<saved::EnumField>(&field.place)) {
      uses.insert(enum_value(*choice, choice->names[choice->get()]));
    }
  }
}

TEST(SavedVersion1, UsesEveryOperatorFieldAndEnumValue) {
  std::set<std::string> uses;
  for (const fs::path& file : files_in(version_1() / "operators")) {
    const Graph graph = Graph::load(file, with_custom());
    for (const ir::Node& node : ir::Access::graph_of(graph).nodes) note_uses(node.op, uses);
    const Tensor bytes = read_file(file);
    const auto model =
        formats::onnx::proto::parse_model({static_cast<const char*>(bytes.data()), bytes.bytes()});
    for (const auto& node : model.graph.value().nodes) {
      for (const auto& attribute : node.attributes) {
        uses.insert(std::string(node.op_type).append(".").append(attribute.name));
      }
    }
  }
  const auto expect_use = [&](const std::string& name) {
    const auto found = uses.lower_bound(name);
    EXPECT_TRUE(found != uses.end() && (*found == name || found->starts_with(name + '.'))) << name;
  };
  const auto all = []<class... Ts>(TypeList<Ts...>) {
    return std::vector<Op>{Ts{}...};
  }(Operators{});
  for (const Op& op : all) {
    const saved::Draft draft = saved::draft_of(op);
    expect_use(std::string(draft.op_type));
    for (const saved::Field& field : draft.fields) {
      expect_use(std::string(draft.op_type) + '.' + field.name);
      const auto* choice = std::get_if<saved::EnumField>(&field.place);
      if (!choice) continue;
      for (const char* name : choice->names) expect_use(enum_value(*choice, name));
    }
  }
}

class Saving : public testing::Test {
 protected:
  Saving() { fs::create_directory(folder); }
  ~Saving() override {
    std::error_code ignored;
    fs::remove_all(folder, ignored);
  }

  fs::path folder = testing::TempDir() + "junco-saved-" + std::to_string(std::random_device()());
  fs::path file = folder / "graph.onnx";
};

TEST_F(Saving, KeepsEveryOperator) {
  for (const fs::path& sample : files_in(version_1() / "operators")) {
    Graph::load(sample, with_custom()).save(file);
    expect_known_results(file);
  }
}

TEST_F(Saving, KeepsPortsAndState) {
  sample_of_ports().save(file);
  expect_sample_of_ports(file);
}

TEST_F(Saving, FindsTheKnownExtentsOfAComputedShape) {
  Graph graph;
  const Value x = graph.input("x", {DType::f32, {Shape::unknown, 6}});
  const Value batch = graph.add(Slice{{0}, {1}}, {graph.add(ShapeOf{}, {x})});
  const Value rest = graph.constant(Tensor::of<std::int64_t>({2}, {2, 3}));
  graph.output("y", graph.add(Reshape{}, {x, graph.add(Concat{}, {batch, rest})}));
  graph.save(file);
  EXPECT_EQ(Graph::load(file).outputs().at(0).type.shape, Shape({Shape::unknown, 2, 3}));
}

TEST_F(Saving, KeepsTheSignOfZero) {
  Graph graph;
  graph.output("y", graph.add(Unary{UnaryKind::linear, -0.F}, {graph.input("x", {})}));
  graph.save(file);
  EXPECT_TRUE(std::signbit(ir::Access::graph_of(Graph::load(file)).nodes[0].op.as<Unary>()->alpha));
}

TEST_F(Saving, NamesACustomOperatorThatIsNotGiven) {
  EXPECT_THAT([] { Graph::load(version_1() / "operators" / "control.onnx"); },
              throws<Unsupported>("\"sample.Add\" is not among Options::operators"));
}

/// Saves a graph whose output is 2000 bytes, as if a file could hold only 1000.
Tensor save_large(const fs::path& file, Random& random) {
  Tensor weights = random_tensor(random, {DType::f32, {500}});
  Graph graph;
  graph.output("y", graph.constant(weights));
  saved::save(ir::Access::graph_of(graph), file, 1000);
  return weights;
}

Tensor first_result(const Model& model) { return Session(model).run({})[0]; }

TEST_F(Saving, PutsTheTensorsOfALargeGraphInASecondFile) {
  Random random(1);
  const Tensor weights = save_large(file, random);
  EXPECT_EQ(files_in(folder).size(), 2);
  EXPECT_TRUE(same(first_result(Model::load(file)), weights));
}

TEST_F(Saving, WritesTheSameTensorsOnce) {
  for (int turn = 0; turn < 2; ++turn) {
    Random random(1);
    const Tensor weights = save_large(file, random);
    EXPECT_EQ(files_in(folder).size(), 2);
    EXPECT_TRUE(same(first_result(Model::load(file)), weights));
  }
}

TEST_F(Saving, LeavesTheDataOfAModelThatWasCopied) {
  Random random(1);
  const Tensor weights = save_large(file, random);
  fs::copy_file(file, folder / "copy.onnx");
  const Tensor later_weights = save_large(file, random);
  EXPECT_TRUE(same(first_result(Model::load(file)), later_weights));
  sample_of_ports().save(file);
  EXPECT_TRUE(same(first_result(Model::load(folder / "copy.onnx")), weights));
}

TEST_F(Saving, LeavesTheDataOfAModelThatWasRenamed) {
  Random random(1);
  const Tensor weights = save_large(file, random);
  fs::rename(file, folder / "kept.onnx");
  save_large(file, random);
  save_large(file, random);
  EXPECT_TRUE(same(first_result(Model::load(folder / "kept.onnx")), weights));
}

TEST_F(Saving, BytesNeedAFolderForTheirExternalData) {
  Random random(1);
  const Tensor weights = save_large(file, random);
  const Tensor content = read_file(file);
  const auto bytes = std::as_bytes(content.values<std::uint8_t>());
  EXPECT_THAT([&] { Model::from_bytes(bytes); }, throws<FileError>("Options::data_folder"));
  EXPECT_TRUE(same(first_result(Model::from_bytes(bytes, {.data_folder = folder})), weights));
}

TEST_F(Saving, LeavesNothingBehindWhenItFails) {
  Random random(1);
  fs::create_directory(file);
  EXPECT_THAT([&] { save_large(file, random); }, throws<FileError>("graph.onnx: cannot write"));
  EXPECT_THAT([&] { Graph().save(folder / "absent" / "x"); }, throws<FileError>("cannot write"));
  EXPECT_THAT(files_in(folder), testing::ElementsAre(file));
}

}  // namespace
}  // namespace junco::test
