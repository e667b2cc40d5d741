#include <array>
#include <filesystem>
#include <thread>

#include "c/owned.hpp"
#include "support/expect.hpp"

namespace junco::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

using OwnedOptions = Owned<junco_options, junco_options_destroy>;
using OwnedModel = Owned<junco_model, junco_model_destroy>;
using OwnedSession = Owned<junco_session, junco_session_destroy>;
using OwnedTensor = Owned<junco_tensor, junco_tensor_destroy>;

std::span<const std::int64_t> extents_of(const junco_type* type) {
  return {junco_type_extents(type), static_cast<std::size_t>(junco_type_rank(type))};
}

/// A model that adds its input of [?,2] floats to a total of [1,2].
class RunningTotal : public testing::Test {
 protected:
  void SetUp() override {
    Graph graph;
    const Value total = graph.state("total", floats({1, 2}, {0, 0}));
    const Value x = graph.input("x", {DType::f32, {unknown, 2}});
    const Value next =
        graph.add(Binary{}, {total, graph.add(Reduce{.axes = {0}, .keep_axes = true}, {x})});
    graph.update(total, next);
    graph.output("sum", next);
    const std::string path = testing::TempDir() + "junco_running_total.onnx";
    graph.save(path);
    ASSERT_EQ(junco_model_load(path.c_str(), nullptr, &model.handle), JUNCO_OK);
    std::filesystem::remove(path);
    ASSERT_EQ(junco_session_create(model.handle, &session.handle), JUNCO_OK);
    const std::array<std::int64_t, 2> extents = {2, 2};
    ASSERT_EQ(junco_tensor_create(JUNCO_FLOAT32, extents.data(), 2, values.data(), &input.handle),
              JUNCO_OK);
  }

  std::vector<float> run() {
    OwnedTensor output;
    EXPECT_EQ(junco_session_run(session.handle, &input.handle, 1, &output.handle, 1), JUNCO_OK);
    const auto* sums = static_cast<const float*>(junco_tensor_data(output.handle));
    return {sums, sums + junco_tensor_bytes(output.handle) / sizeof(float)};
  }

  std::array<float, 4> values = {1, 2, 10, 20};
  OwnedModel model;
  OwnedSession session;
  OwnedTensor input;
};

TEST_F(RunningTotal, DescribesItsPorts) {
  EXPECT_EQ(junco_model_input_count(model.handle), 1);
  EXPECT_STREQ(junco_model_output_name(model.handle, 0), "sum");
  const junco_type* type = junco_model_input_type(model.handle, 0);
  EXPECT_EQ(junco_type_dtype(type), JUNCO_FLOAT32);
  EXPECT_TRUE(std::ranges::equal(extents_of(type), std::array{-1, 2}));
  EXPECT_EQ(junco_type_scale_count(type), 0);
  EXPECT_EQ(junco_model_input_name(model.handle, 1), nullptr);
  EXPECT_EQ(junco_model_output_type(model.handle, 1), nullptr);
}

TEST_F(RunningTotal, KeepsStateAndOutlivesItsModel) {
  junco_model_destroy(std::exchange(model.handle, nullptr));
  EXPECT_THAT(run(), ElementsAre(11, 22));
  values[0] = 100;  // the tensor is a view
  EXPECT_THAT(run(), ElementsAre(121, 44));
  EXPECT_EQ(junco_session_reset(session.handle), JUNCO_OK);
  EXPECT_THAT(run(), ElementsAre(110, 22));
}

TEST_F(RunningTotal, WritesIntoTheCallersMemory) {
  std::array<float, 2> sums{};
  const std::array<std::int64_t, 2> extents = {1, 2};
  OwnedTensor output;
  ASSERT_EQ(junco_tensor_create(JUNCO_FLOAT32, extents.data(), 2, sums.data(), &output.handle),
            JUNCO_OK);
  EXPECT_EQ(junco_session_run_into(session.handle, &input.handle, 1, &output.handle, 1), JUNCO_OK);
  EXPECT_THAT(sums, ElementsAre(11, 22));
}

