#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

// The part of ONNX's messages that the reader uses, as the file has them: well formed, but free to
// say anything. Text and bytes point into the file. A message that could nest without end is left
// as bytes for its user to parse, so parsing never recurses.

namespace junco::formats::onnx::proto {

using Bytes = std::string_view;

struct Property {
  std::string_view key;
  std::string_view value;
};
using Properties = std::vector<Property>;

/// The value of the last property with that key.
std::optional<std::string_view> find_property(const Properties& properties, std::string_view key);

struct Tensor {
  std::string_view name = {};
  std::int64_t data_type = 0;
  std::vector<std::int64_t> dims = {};
  std::optional<Bytes> raw_data = {};
  std::vector<float> float_data = {};
  std::vector<double> double_data = {};
  /// Also holds the narrower integers, booleans, and the bits of 16-bit floats.
  std::vector<std::int32_t> int32_data = {};
  std::vector<std::int64_t> int64_data = {};
  /// Also holds uint32.
  std::vector<std::uint64_t> uint64_data = {};
  bool is_external = false;
  bool is_segment = false;
  Properties external_data = {};
  Properties metadata = {};
  /// The message of a sparse initializer, of which only the name is read here.
  std::optional<Bytes> sparse = {};
};

struct SparseTensor {
  Tensor values;
  Tensor indices;
  std::vector<std::int64_t> dims;
};

/// The values are the format's.
enum class AttributeType {
  undefined,
  real,
  integer,
  string,
  tensor,
  graph,
  reals,
  integers,
  strings,
  tensors,
  graphs,
  sparse_tensor,
  sparse_tensors,
  type,
  types,
};

struct Attribute {
  std::string_view name;
  AttributeType type = AttributeType::undefined;
  float real = 0;
  std::int64_t integer = 0;
  Bytes bytes;  ///< of a string, a tensor, a sparse tensor, a graph or a type
  std::vector<float> reals;
  std::vector<std::int64_t> integers;
  std::vector<Bytes> strings;
  /// If not empty, it stands for this attribute of the function that holds the node.
  std::string_view reference;
};

struct Node {
  std::string_view name;
  std::string_view domain;  ///< empty for the default one
  std::string_view op_type;
  std::string_view overload;
  /// An empty name is an optional operand or result that is left out.
  std::vector<std::string_view> inputs;
  std::vector<std::string_view> outputs;
  std::vector<Attribute> attributes;
};

struct ValueInfo {
  std::string_view name;
  /// Empty for a dense tensor; else such as "a sequence".
  std::string_view other_kind;
  std::int64_t elem_type = 0;
  /// Empty if the rank is unknown. An extent that is symbolic or missing is -1.
  std::optional<std::vector<std::int64_t>> dims;
  Properties metadata = {};
  /// One for each of `dims`: its symbol, or empty.
  std::vector<std::string_view> dim_names = {};
};

/// Names the tensors that hold another's quantization.
struct Annotation {
  std::string_view name;
  Properties tensors;
};

struct Graph {
  std::vector<Node> nodes;
  std::vector<Tensor> initializers;
  std::vector<ValueInfo> inputs;
  std::vector<ValueInfo> outputs;
  std::vector<ValueInfo> value_infos;
  std::vector<Annotation> annotations = {};
  Properties metadata = {};
  std::string_view name = {};
  std::string_view description = {};
};

struct Opset {
  std::string_view domain;  ///< empty for the default one
  std::int64_t version = 0;
};

struct Function {
  std::string_view domain;
  std::string_view name;
  std::string_view overload;
  Graph body;  ///< its ports have only names
  std::vector<Attribute> defaults;
  std::vector<Opset> opsets;
};

struct Model {
  std::int64_t ir_version = 0;
  std::vector<Opset> opsets;
  std::optional<Graph> graph;
  std::vector<Function> functions;
  std::string_view producer = {};
  std::string_view producer_version = {};
  std::string_view domain = {};
  std::optional<std::int64_t> version = {};
  std::string_view description = {};
  Properties metadata = {};
};

// These throw InvalidModel for bytes that are not such a message.
Model parse_model(Bytes bytes);
Graph parse_graph(Bytes bytes);
Tensor parse_tensor(Bytes bytes);
SparseTensor parse_sparse_tensor(Bytes bytes);
/// Only a model's imports, which is quick.
std::vector<Opset> parse_opsets(Bytes bytes);

}  // namespace junco::formats::onnx::proto
