#include <protozero/pbf_reader.hpp>

#include "armnn/src/protobuf_text.hpp"

// The names and numbers of ONNX's fields, apart from those that spread a model over devices.

namespace armnn::detail {
namespace onnx_text {
namespace {

using enum ProtoField::Kind;

constexpr std::string_view attribute_types =
    "UNDEFINED FLOAT INT STRING TENSOR GRAPH FLOATS INTS STRINGS TENSORS GRAPHS SPARSE_TENSOR "
    "SPARSE_TENSORS TYPE_PROTO TYPE_PROTOS";
/// Those of the releases in which a type was an enum, and so was printed by name.
constexpr std::string_view data_types =
    "UNDEFINED FLOAT UINT8 INT8 UINT16 INT16 INT32 INT64 STRING BOOL FLOAT16 DOUBLE UINT32 UINT64 "
    "COMPLEX64 COMPLEX128 BFLOAT16";

constexpr ProtoField fields[] = {
    {"AttributeProto", "name", 1, bytes},
    {"AttributeProto", "ref_attr_name", 21, bytes},
    {"AttributeProto", "doc_string", 13, bytes},
    {"AttributeProto", "type", 20, integer, attribute_types},
    {"AttributeProto", "f", 2, float32},
    {"AttributeProto", "i", 3, integer},
    {"AttributeProto", "s", 4, bytes},
    {"AttributeProto", "t", 5, message, "TensorProto"},
    {"AttributeProto", "g", 6, message, "GraphProto"},
    {"AttributeProto", "sparse_tensor", 22, message, "SparseTensorProto"},
    {"AttributeProto", "tp", 14, message, "TypeProto"},
    {"AttributeProto", "floats", 7, float32},
    {"AttributeProto", "ints", 8, integer},
    {"AttributeProto", "strings", 9, bytes},
    {"AttributeProto", "tensors", 10, message, "TensorProto"},
    {"AttributeProto", "graphs", 11, message, "GraphProto"},
    {"AttributeProto", "sparse_tensors", 23, message, "SparseTensorProto"},
    {"AttributeProto", "type_protos", 15, message, "TypeProto"},
    {"Dimension", "dim_value", 1, integer},
    {"Dimension", "dim_param", 2, bytes},
    {"Dimension", "denotation", 3, bytes},
    {"FunctionProto", "name", 1, bytes},
    {"FunctionProto", "input", 4, bytes},
    {"FunctionProto", "output", 5, bytes},
    {"FunctionProto", "attribute", 6, bytes},
    {"FunctionProto", "attribute_proto", 11, message, "AttributeProto"},
    {"FunctionProto", "node", 7, message, "NodeProto"},
    {"FunctionProto", "doc_string", 8, bytes},
    {"FunctionProto", "opset_import", 9, message, "OperatorSetIdProto"},
    {"FunctionProto", "domain", 10, bytes},
    {"FunctionProto", "overload", 13, bytes},
    {"FunctionProto", "value_info", 12, message, "ValueInfoProto"},
    {"FunctionProto", "metadata_props", 14, message, "StringStringEntryProto"},
    {"GraphProto", "node", 1, message, "NodeProto"},
    {"GraphProto", "name", 2, bytes},
    {"GraphProto", "initializer", 5, message, "TensorProto"},
    {"GraphProto", "sparse_initializer", 15, message, "SparseTensorProto"},
    {"GraphProto", "doc_string", 10, bytes},
    {"GraphProto", "input", 11, message, "ValueInfoProto"},
    {"GraphProto", "output", 12, message, "ValueInfoProto"},
    {"GraphProto", "value_info", 13, message, "ValueInfoProto"},
    {"GraphProto", "quantization_annotation", 14, message, "TensorAnnotation"},
    {"GraphProto", "metadata_props", 16, message, "StringStringEntryProto"},
    {"Map", "key_type", 1, integer, data_types},
    {"Map", "value_type", 2, message, "TypeProto"},
    {"ModelProto", "ir_version", 1, integer},
    {"ModelProto", "opset_import", 8, message, "OperatorSetIdProto"},
    {"ModelProto", "producer_name", 2, bytes},
    {"ModelProto", "producer_version", 3, bytes},
    {"ModelProto", "domain", 4, bytes},
    {"ModelProto", "model_version", 5, integer},
    {"ModelProto", "doc_string", 6, bytes},
    {"ModelProto", "graph", 7, message, "GraphProto"},
    {"ModelProto", "metadata_props", 14, message, "StringStringEntryProto"},
    {"ModelProto", "training_info", 20, message, "TrainingInfoProto"},
    {"ModelProto", "functions", 25, message, "FunctionProto"},
    {"NodeProto", "input", 1, bytes},
    {"NodeProto", "output", 2, bytes},
    {"NodeProto", "name", 3, bytes},
    {"NodeProto", "op_type", 4, bytes},
    {"NodeProto", "domain", 7, bytes},
    {"NodeProto", "overload", 8, bytes},
    {"NodeProto", "attribute", 5, message, "AttributeProto"},
    {"NodeProto", "doc_string", 6, bytes},
    {"NodeProto", "metadata_props", 9, message, "StringStringEntryProto"},
    {"Opaque", "domain", 1, bytes},
    {"Opaque", "name", 2, bytes},
    {"OperatorSetIdProto", "domain", 1, bytes},
    {"OperatorSetIdProto", "version", 2, integer},
    {"Optional", "elem_type", 1, message, "TypeProto"},
    {"Segment", "begin", 1, integer},
    {"Segment", "end", 2, integer},
    {"Sequence", "elem_type", 1, message, "TypeProto"},
    {"SparseTensor", "elem_type", 1, integer, data_types},
    {"SparseTensor", "shape", 2, message, "TensorShapeProto"},
    {"SparseTensorProto", "values", 1, message, "TensorProto"},
    {"SparseTensorProto", "indices", 2, message, "TensorProto"},
    {"SparseTensorProto", "dims", 3, integer},
    {"StringStringEntryProto", "key", 1, bytes},
    {"StringStringEntryProto", "value", 2, bytes},
    {"Tensor", "elem_type", 1, integer, data_types},
    {"Tensor", "shape", 2, message, "TensorShapeProto"},
    {"TensorAnnotation", "tensor_name", 1, bytes},
    {"TensorAnnotation", "quant_parameter_tensor_names", 2, message, "StringStringEntryProto"},
    {"TensorProto", "dims", 1, integer},
    {"TensorProto", "data_type", 2, integer, data_types},
    {"TensorProto", "segment", 3, message, "Segment"},
    {"TensorProto", "float_data", 4, float32},
    {"TensorProto", "int32_data", 5, integer},
    {"TensorProto", "string_data", 6, bytes},
    {"TensorProto", "int64_data", 7, integer},
    {"TensorProto", "name", 8, bytes},
    {"TensorProto", "doc_string", 12, bytes},
    {"TensorProto", "raw_data", 9, bytes},
    {"TensorProto", "external_data", 13, message, "StringStringEntryProto"},
    {"TensorProto", "data_location", 14, integer, "DEFAULT EXTERNAL"},
    {"TensorProto", "double_data", 10, float64},
    {"TensorProto", "uint64_data", 11, integer},
    {"TensorProto", "metadata_props", 16, message, "StringStringEntryProto"},
    {"TensorShapeProto", "dim", 1, message, "Dimension"},
    {"TrainingInfoProto", "initialization", 1, message, "GraphProto"},
    {"TrainingInfoProto", "algorithm", 2, message, "GraphProto"},
    {"TrainingInfoProto", "initialization_binding", 3, message, "StringStringEntryProto"},
    {"TrainingInfoProto", "update_binding", 4, message, "StringStringEntryProto"},
    {"TypeProto", "tensor_type", 1, message, "Tensor"},
    {"TypeProto", "sequence_type", 4, message, "Sequence"},
    {"TypeProto", "map_type", 5, message, "Map"},
    {"TypeProto", "optional_type", 9, message, "Optional"},
    {"TypeProto", "sparse_tensor_type", 8, message, "SparseTensor"},
    {"TypeProto", "opaque_type", 7, message, "Opaque"},
    {"TypeProto", "denotation", 6, bytes},
    {"ValueInfoProto", "name", 1, bytes},
    {"ValueInfoProto", "type", 2, message, "TypeProto"},
    {"ValueInfoProto", "doc_string", 3, bytes},
    {"ValueInfoProto", "metadata_props", 4, message, "StringStringEntryProto"},
};

}  // namespace
}  // namespace onnx_text

std::string encode_onnx(std::string_view text) {
  const auto encode = [](std::string_view part) {
    return encode_protobuf(part, onnx_text::fields, "ModelProto");
  };
  std::string model = encode(text);
  // Arm NN reads no operator set, so handwritten models name none. Its operators are those of 11.
  constexpr std::uint32_t opset_import = 8;
  if (!protozero::pbf_reader(model).next(opset_import))
    model += encode("opset_import { version: 11 }");
  return model;
}

}  // namespace armnn::detail
