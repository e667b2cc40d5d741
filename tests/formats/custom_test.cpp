#include <flatbuffers/flexbuffers.h>
#include <protozero/pbf_writer.hpp>

#include "formats/tflite_model.hpp"
#include "support/tensors.hpp"

namespace junco::test {
namespace {

/// Adds its attribute "step" to each element.
Custom increment(std::string name) {
  return {
      .op_name = std::move(name),
      .infer = [](List<TensorType> operands, List<Attribute>) { return std::vector{operands[0]}; },
      .run =
          [](List<Tensor> operands, List<Tensor> results, List<Attribute> attributes) {
            const auto step = std::ranges::find(attributes, "step", &Attribute::name)
                                  ->value.values<std::int64_t>()[0];
            std::ranges::transform(operands[0].values<float>(),
                                   results[0].mutable_values<float>().begin(),
                                   [&](float x) { return x + static_cast<float>(step); });
          }};
}

void expect_increment_by_five(std::span<const std::byte> file, const std::string& name) {
  EXPECT_THAT([&] { Model::from_bytes(file); }, throws<Unsupported>(name));
  Session session(Model::from_bytes(file, {.operators = {increment(name)}}));
  EXPECT_TRUE(
      same(session.run({Tensor::of<float>({2}, {1, 2})})[0], Tensor::of<float>({2}, {6, 7})));
}

TEST(CustomOperators, GetTheirOptionsFromATfliteFile) {
  flexbuffers::Builder options;
  options.Map([&] { options.Int("step", 5); });
  options.Finish();
  TfliteModel model;
  model.add(schema::Builtin::CUSTOM, {model.input({DType::f32, {2}})}, {DType::f32, {2}});
  model.codes[0].custom_name = "Increment";
  model.operators[0].custom_options = options.GetBuffer();
  const Bytes file = model.bytes();
  expect_increment_by_five(std::as_bytes(std::span(file)), "Increment");
}

/// A protobuf field that holds a number, text or a message.
template <class T>
std::string field(protozero::pbf_tag_type tag, const T& value) {
  std::string bytes;
  protozero::pbf_writer writer(bytes);
  if constexpr (std::is_integral_v<T>) {
    writer.add_int64(tag, value);
  } else {
    writer.add_string(tag, value);
  }
  return bytes;
}

TEST(CustomOperators, GetTheirAttributesFromAnOnnxFile) {
  const std::string step = field(1, "step") + field(3, 5) + field(20, 2);
  const std::string node =
      field(1, "x") + field(2, "y") + field(4, "Increment") + field(5, step) + field(7, "mine");
  const std::string floats = field(2, field(1, field(1, 1)));
  const std::string graph =
      field(1, node) + field(11, field(1, "x") + floats) + field(12, field(1, "y") + floats);
  const std::string file = field(1, 8) + field(7, graph) + field(8, field(1, "mine") + field(2, 1));
  expect_increment_by_five(std::as_bytes(std::span(file)), "mine.Increment");
}

}  // namespace
}  // namespace junco::test