TEST_F(RunningTotal, AFailedCallChangesNothing) {
  OwnedTensor scalar;
  OwnedTensor output;
  ASSERT_EQ(junco_tensor_create(JUNCO_INT8, nullptr, 0, nullptr, &scalar.handle), JUNCO_OK);
  EXPECT_EQ(junco_session_run(session.handle, &scalar.handle, 1, &output.handle, 1),
            JUNCO_BAD_INPUT);
  EXPECT_THAT(junco_last_error(), HasSubstr("input \"x\": expected float32[?,2], got int8[]"));
  EXPECT_EQ(junco_session_run(session.handle, &output.handle, 1, &output.handle, 1),
            JUNCO_BAD_INPUT);
  EXPECT_EQ(junco_session_run(session.handle, &input.handle, 1, &output.handle, 2),
            JUNCO_BAD_INPUT);
  EXPECT_EQ(junco_session_run(session.handle, nullptr, 1, &output.handle, 1), JUNCO_BAD_INPUT);
  EXPECT_EQ(junco_session_select(session.handle, "other"), JUNCO_BAD_INPUT);
  EXPECT_EQ(output.handle, nullptr);
  EXPECT_THAT(run(), ElementsAre(11, 22));
}

TEST_F(RunningTotal, IsCancelledUntilItIsResumed) {
  OwnedTensor output;
  junco_session_cancel(session.handle);
  EXPECT_EQ(junco_session_run(session.handle, &input.handle, 1, &output.handle, 1),
            JUNCO_CANCELLED);
  junco_session_resume(session.handle);
  EXPECT_EQ(junco_session_set_timeout(session.handle, -1), JUNCO_BAD_INPUT);
  EXPECT_EQ(junco_session_set_timeout(session.handle, 1000), JUNCO_OK);
  EXPECT_THAT(run(), ElementsAre(11, 22));
  EXPECT_EQ(junco_model_warning_count(model.handle), 0);
  EXPECT_EQ(junco_model_warning(model.handle, 0), nullptr);
}

TEST(C, TakesLimits) {
  for (const auto& [key, value, status] : {std::tuple{"max_memory", "1000", JUNCO_UNSUPPORTED},
                                           {"max_memory", "5000000000", JUNCO_OK},
                                           {"max_nodes", "2", JUNCO_UNSUPPORTED},
                                           {"timeout_seconds", "1e-9", JUNCO_CANCELLED}}) {
    OwnedOptions options;
    ASSERT_EQ(junco_options_create(&options.handle), JUNCO_OK);
    ASSERT_EQ(junco_options_set(options.handle, key, value), JUNCO_OK);
    OwnedModel model;
    EXPECT_EQ(junco_model_load(JUNCO_DEMO_MODEL, options.handle, &model.handle), status) << key;
  }
}

TEST(C, ShowsQuantizationAndSignatures) {
  const Model native = Model::load(JUNCO_DEMO_MODEL);
  OwnedModel model;
  OwnedModel again;
  ASSERT_EQ(junco_model_load(JUNCO_DEMO_MODEL, nullptr, &model.handle), JUNCO_OK);
  ASSERT_EQ(junco_model_signature_count(model.handle), 1);
  ASSERT_EQ(junco_model_signature(model.handle, junco_model_signature_name(model.handle, 0),
                                  &again.handle),
            JUNCO_OK);
  const junco_type* type = junco_model_input_type(again.handle, 0);
  ASSERT_EQ(junco_type_scale_count(type), 1);
  EXPECT_EQ(junco_type_dtype(type), JUNCO_UINT8);
  EXPECT_EQ(junco_type_scales(type)[0], native.inputs()[0].type.quantization.scale());
  EXPECT_EQ(junco_type_zero_points(type)[0], native.inputs()[0].type.quantization.zero_point());
  EXPECT_EQ(junco_version(), version());
}

TEST(C, EachKindOfErrorHasItsStatus) {
  OwnedModel model;
  OwnedTensor tensor;
  EXPECT_EQ(junco_model_load("gone.onnx", nullptr, &model.handle), JUNCO_FILE_ERROR);
  EXPECT_THAT(junco_last_error(), HasSubstr("gone.onnx"));
  EXPECT_EQ(junco_model_from_bytes("junk", 4, nullptr, &model.handle), JUNCO_INVALID_MODEL);
  const std::array<std::int64_t, 9> extents = {std::int64_t{1} << 47};
  EXPECT_EQ(junco_tensor_create(JUNCO_INT8, extents.data(), 9, nullptr, &tensor.handle),
            JUNCO_UNSUPPORTED);
  EXPECT_EQ(junco_tensor_create(JUNCO_INT8, extents.data(), 1, nullptr, &tensor.handle),
            JUNCO_OUT_OF_MEMORY);
  EXPECT_EQ(junco_tensor_create(0, nullptr, 0, nullptr, &tensor.handle), JUNCO_BAD_INPUT);
  EXPECT_EQ(model.handle, nullptr);
  EXPECT_EQ(tensor.handle, nullptr);
}

