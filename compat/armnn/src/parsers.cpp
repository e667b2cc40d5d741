#include <algorithm>
#include <filesystem>
#include <set>

#include "armnn/src/network.hpp"
#include "armnn/src/program.hpp"
#include "armnn/src/protobuf_text.hpp"
#include "armnn/src/raise/raise.hpp"
#include "armnn/src/tflite/repairs.hpp"
#include "armnn/src/types.hpp"
#include "armnnOnnxParser/IOnnxParser.hpp"
#include "armnnTfLiteParser/ITfLiteParser.hpp"
#include "armnnUtils/Filesystem.hpp"
#include "junco/error.hpp"
#include "junco/function.hpp"
#include "junco/session.hpp"

namespace armnn::detail {
namespace {

using Shapes = std::map<std::string, TensorShape>;

std::vector<std::string> names_of(const std::vector<Binding>& bindings) {
  std::vector<std::string> names(bindings.size());
  std::ranges::transform(bindings, names.begin(), &Binding::name);
  return names;
}

BindingPointInfo find_binding(const std::vector<Binding>& bindings, const std::string& name,
                              const char* role) {
  const auto found = std::ranges::find(bindings, name, &Binding::name);
  if (found != bindings.end()) return {found->id, found->info};
  std::string known;
  for (const Binding& binding : bindings) known += fmt::format(" \"{}\"", binding.name);
  fail<ParseException>("the model has no {} named \"{}\"; it has{}", role, name, known);
}

std::vector<Binding> bindings_of(const std::vector<junco::Port>& ports, bool are_constant) {
  std::vector<Binding> bindings;
  for (const junco::Port& port : ports) {
    std::optional<TensorInfo> info = to_armnn(port.type);
    check<ParseException>(info.has_value(), "\"{}\" is {}, which no DataType stands for", port.name,
                          to_string(port.type));
    info->SetConstant(are_constant);
    bindings.push_back({static_cast<LayerBindingId>(bindings.size()), port.name, *info});
  }
  return bindings;
}

void fix_input_shapes(std::vector<junco::Port>& inputs, const Shapes& shapes) {
  for (const auto& [name, shape] : shapes) find_binding(bindings_of(inputs, true), name, "input");
  for (junco::Port& input : inputs) {
    const junco::Shape open = input.type.shape;
    const auto given = shapes.find(input.name);
    input.type.shape =
        given != shapes.end() ? to_junco(given->second) : input.default_shape.value_or(open);
    const auto fits = [](std::int64_t allowed, std::int64_t extent) {
      return allowed < 0 || allowed == extent;
    };
    check<ParseException>(!open.has_rank() || std::ranges::equal(open, input.type.shape, fits),
                          "input \"{}\" is {}, so it cannot be {}", input.name, to_string(open),
                          to_string(input.type.shape));
  }
}

/// The values whose shapes depend on the elements of a tensor, and so differ from run to run.
std::set<junco::Value> varying_values(const junco::Graph& graph) {
  std::set<junco::Value> varying;
  for (const junco::Graph::Node& node : graph.nodes()) {
    const bool varies = node.op.as<junco::NonZero>() || node.op.as<junco::Unique>() ||
                        node.op.as<junco::NonMaxSuppression>() ||
                        std::ranges::any_of(node.operands, [&](junco::Value value) {
                          return varying.contains(value);
                        });
    for (const junco::Value result : node.results) {
      if (varies && !graph.type(result).shape.is_static()) varying.insert(result);
    }
  }
  return varying;
}

/// The results for inputs whose elements are all `number`. None if the model refuses those.
std::vector<junco::Tensor> trial_run(junco::Session& session,
                                     const std::vector<junco::Port>& inputs, std::uint8_t number) {
  std::vector<junco::Tensor> tensors;
  for (const junco::Port& input : inputs) {
    junco::Tensor bytes({junco::DType::u8, input.type.shape});
    std::ranges::fill(bytes.mutable_values<std::uint8_t>(), number);
    tensors.push_back(junco::apply(junco::Cast{input.type.dtype}, {bytes}, {.threads = 1})
                          .reinterpret(input.type));
  }
  try {
    return session.run(tensors);
  } catch (const junco::BadInput&) {
    return {};
  }
}

/// Learns the outputs' open extents from a run on zeros, or else on ones, which an integer division
/// takes. If the model refuses both, they stay open.
void fix_output_shapes(const junco::Graph& graph, const std::vector<junco::Port>& inputs,
                       std::vector<junco::Port>& outputs) {
  const auto is_whole = [](const junco::Port& port) { return port.type.shape.is_static(); };
  if (std::ranges::all_of(outputs, is_whole) || !std::ranges::all_of(inputs, is_whole)) return;
  junco::Session session(junco::Model(graph, {.threads = 1}));
  std::vector<junco::Tensor> results = trial_run(session, inputs, 0);
  if (results.empty()) results = trial_run(session, inputs, 1);
  if (results.empty()) return;
  const std::set<junco::Value> varying = varying_values(graph);
  const std::vector<junco::Value> values = graph.output_values();
  for (std::size_t i = 0; i < outputs.size(); ++i) {
    if (!varying.contains(values[i])) outputs[i].type.shape = results[i].shape();
  }
}

/// As in Arm NN, an output has the shape that its file declares: where that only arranges the same
/// elements otherwise, and where the trial runs have found none.
void trust_output_shapes(const junco::Graph& graph, std::span<const tflite::Declared> declared,
                         std::vector<junco::Port>& outputs) {
  if (declared.size() != outputs.size()) return;
  const std::set<junco::Value> varying = varying_values(graph);
  const std::vector<junco::Value> values = graph.output_values();
  for (std::size_t i = 0; i < outputs.size(); ++i) {
    const junco::Shape& wanted = declared[i].shape;
    junco::Shape& found = outputs[i].type.shape;
    if (!wanted.has_rank() || varying.contains(values[i])) continue;
    // An open port takes its shape from a run's tensor, so that must be the true one.
    const bool is_open = !graph.type(values[i]).shape.is_static();
    const bool is_same = wanted.elements() == found.elements() && !is_open;
    if (is_same || (is_open && found.elements() <= 0)) found = wanted;
  }
}

/// To Arm NN's parser, int8 without a zero point is a type of its own.
std::vector<Binding> with_symmetry(std::vector<Binding> bindings,
                                   std::span<const tflite::Declared> declared) {
  for (std::size_t i = 0; i < std::min(bindings.size(), declared.size()); ++i) {
    TensorInfo& info = bindings[i].info;
    if (declared[i].is_symmetric && info.GetDataType() == DataType::QAsymmS8)
      info.SetDataType(DataType::QSymmS8);
  }
  return bindings;
}

/// Makes a network of the graph that `read` gives, and keeps what was read in `last`.
template <class Read>
INetworkPtr parse(std::shared_ptr<const Parsed>& last, const Shapes& shapes, const Read& read,
                  const tflite::Repaired& file = {}) {
  last.reset();
  try {
    junco::Graph graph = read({});
    std::vector<junco::Port> inputs = graph.inputs();
    std::vector<junco::Port> outputs = graph.outputs();
    fix_input_shapes(inputs, shapes);
    fix_output_shapes(graph, inputs, outputs);
    trust_output_shapes(graph, file.outputs, outputs);
    Parsed parsed = {std::move(graph), with_symmetry(bindings_of(inputs, true), file.inputs),
                     with_symmetry(bindings_of(outputs, false), file.outputs)};
    if (raise::has_detection(parsed.graph)) {
      parsed.with_detection = read(raise::options_that_keep_detection());
    }
    last = std::make_shared<const Parsed>(std::move(parsed));
  } catch (const junco::FileError& error) {
    throw FileNotFoundException(error.what());
  } catch (const junco::Error& error) {
    throw ParseException(error.what());
  }
  INetworkPtr network = INetwork::Create();
  Access::network_of(*network).parsed = last;
  return network;
}

INetworkPtr parse_file(std::shared_ptr<const Parsed>& last, const char* path, const Shapes& shapes,
                       const tflite::Repaired& file = {}) {
  check(path != nullptr, "the model's path is null");
  const auto read = [&](const junco::Options& options) {
    return junco::Graph::load(path, options);
  };
  return parse(last, shapes, read, file);
}

INetworkPtr parse_bytes(std::shared_ptr<const Parsed>& last, std::span<const std::uint8_t> bytes,
                        const Shapes& shapes, const tflite::Repaired& file = {}) {
  check<ParseException>(!bytes.empty(), "the model has no bytes");
  const auto read = [&](const junco::Options& options) {
    return junco::Graph::from_bytes(std::as_bytes(bytes), options);
  };
  return parse(last, shapes, read, file);
}

INetworkPtr parse_text(std::shared_ptr<const Parsed>& last, std::string_view text,
                       const Shapes& shapes) {
  return parse(last, shapes, [&](const junco::Options& options) {
    const std::string bytes = encode_onnx(text);
    return junco::Graph::from_bytes(std::as_bytes(std::span(bytes)), options);
  });
}

std::string text_of_file(const char* path) {
  check(path != nullptr, "the model's path is null");
  try {
    return armnnUtils::Filesystem::ReadFileContentsIntoString(path);
  } catch (const RuntimeException& error) {
    throw FileNotFoundException(error.what());
  }
}

/// Looks the file over, and then leaves it to the reader, which maps it, unless it needs repairs.
INetworkPtr parse_tflite_file(std::shared_ptr<const Parsed>& last, const char* path) {
  check(path != nullptr, "the model's path is null");
  std::error_code error;
  const std::filesystem::file_status status = std::filesystem::status(path, error);
  check(!exists(status) || is_regular_file(status), "{} is not a regular file", path);
  const tflite::Repaired file = tflite::repair_file(path);
  return file.bytes.empty() ? parse_file(last, path, {}, file)
                            : parse_bytes(last, file.bytes, {}, file);
}

}  // namespace
}  // namespace armnn::detail

