#include <algorithm>
#include <cctype>
#include <span>
#include <sstream>
#include <string_view>

#include "arm_compute/graph/TypeLoader.h"
#include "arm_compute/graph/TypePrinter.h"
#include "arm_compute/graph/printers/DotGraphPrinter.h"
#include "arm_compute/src/graph/fragment.hpp"

// The names of enumerators, both ways, and the drawing of a graph.

namespace arm_compute {
namespace {

// In the order of their enums.
using EnumNames = std::span<const std::string_view>;
constexpr std::string_view layout_names[] = {"UNKNOWN", "NCHW", "NHWC"};
constexpr std::string_view target_names[] = {"UNSPECIFIED", "Neon", "CL", "CLVK"};
constexpr std::string_view eltwise_names[] = {"Add", "Sub", "Mul", "Max", "Div", "Min"};
constexpr std::string_view method_names[] = {"Default", "GEMM", "Direct", "Winograd"};
constexpr std::string_view depthwise_method_names[] = {"DEFAULT", "GEMV", "Optimized3x3"};
constexpr std::string_view fast_math_names[] = {"Enabled", "Disabled"};
#define JUNCO_ACL_NAME(name) #name,
constexpr std::string_view node_type_names[] = {JUNCO_ACL_NODE_TYPES(JUNCO_ACL_NAME)};
#undef JUNCO_ACL_NAME

template <class Enum>
std::string_view name_among(EnumNames names, Enum value) {
  const auto index = static_cast<size_t>(value);
  return index < names.size() ? names[index] : "?";
}

/// The names before `first` cannot be chosen.
template <class Enum>
Enum value_among(EnumNames names, const std::string& name, size_t first = 0) {
  const auto lower = [](unsigned char letter) { return std::tolower(letter); };
  std::string choices;
  for (size_t i = first; i < names.size(); ++i) {
    if (std::ranges::equal(names[i], name, {}, lower, lower)) return static_cast<Enum>(i);
    choices += fmt::format("{}{}", i > first ? ", " : "", names[i]);
  }
  throw std::invalid_argument(fmt::format("\"{}\" is not one of {}", name, choices));
}

template <class Enum>
std::istream& read_enumerator(std::istream& stream, Enum& value,
                              Enum (*from_name)(const std::string&)) {
  std::string word;
  stream >> word;
  value = from_name(word);
  return stream;
}

/// A string of Graphviz's, with a line for each part that is not empty.
std::string dot_string(std::initializer_list<std::string_view> lines) {
  std::string text;
  for (const std::string_view line : lines) {
    if (!text.empty() && !line.empty()) text += "\\n";
    for (const char letter : line) {
      if (letter == '"' || letter == '\\') text += '\\';
      text += letter;
    }
  }
  return '"' + text + '"';
}

}  // namespace

DataLayout data_layout_from_name(const std::string& name) {
  return value_among<DataLayout>(layout_names, name, 1);
}

std::istream& operator>>(std::istream& stream, DataLayout& layout) {
  return read_enumerator(stream, layout, data_layout_from_name);
}

namespace graph {

Target target_from_name(const std::string& name) {
  return value_among<Target>(target_names, name, 1);
}

ConvolutionMethod Convolution_method_from_name(const std::string& name) {
  return value_among<ConvolutionMethod>(method_names, name);
}

DepthwiseConvolutionMethod depthwise_convolution_method_from_name(const std::string& name) {
  return value_among<DepthwiseConvolutionMethod>(depthwise_method_names, name);
}

std::istream& operator>>(std::istream& stream, Target& target) {
  return read_enumerator(stream, target, target_from_name);
}

std::istream& operator>>(std::istream& stream, ConvolutionMethod& method) {
  return read_enumerator(stream, method, Convolution_method_from_name);
}

std::istream& operator>>(std::istream& stream, DepthwiseConvolutionMethod& method) {
  return read_enumerator(stream, method, depthwise_convolution_method_from_name);
}

std::ostream& operator<<(std::ostream& stream, Target target) {
  return stream << name_among(target_names, target);
}

std::ostream& operator<<(std::ostream& stream, NodeType type) {
  return stream << name_among(node_type_names, type);
}

std::ostream& operator<<(std::ostream& stream, EltwiseOperation operation) {
  return stream << name_among(eltwise_names, operation);
}

std::ostream& operator<<(std::ostream& stream, ConvolutionMethod method) {
  return stream << name_among(method_names, method);
}

std::ostream& operator<<(std::ostream& stream, DepthwiseConvolutionMethod method) {
  return stream << name_among(depthwise_method_names, method);
}

std::ostream& operator<<(std::ostream& stream, FastMathHint hint) {
  return stream << name_among(fast_math_names, hint);
}

void DotGraphPrinter::print(const Graph& graph, std::ostream& stream) {
  stream << "digraph " << dot_string({graph.name()}) << " {\n";
  for (const auto& node : graph.nodes()) {
    if (!node) continue;
    stream << fmt::format("n{} [label = {}];\n", node->id(),
                          dot_string({node->name(), name_among(node_type_names, node->type())}));
  }
  for (const auto& edge : graph.edges()) {
    if (!edge) continue;
    const TensorDescriptor& tensor = edge->tensor()->desc();
    stream << fmt::format(
        "n{} -> n{} [label = {}];\n", edge->producer_id(), edge->consumer_id(),
        dot_string({detail::text_of(tensor.shape), string_from_data_type(tensor.data_type),
                    string_from_data_layout(tensor.layout)}));
  }
  stream << "}\n";
}

}  // namespace graph
}  // namespace arm_compute
