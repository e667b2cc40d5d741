#include "backends/plugin/description.hpp"

#include "core/check.hpp"
#include "junco/ops/names.hpp"
#include "ops/support/fields.hpp"

namespace junco::backends::plugin {

static_assert(c_dtype(DType::f32) == JUNCO_FLOAT32 && c_dtype(DType::boolean) == JUNCO_BOOL);

junco_plugin_value* Description::value_of(const TensorType& type, const Tensor& constant) {
  const TensorType& own = *keep(type);
  const Quantization& quantization = own.quantization;
  return keep(junco_plugin_value{.size = sizeof(junco_plugin_value),
                                 .index = 0,
                                 .dtype = c_dtype(own.dtype),
                                 .rank = static_cast<std::size_t>(own.shape.rank()),
                                 .extents = own.shape.begin(),
                                 .bytes = own.bytes(),
                                 .scale_count = quantization.scales().size(),
                                 .scales = quantization.scales().data(),
                                 .zero_points = quantization.zero_points().data(),
                                 .scale_axis = quantization.axis().value_or(-1),
                                 .block_size = quantization.block_size(),
                                 .constant = constant ? keep(constant)->data() : nullptr});
}

const junco_plugin_value* const* Description::values_of(const ir::Graph& graph,
                                                        std::span<const ir::ValueId> ids) {
  std::vector<const junco_plugin_value*> list;
  for (const ir::ValueId id : ids) {
    const junco_plugin_value*& known = values_by_id_[id];
    if (known == nullptr && id != ir::no_value) {
      junco_plugin_value* value = value_of(graph.type(id), graph.values[id].constant);
      value->index = values_.size();
      known = values_.emplace_back(value);
    }
    list.push_back(known);
  }
  return keep(std::move(list))->data();
}

template <class T>
void Description::add_attribute(Attributes& list, const std::string& name, const T& field,
                                const T& usual) {
  const auto add = [&](const std::string& full_name, junco_plugin_kind kind, bool is_default) {
    junco_plugin_attribute* attribute = keep(junco_plugin_attribute{});
    attribute->size = sizeof *attribute;
    attribute->name = keep(full_name)->c_str();
    attribute->kind = kind;
    attribute->is_default = is_default;
    list.push_back(attribute);
    return attribute;
  };
  if constexpr (ops::HasFields<T>) {
    // A struct within an operator has that operator's defaults, which need not be its own.
    [[maybe_unused]] std::string_view names = T::field_names;
    [[maybe_unused]] const std::string prefix = name.empty() ? "" : name + '.';
    [&]<std::size_t... i>(std::index_sequence<i...>) {
      (add_attribute(list, prefix + std::string(ops::take_name(names)), std::get<i>(field.fields()),
                     std::get<i>(usual.fields())),
       ...);
    }(std::make_index_sequence<std::tuple_size_v<decltype(field.fields())>>{});
  } else if constexpr (std::is_same_v<T, std::vector<Attribute>>) {
    for (const Attribute& own : field) {
      add(name + '.' + own.name, JUNCO_PLUGIN_TENSOR, false)->value =
          own.value ? value_of(own.value.type(), own.value) : nullptr;
    }
  } else if constexpr (std::is_same_v<T, Subgraph>) {
    fail<Unsupported>("a plug-in cannot be shown {}", name);  // If and Loop lie between stages
  } else if constexpr (std::is_convertible_v<T, std::optional<Encoding>>) {
    const std::optional<Encoding>& encoding = field;
    add(name, JUNCO_PLUGIN_ENCODING, field == usual)->value =
        encoding ? value_of({encoding->dtype, {}, encoding->quantization}, {}) : nullptr;
  } else if constexpr (std::is_same_v<T, Ints>) {
    junco_plugin_attribute* attribute = add(name, JUNCO_PLUGIN_INTEGERS, field == usual);
    attribute->count = field.size();
    attribute->integers = field.data();
  } else if constexpr (std::is_same_v<T, std::string>) {
    add(name, JUNCO_PLUGIN_TEXT, field == usual)->text = field.c_str();
  } else if constexpr (std::is_same_v<T, DType>) {
    add(name, JUNCO_PLUGIN_INTEGER, field == usual)->integer = c_dtype(field);
  } else if constexpr (std::is_enum_v<T>) {
    add(name, JUNCO_PLUGIN_TEXT, field == usual)->text = name_of(field).data();
  } else if constexpr (std::is_floating_point_v<T>) {
    add(name, JUNCO_PLUGIN_REAL, field == usual)->real = field;
  } else {
    static_assert(std::is_integral_v<T>, "junco/plugin.h has no kind for this field");
    add(name, JUNCO_PLUGIN_INTEGER, field == usual)->integer = field;
  }
}

const junco_plugin_node* Description::node_of(const ir::Graph& graph, const ir::Node& node) {
  Attributes& attributes = *keep(Attributes());
  const std::string_view op = ops::visit_op(*keep(node.op), [&]<class T>(const T& fields) {
    this->add_attribute(attributes, "", fields, T{});
    return T::name;
  });
  return keep(junco_plugin_node{.size = sizeof(junco_plugin_node),
                                .op = op.data(),
                                .name = keep(node.name)->c_str(),
                                .attribute_count = attributes.size(),
                                .attributes = attributes.data(),
                                .input_count = node.inputs.size(),
                                .inputs = values_of(graph, node.inputs),
                                .output_count = node.outputs.size(),
                                .outputs = values_of(graph, node.outputs)});
}

Description::Description(const ir::Graph& graph, std::span<const ir::Node> nodes,
                         std::span<const ir::ValueId> inputs,
                         std::span<const ir::ValueId> outputs) {
  auto& list = *keep(std::vector<const junco_plugin_node*>());
  for (const ir::Node& node : nodes) list.push_back(node_of(graph, node));
  subgraph_ = keep(junco_plugin_subgraph{.size = sizeof(junco_plugin_subgraph),
                                         .node_count = list.size(),
                                         .nodes = list.data(),
                                         .value_count = values_.size(),
                                         .values = keep(values_)->data(),
                                         .input_count = inputs.size(),
                                         .inputs = values_of(graph, inputs),
                                         .output_count = outputs.size(),
                                         .outputs = values_of(graph, outputs)});
}

}  // namespace junco::backends::plugin
