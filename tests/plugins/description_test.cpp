#include <map>

#include <fmt/format.h>

#include "spy.hpp"
#include "support/expect.hpp"

namespace junco::test {
namespace {

std::string text_of(const junco_plugin_value* value) {
  if (value == nullptr) return "none";
  std::string text =
      fmt::format("{}[{}]", value->dtype, fmt::join(std::span(value->extents, value->rank), ","));
  for (std::size_t i = 0; i < value->scale_count; ++i) {
    text += fmt::format(" {}/{}", value->scales[i], value->zero_points[i]);
  }
  if (value->scale_axis >= 0) text += fmt::format(" along {}", value->scale_axis);
  if (const auto* bytes = static_cast<const std::int8_t*>(value->constant)) {
    text += fmt::format(" = {}", fmt::join(std::span(bytes, value->bytes), ","));
  }
  return text;
}

std::string text_of(const junco_plugin_attribute& attribute) {
  switch (attribute.kind) {
    case JUNCO_PLUGIN_INTEGER: return std::to_string(attribute.integer);
    case JUNCO_PLUGIN_INTEGERS:
      return fmt::format("{}", fmt::join(std::span(attribute.integers, attribute.count), ","));
    case JUNCO_PLUGIN_REAL: return fmt::format("{}", attribute.real);
    case JUNCO_PLUGIN_TEXT: return attribute.text;
    default: return text_of(attribute.value);
  }
}

class Description : public SpiedPlugin {
 protected:
  /// What the plug-in is shown of the graph's one node. An attribute at its default has a `*`.
  std::vector<std::string> shown() {
    std::vector<std::string> lines;
    on_claim = [&](const junco_plugin_node& node, junco_plugin_error*) {
      lines.push_back(fmt::format("{} {}", node.op, node.name));
      for (const auto* attribute : std::span(node.attributes, node.attribute_count)) {
        lines.push_back(fmt::format("{}{} {}", attribute->name, attribute->is_default ? "*" : "",
                                    text_of(*attribute)));
      }
      for (const auto* in : std::span(node.inputs, node.input_count)) lines.push_back(text_of(in));
      lines.push_back(text_of(node.outputs[0]));
      return JUNCO_UNSUPPORTED;
    };
    const Model model(graph, {.backends = {"spy"}});
    return lines;
  }

  Graph graph;
};

TEST_F(Description, HasEveryFieldAndTheQuantization) {
  const Value x = graph.input("x", {DType::i8, {1, 4, 6, 1}, {0.5F, 3}});
  const Encoding by_channel = {DType::i8, Quantization::per_axis(0, {0.25F, 2.0F})};
  const Value weights = graph.constant(tensor(by_channel, {2, 1, 1, 1}, {7, -8}));
  const Conv conv = {.strides = {1, 2},
                     .padding = Padding::same,
                     .activation = Activation::relu6(),
                     .output = int8(0.125F, -1)};
  graph.output("y", graph.add(conv, {x, weights}, "stem"));
  EXPECT_THAT(shown(),
              testing::ElementsAre("conv stem", "strides 1,2", "dilations* ", "padding same",
                                   "pads_before* ", "pads_after* ", "groups* 1",
                                   "activation.kind clamp", "activation.alpha* 0",
                                   "activation.beta 6", "output 5[] 0.125/-1", "5[1,4,6,1] 0.5/3",
                                   "5[2,1,1,1] 0.25/0 2/0 along 0 = 7,-8", "5[1,4,3,2] 0.125/-1"));
}

TEST_F(Description, HasACustomOperatorsNameAndAttributes) {
  const Custom op = {
      "acme.Warp",
      [](List<TensorType> types, List<Attribute>) { return std::vector<TensorType>{types[0]}; },
      [](List<Tensor>, List<Tensor>, List<Attribute>) {},
      {{"turns", Tensor::of<std::int8_t>({2}, {4, 5})}}};
  graph.output("y", graph.add(op, {graph.input("x", {DType::f32, {3}})}, "warp"));
  EXPECT_THAT(shown(), testing::ElementsAre("custom warp", "op_name acme.Warp",
                                            "attributes.turns 5[2] = 4,5", "1[3]", "1[3]"));
}

}  // namespace
}  // namespace junco::test