namespace armnnTfLiteParser {

namespace detail = armnn::detail;

ITfLiteParser* ITfLiteParser::CreateRaw(const armnn::Optional<TfLiteParserOptions>& /*options*/) {
  return new ITfLiteParser;
}
ITfLiteParserPtr ITfLiteParser::Create(const armnn::Optional<TfLiteParserOptions>& options) {
  return {CreateRaw(options), &Destroy};
}
void ITfLiteParser::Destroy(ITfLiteParser* parser) { delete parser; }

armnn::INetworkPtr ITfLiteParser::CreateNetworkFromBinaryFile(const char* path) {
  return detail::parse_tflite_file(parsed_, path);
}

armnn::INetworkPtr ITfLiteParser::CreateNetworkFromBinary(const std::vector<std::uint8_t>& bytes) {
  const detail::tflite::Repaired file = detail::tflite::repair(bytes);
  return detail::parse_bytes(parsed_, file.bytes.empty() ? bytes : file.bytes, {}, file);
}

std::size_t ITfLiteParser::GetSubgraphCount() const { return parsed_ ? 1 : 0; }

const detail::Parsed& ITfLiteParser::parsed(std::size_t subgraph) const {
  detail::check<armnn::ParseException>(parsed_ != nullptr, "no model has been read");
  detail::check<armnn::ParseException>(subgraph == 0, "the model has only subgraph 0, not {}",
                                       subgraph);
  return *parsed_;
}

std::vector<std::string> ITfLiteParser::GetSubgraphInputTensorNames(std::size_t subgraph) const {
  return detail::names_of(parsed(subgraph).inputs);
}

std::vector<std::string> ITfLiteParser::GetSubgraphOutputTensorNames(std::size_t subgraph) const {
  return detail::names_of(parsed(subgraph).outputs);
}

BindingPointInfo ITfLiteParser::GetNetworkInputBindingInfo(std::size_t subgraph,
                                                           const std::string& name) const {
  return detail::find_binding(parsed(subgraph).inputs, name, "input");
}

BindingPointInfo ITfLiteParser::GetNetworkOutputBindingInfo(std::size_t subgraph,
                                                            const std::string& name) const {
  return detail::find_binding(parsed(subgraph).outputs, name, "output");
}

}  // namespace armnnTfLiteParser

