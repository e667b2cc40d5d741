#include "armnn_models/opening.hpp"

#include <algorithm>
#include <charconv>
#include <map>

#include <fmt/core.h>

#include "armnnDeserializer/IDeserializer.hpp"
#include "armnnOnnxParser/IOnnxParser.hpp"
#include "armnnTfLiteParser/ITfLiteParser.hpp"
#include "input/armnn_file.hpp"
#include "io/input_file.hpp"
#include "io/text.hpp"
#include "messages.hpp"

namespace junco::cli {
namespace {

/// Moves those that the user has listed to the front.
void put_first(std::vector<Terminal>& all, const std::vector<std::string>& first,
               const char* role) {
  auto next = all.begin();
  for (const std::string& name : first) {
    const auto found = std::ranges::find(next, all.end(), name, &Terminal::name);
    if (found == all.end()) {
      std::vector<std::string> names(all.size());
      std::ranges::transform(all, names.begin(), &Terminal::name);
      throw BadInput(fmt::format("\"{}\" is listed twice, or is not among the model's {}, {}", name,
                                 role, io::quoted_list(names)));
    }
    std::rotate(next++, found, found + 1);
  }
}

/// A layer without a name goes by its binding id.
struct TerminalFinder final : armnn::IStrategy {
  void ExecuteStrategy(const armnn::IConnectableLayer* layer,
                       const armnn::BaseDescriptor& /*descriptor*/,
                       const std::vector<armnn::ConstTensor>& /*constants*/, const char* name,
                       armnn::LayerBindingId id) override {
    const std::string label = *name != 0 ? name : std::to_string(id);
    if (layer->GetType() == armnn::LayerType::Input) {
      inputs.push_back({label, id, layer->GetOutputSlot(0).GetTensorInfo()});
    } else if (layer->GetType() == armnn::LayerType::Output) {
      outputs.push_back({label, id, layer->GetInputSlot(0).GetTensorInfo()});
    }
  }

  std::vector<Terminal> inputs;
  std::vector<Terminal> outputs;
};

OpenedModel deserialized(const std::string& path) {
  const Tensor file = io::read_whole_file(path);
  const auto bytes = file.values<std::uint8_t>();
  try {
    armnn::INetworkPtr network =
        armnnDeserializer::IDeserializer::Create()->CreateNetworkFromBinary(
            std::vector(bytes.begin(), bytes.end()));
    TerminalFinder finder;
    network->ExecuteStrategy(finder);
    return {std::move(network), finder.inputs, finder.outputs};
  } catch (const armnn::Exception& error) {
    throw InvalidModel(path + ": " + error.what());
  }
}

// Each parser reads both formats. Only one lists the names, and only the other takes shapes.
OpenedModel parsed(const std::string& path) {
  const auto lister = armnnTfLiteParser::ITfLiteParser::Create();
  OpenedModel model = {lister->CreateNetworkFromBinaryFile(path.c_str()), {}, {}};
  for (const std::string& name : lister->GetSubgraphInputTensorNames(0)) {
    const auto [id, info] = lister->GetNetworkInputBindingInfo(0, name);
    model.inputs.push_back({name, id, info});
  }
  for (const std::string& name : lister->GetSubgraphOutputTensorNames(0)) {
    const auto [id, info] = lister->GetNetworkOutputBindingInfo(0, name);
    model.outputs.push_back({name, id, info});
  }
  return model;
}

void parse_with_shapes(const std::string& path,
                       const std::map<std::string, armnn::TensorShape>& shapes,
                       OpenedModel& model) {
  const auto shaper = armnnOnnxParser::IOnnxParser::Create();
  model.network = shaper->CreateNetworkFromBinaryFile(path.c_str(), shapes);
  for (Terminal& input : model.inputs) {
    input.info = shaper->GetNetworkInputBindingInfo(input.name).second;
  }
  for (Terminal& output : model.outputs) {
    output.info = shaper->GetNetworkOutputBindingInfo(output.name).second;
  }
}

}  // namespace

Extents parse_shape(const std::string& text) {
  Extents shape;
  const char* end = text.data() + text.size();
  for (const char* next = text.data(); next != end;) {
    const auto [stop, error] = std::from_chars(next, end, shape.emplace_back());
    if (error != std::errc() || (stop != end && *stop != ',')) {
      throw UsageError(fmt::format(
          "--input-tensor-shape: expected extents such as 1,224,224,3, got \"{}\"", text));
    }
    next = stop == end ? end : stop + 1;
  }
  return shape;
}

OpenedModel open_model(const std::string& path, const std::vector<std::string>& input_names,
                       const std::vector<Extents>& input_shapes,
                       const std::vector<std::string>& output_names) {
  const bool is_armnn = is_armnn_file(path);
  OpenedModel model = is_armnn ? deserialized(path) : parsed(path);
  put_first(model.inputs, input_names, "inputs");
  put_first(model.outputs, output_names, "outputs");
  if (input_shapes.empty()) return model;

  if (input_shapes.size() != model.inputs.size() && input_shapes.size() != input_names.size()) {
    throw BadInput(fmt::format("the model has {} inputs, but -s gives {} shapes",
                               model.inputs.size(), input_shapes.size()));
  }
  std::map<std::string, armnn::TensorShape> shapes;
  for (std::size_t i = 0; i < input_shapes.size(); ++i) {
    const Terminal& input = model.inputs[i];
    const armnn::TensorShape shape(input_shapes[i].size(), input_shapes[i].data());
    if (is_armnn && shape != input.info.GetShape()) {
      throw BadInput(fmt::format("-s cannot change the shape of \"{}\": a .armnn file's are fixed",
                                 input.name));
    }
    shapes.emplace(input.name, shape);
  }
  if (!is_armnn) parse_with_shapes(path, shapes, model);
  return model;
}

}  // namespace junco::cli