TEST(C, OptionsAreText) {
  OwnedOptions options;
  OwnedModel model;
  ASSERT_EQ(junco_options_create(&options.handle), JUNCO_OK);
  EXPECT_EQ(junco_options_set(options.handle, "threads", "2x"), JUNCO_BAD_INPUT);
  EXPECT_EQ(junco_options_set(options.handle, "speed", "1"), JUNCO_BAD_INPUT);
  EXPECT_EQ(junco_options_set(options.handle, "backends", "cpu,npu"), JUNCO_OK);
  EXPECT_NE(junco_model_load(JUNCO_DEMO_MODEL, options.handle, &model.handle), JUNCO_OK);
  EXPECT_THAT(junco_last_error(), HasSubstr("\"npu\""));
  EXPECT_EQ(junco_options_set(options.handle, "backends", "cpu,reference"), JUNCO_OK);
  EXPECT_EQ(junco_options_set(options.handle, "precision", "f8"), JUNCO_OK);
  EXPECT_NE(junco_model_load(JUNCO_DEMO_MODEL, options.handle, &model.handle), JUNCO_OK);
  EXPECT_THAT(junco_last_error(), HasSubstr("\"f8\""));
  EXPECT_EQ(junco_options_set(options.handle, "precision", "f32"), JUNCO_OK);
  EXPECT_EQ(junco_model_load(JUNCO_DEMO_MODEL, options.handle, &model.handle), JUNCO_OK);
}

TEST(C, OptionsGiveAnInputAnotherShape) {
  OwnedOptions options;
  OwnedModel usual;
  OwnedModel resized;
  ASSERT_EQ(junco_options_create(&options.handle), JUNCO_OK);
  EXPECT_EQ(junco_options_set(options.handle, "seed", "18446744073709551615"), JUNCO_OK);
  EXPECT_EQ(junco_options_set(options.handle, "seed", "-1"), JUNCO_BAD_INPUT);
  ASSERT_EQ(junco_model_load(JUNCO_DEMO_MODEL, nullptr, &usual.handle), JUNCO_OK);
  EXPECT_EQ(junco_model_input_axis_name(usual.handle, 0, 0), nullptr);
  EXPECT_EQ(junco_model_property(usual.handle, "names"), nullptr);

  const std::array<std::int64_t, 4> extents = {3, 48, 48, 3};
  const char* name = junco_model_input_name(usual.handle, 0);
  ASSERT_EQ(junco_options_set_input_shape(options.handle, name, extents.data(), 4), JUNCO_OK);
  ASSERT_EQ(junco_model_load(JUNCO_DEMO_MODEL, options.handle, &resized.handle), JUNCO_OK);
  EXPECT_EQ(extents_of(junco_model_output_type(resized.handle, 0))[0], 3);
  ASSERT_EQ(junco_options_set_input_shape(options.handle, "absent", nullptr, 0), JUNCO_OK);
  EXPECT_EQ(junco_model_load(JUNCO_DEMO_MODEL, options.handle, &usual.handle), JUNCO_BAD_INPUT);
  EXPECT_THAT(junco_last_error(), HasSubstr("no input \"absent\""));
}

TEST(C, NullIsRefusedOrGivesNothing) {
  EXPECT_EQ(junco_model_load(JUNCO_DEMO_MODEL, nullptr, nullptr), JUNCO_BAD_INPUT);
  EXPECT_EQ(junco_options_set(nullptr, "threads", "1"), JUNCO_BAD_INPUT);
  EXPECT_EQ(junco_session_reset(nullptr), JUNCO_BAD_INPUT);
  EXPECT_EQ(junco_session_run_into(nullptr, nullptr, 0, nullptr, 0), JUNCO_BAD_INPUT);
  EXPECT_EQ(junco_type_dtype(junco_model_input_type(nullptr, 0)), 0);
  EXPECT_EQ(junco_type_scales(junco_tensor_type(nullptr)), nullptr);
  EXPECT_EQ(junco_tensor_data(nullptr), nullptr);
}

TEST(C, EachThreadHasItsOwnMessage) {
  EXPECT_EQ(junco_session_reset(nullptr), JUNCO_BAD_INPUT);
  std::thread([] { EXPECT_STREQ(junco_last_error(), ""); }).join();
  EXPECT_STREQ(junco_last_error(), "session is NULL");
}

}  // namespace
}  // namespace junco::test