namespace armnnOnnxParser {

namespace detail = armnn::detail;

IOnnxParser* IOnnxParser::CreateRaw() { return new IOnnxParser; }
IOnnxParserPtr IOnnxParser::Create() { return {CreateRaw(), &Destroy}; }
void IOnnxParser::Destroy(IOnnxParser* parser) { delete parser; }

armnn::INetworkPtr IOnnxParser::CreateNetworkFromBinaryFile(const char* path,
                                                            const Shapes& inputs) {
  return detail::parse_file(parsed_, path, inputs);
}

armnn::INetworkPtr IOnnxParser::CreateNetworkFromBinary(const std::vector<std::uint8_t>& bytes,
                                                        const Shapes& inputs) {
  return detail::parse_bytes(parsed_, bytes, inputs);
}

armnn::INetworkPtr IOnnxParser::CreateNetworkFromTextFile(const char* path, const Shapes& inputs) {
  return detail::parse_text(parsed_, detail::text_of_file(path), inputs);
}

armnn::INetworkPtr IOnnxParser::CreateNetworkFromString(const std::string& text,
                                                        const Shapes& inputs) {
  detail::check(!text.empty(), "the model's text is empty");
  return detail::parse_text(parsed_, text, inputs);
}

const detail::Parsed& IOnnxParser::parsed() const {
  detail::check<armnn::ParseException>(parsed_ != nullptr, "no model has been read");
  return *parsed_;
}

BindingPointInfo IOnnxParser::GetNetworkInputBindingInfo(const std::string& name) const {
  return detail::find_binding(parsed().inputs, name, "input");
}

BindingPointInfo IOnnxParser::GetNetworkOutputBindingInfo(const std::string& name) const {
  return detail::find_binding(parsed().outputs, name, "output");
}

}  // namespace armnnOnnxParser
