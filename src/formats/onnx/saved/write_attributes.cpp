#include "formats/onnx/saved/write_attributes.hpp"

#include <algorithm>
#include <bit>

#include "core/check.hpp"

namespace junco::formats::onnx::saved {
namespace {

using proto::AttributeType;

template <class T>
bool is_same(T* field, T* usual) {
  return *field == *usual;
}
bool is_same(float* field, float* usual) {
  return std::bit_cast<std::uint32_t>(*field) == std::bit_cast<std::uint32_t>(*usual);
}
bool is_same(const EnumField& field, const EnumField& usual) { return field.get() == usual.get(); }
bool is_same(std::vector<Attribute>* field, std::vector<Attribute>*) { return field->empty(); }

/// The numbers are those of the fields in onnx.proto.
struct AttributeWriter {
  Writer& node;
  DataFile* data;
  const SubgraphWriter& write_subgraph;

  Writer start(std::string_view name, AttributeType type) const {
    Writer attribute(node, 5);
    write_text(attribute, 1, name);
    attribute.add_int32(20, static_cast<int>(type));
    return attribute;
  }

  void write_integer(const std::string& name, std::int64_t value) const {
    start(name, AttributeType::integer).add_int64(3, value);
  }

  void write_string(const std::string& name, std::string_view text) const {
    Writer attribute = start(name, AttributeType::string);
    write_text(attribute, 4, text);
  }

  template <class Values>
  void write_integers(const std::string& name, const Values& values) const {
    start(name, AttributeType::integers).add_packed_int64(8, values.begin(), values.end());
  }

  void write_quantization(const std::string& name, const Quantization& quantization) const {
    if (!quantization) return;
    const auto scales = quantization.scales();
    start(name + ".scales", AttributeType::reals).add_packed_float(7, scales.begin(), scales.end());
    if (std::ranges::any_of(quantization.zero_points(), std::identity())) {
      write_integers(name + ".zero_points", quantization.zero_points());
    }
    if (const std::optional<int> axis = quantization.axis()) write_integer(name + ".axis", *axis);
    if (quantization.block_size() > 0)
      write_integer(name + ".block_size", quantization.block_size());
  }

  void write(const std::string& name, const bool* value) const {
    write_integer(name, *value ? 1 : 0);
  }
  void write(const std::string& name, const std::int64_t* value) const {
    write_integer(name, *value);
  }
  void write(const std::string& name, const std::string* text) const { write_string(name, *text); }
  void write(const std::string& name, const Ints* values) const { write_integers(name, *values); }
  void write(const std::string& name, const DType* dtype) const {
    write_string(name, to_string(*dtype));
  }

  void write(const std::string& name, const float* value) const {
    start(name, AttributeType::real).add_float(2, *value);
  }

  void write(const std::string& name, const EnumField& field) const {
    write_string(name, field.names[field.get()]);
  }

  void write(const std::string& name, const Encoding* encoding) const {
    write(name + ".dtype", &encoding->dtype);
    write_quantization(name, encoding->quantization);
  }

  void write(const std::string& name, const std::optional<Encoding>* encoding) const {
    if (encoding->has_value()) write(name, &**encoding);
  }

  void write(const std::string& name, const Subgraph* subgraph) const {
    Writer attribute = start(name, AttributeType::graph);
    Writer graph(attribute, 6);
    write_subgraph(graph, name, *subgraph);
  }

  void write(const std::string& name, const std::vector<Attribute>* attributes) const {
    for (std::size_t index = 0; index < attributes->size(); ++index) {
      const std::string entry = fmt::format("{}.{}", name, index);
      const auto& [given_name, value] = (*attributes)[index];
      write_string(entry + ".name", given_name);
      if (!value) continue;
      write_quantization(entry + ".value", value.quantization());
      Writer attribute = start(entry + ".value", AttributeType::tensor);
      write_tensor(attribute, 5, "", value, data);
    }
  }
};

}  // namespace

void write_attributes(Writer& node, const Draft& draft, DataFile* data,
                      const SubgraphWriter& write_subgraph) {
  const AttributeWriter writer{node, data, write_subgraph};
  const Draft usual = draft_of(default_op(draft.op_type));
  for (std::size_t index = 0; index < draft.fields.size(); ++index) {
    const Field& field = draft.fields[index];
    std::visit(
        [&]<class Place>(const Place& place) {
          if (!is_same(place, std::get<Place>(usual.fields[index].place))) {
            writer.write(field.name, place);
          }
        },
        field.place);
  }
}

}  // namespace junco::formats::onnx::saved
