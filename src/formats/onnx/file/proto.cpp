#include "formats/onnx/file/proto.hpp"

#include <algorithm>

#include "formats/onnx/file/message.hpp"

// Each case is a field's number in onnx.proto. A message that is given twice is merged, as
// protobuf requires, by parsing into the same struct.

namespace junco::formats::onnx::proto {
namespace {

std::string_view domain_of(Message& field) {
  const std::string_view domain = field.bytes();
  return domain == "ai.onnx" ? "" : domain;
}

Property parse_property(Bytes bytes) {
  Property property;
  Message::for_each_field("StringStringEntryProto", bytes, [&](Message& field) {
    if (field.number() == 1) property.key = field.bytes();
    if (field.number() == 2) property.value = field.bytes();
  });
  return property;
}

Tensor parse_sparse_initializer(Bytes bytes) {
  return {.name = parse_sparse_tensor(bytes).values.name, .sparse = bytes};
}

Annotation parse_annotation(Bytes bytes) {
  Annotation annotation;
  Message::for_each_field("TensorAnnotation", bytes, [&](Message& field) {
    if (field.number() == 1) annotation.name = field.bytes();
    if (field.number() == 2) annotation.tensors.push_back(parse_property(field.bytes()));
  });
  return annotation;
}

/// Reads a field that may hold an attribute's value, and returns the type that this implies.
AttributeType read_value(Message& field, Attribute& attribute) {
  using enum AttributeType;
  switch (field.number()) {
    case 2: attribute.real = field.scalar<float>(); return real;
    case 3: attribute.integer = field.scalar<std::int64_t>(); return integer;
    case 4: attribute.bytes = field.bytes(); return string;
    case 5: attribute.bytes = field.bytes(); return tensor;
    case 6: attribute.bytes = field.bytes(); return graph;
    case 7: field.append_to(attribute.reals); return reals;
    case 8: field.append_to(attribute.integers); return integers;
    case 9: attribute.strings.push_back(field.bytes()); return strings;
    case 14: attribute.bytes = field.bytes(); return type;
    case 22: attribute.bytes = field.bytes(); return sparse_tensor;
    default: return undefined;
  }
}

Attribute parse_attribute(Bytes bytes) {
  Attribute attribute;
  AttributeType implied = AttributeType::undefined;
  Message::for_each_field("AttributeProto", bytes, [&](Message& field) {
    switch (field.number()) {
      case 1: attribute.name = field.bytes(); break;
      case 20: attribute.type = AttributeType{field.scalar<int>()}; break;
      case 21: attribute.reference = field.bytes(); break;
      default: implied = std::max(implied, read_value(field, attribute));
    }
  });
  if (attribute.type == AttributeType::undefined) attribute.type = implied;  // the oldest files
  return attribute;
}

Node parse_node(Bytes bytes) {
  Node node;
  Message::for_each_field("NodeProto", bytes, [&](Message& field) {
    switch (field.number()) {
      case 1: node.inputs.push_back(field.bytes()); break;
      case 2: node.outputs.push_back(field.bytes()); break;
      case 3: node.name = field.bytes(); break;
      case 4: node.op_type = field.bytes(); break;
      case 5: node.attributes.push_back(parse_attribute(field.bytes())); break;
      case 7: node.domain = domain_of(field); break;
      case 8: node.overload = field.bytes(); break;
    }
  });
  return node;
}

void parse_dimension(Bytes bytes, ValueInfo& info) {
  std::int64_t extent = -1;
  std::string_view name;
  Message::for_each_field("Dimension", bytes, [&](Message& field) {
    if (field.number() == 1) extent = field.scalar<std::int64_t>();
    if (field.number() == 2) name = field.bytes();
  });
  // Some exporters write a negative for a symbol.
  info.dims->push_back(std::max<std::int64_t>(extent, -1));
  info.dim_names.push_back(name);
}

void parse_tensor_type(Bytes bytes, ValueInfo& info) {
  Message::for_each_field("TypeProto.Tensor", bytes, [&](Message& field) {
    if (field.number() == 1) info.elem_type = field.scalar<std::int64_t>();
    if (field.number() != 2) return;
    if (!info.dims) info.dims.emplace();
    Message::for_each_field("TensorShapeProto", field.bytes(), [&](Message& dim) {
      if (dim.number() == 1) parse_dimension(dim.bytes(), info);
    });
  });
}

void parse_type(Bytes bytes, ValueInfo& info) {
  Message::for_each_field("TypeProto", bytes, [&](Message& field) {
    switch (field.number()) {
      case 1: parse_tensor_type(field.bytes(), info); break;
      case 4: info.other_kind = "a sequence"; break;
      case 5: info.other_kind = "a map"; break;
      case 7: info.other_kind = "an opaque value"; break;
      case 8: info.other_kind = "a sparse tensor"; break;
      case 9: info.other_kind = "an optional value"; break;
    }
  });
}

ValueInfo parse_value_info(Bytes bytes) {
  ValueInfo info;
  Message::for_each_field("ValueInfoProto", bytes, [&](Message& field) {
    if (field.number() == 1) info.name = field.bytes();
    if (field.number() == 2) parse_type(field.bytes(), info);
    if (field.number() == 4) info.metadata.push_back(parse_property(field.bytes()));
  });
  return info;
}

void parse_graph(Bytes bytes, Graph& graph) {
  Message::for_each_field("GraphProto", bytes, [&](Message& field) {
    switch (field.number()) {
      case 1: graph.nodes.push_back(parse_node(field.bytes())); break;
      case 2: graph.name = field.bytes(); break;
      case 5: graph.initializers.push_back(parse_tensor(field.bytes())); break;
      case 10: graph.description = field.bytes(); break;
      case 11: graph.inputs.push_back(parse_value_info(field.bytes())); break;
      case 12: graph.outputs.push_back(parse_value_info(field.bytes())); break;
      case 13: graph.value_infos.push_back(parse_value_info(field.bytes())); break;
      case 14: graph.annotations.push_back(parse_annotation(field.bytes())); break;
      case 15: graph.initializers.push_back(parse_sparse_initializer(field.bytes())); break;
      case 16: graph.metadata.push_back(parse_property(field.bytes())); break;
    }
  });
}

Opset parse_opset(Bytes bytes) {
  Opset opset;
  Message::for_each_field("OperatorSetIdProto", bytes, [&](Message& field) {
    if (field.number() == 1) opset.domain = domain_of(field);
    if (field.number() == 2) opset.version = field.scalar<std::int64_t>();
  });
  return opset;
}

Function parse_function(Bytes bytes) {
  Function function;
  const auto port = [](Message& field) {
    ValueInfo info;
    info.name = field.bytes();
    return info;
  };
  Message::for_each_field("FunctionProto", bytes, [&](Message& field) {
    switch (field.number()) {
      case 1: function.name = field.bytes(); break;
      case 4: function.body.inputs.push_back(port(field)); break;
      case 5: function.body.outputs.push_back(port(field)); break;
      case 7: function.body.nodes.push_back(parse_node(field.bytes())); break;
      case 9: function.opsets.push_back(parse_opset(field.bytes())); break;
      case 10: function.domain = domain_of(field); break;
      case 11: function.defaults.push_back(parse_attribute(field.bytes())); break;
      case 13: function.overload = field.bytes(); break;
    }
  });
  return function;
}

}  // namespace

std::optional<std::string_view> find_property(const Properties& properties, std::string_view key) {
  std::optional<std::string_view> found;
  for (const Property& property : properties) {
    if (property.key == key) found = property.value;
  }
  return found;
}

Graph parse_graph(Bytes bytes) {
  Graph graph;
  parse_graph(bytes, graph);
  return graph;
}

Tensor parse_tensor(Bytes bytes) {
  Tensor tensor;
  Message::for_each_field("TensorProto", bytes, [&](Message& field) {
    switch (field.number()) {
      case 1: field.append_to(tensor.dims); break;
      case 2: tensor.data_type = field.scalar<std::int64_t>(); break;
      case 3: tensor.is_segment = true; break;
      case 4: field.append_to(tensor.float_data); break;
      case 5: field.append_to(tensor.int32_data); break;
      case 7: field.append_to(tensor.int64_data); break;
      case 8: tensor.name = field.bytes(); break;
      case 9: tensor.raw_data = field.bytes(); break;
      case 10: field.append_to(tensor.double_data); break;
      case 11: field.append_to(tensor.uint64_data); break;
      case 13: tensor.external_data.push_back(parse_property(field.bytes())); break;
      case 14: tensor.is_external = field.scalar<bool>(); break;
      case 16: tensor.metadata.push_back(parse_property(field.bytes())); break;
    }
  });
  return tensor;
}

SparseTensor parse_sparse_tensor(Bytes bytes) {
  SparseTensor tensor;
  Message::for_each_field("SparseTensorProto", bytes, [&](Message& field) {
    switch (field.number()) {
      case 1: tensor.values = parse_tensor(field.bytes()); break;
      case 2: tensor.indices = parse_tensor(field.bytes()); break;
      case 3: field.append_to(tensor.dims); break;
    }
  });
  return tensor;
}

std::vector<Opset> parse_opsets(Bytes bytes) {
  std::vector<Opset> opsets;
  Message::for_each_field("ModelProto", bytes, [&](Message& field) {
    if (field.number() == 8) opsets.push_back(parse_opset(field.bytes()));
  });
  return opsets;
}

Model parse_model(Bytes bytes) {
  Model model;
  Message::for_each_field("ModelProto", bytes, [&](Message& field) {
    switch (field.number()) {
      case 1: model.ir_version = field.scalar<std::int64_t>(); break;
      case 2: model.producer = field.bytes(); break;
      case 3: model.producer_version = field.bytes(); break;
      case 4: model.domain = field.bytes(); break;
      case 5: model.version = field.scalar<std::int64_t>(); break;
      case 6: model.description = field.bytes(); break;
      case 14: model.metadata.push_back(parse_property(field.bytes())); break;
      case 7: parse_graph(field.bytes(), model.graph ? *model.graph : model.graph.emplace()); break;
      case 25: model.functions.push_back(parse_function(field.bytes())); break;
      case 8: model.opsets.push_back(parse_opset(field.bytes())); break;
    }
  });
  return model;
}

}  // namespace junco::formats::onnx::proto
