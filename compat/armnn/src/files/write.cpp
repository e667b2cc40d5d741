#include "armnn/src/files/write.hpp"

#include <map>
#include <optional>

#include "armnn/src/files/kinds.hpp"
#include "armnn/src/files/storable.hpp"
#include "armnn/src/files/values_writer.hpp"
#include "armnn/src/held.hpp"

namespace armnn::detail::files {
namespace {

struct Tags {
  schema::Kind kind;
  schema::Label label;
};

Tags tags_of(LayerType type) {
  switch (type) {
#define X(Name, ...) \
  case LayerType::Name: return {schema::Kind::Name, schema::Label::Name};
#define JUNCO_TAGS(Name) X(Name, )
    JUNCO_BARE_LAYERS(JUNCO_TAGS)
    JUNCO_ARITHMETIC_LAYERS(X)
    JUNCO_DESCRIBED_LAYERS(JUNCO_TAGS)
    JUNCO_ELABORATE_LAYERS(JUNCO_TAGS)
    JUNCO_TAGS(Constant)
    JUNCO_TAGS(Input)
    JUNCO_TAGS(Output)
    JUNCO_TAGS(QuantizedLstm)
#undef JUNCO_TAGS
#undef X
    default: fail("the file format has no such layer");
  }
}

/// Arm NN 20.08 cannot read an ElementwiseUnary. These kinds, which have no descriptor, become one
/// when any release reads them.
std::optional<Tags> older_tags_of(const Layer& layer) {
  if (layer.type != LayerType::ElementwiseUnary) return {};
  switch (layer.parameters<ElementwiseUnaryDescriptor>().m_Operation) {
    case UnaryOperation::Abs: return Tags{schema::Kind::Abs, schema::Label::Abs};
    case UnaryOperation::Rsqrt: return Tags{schema::Kind::Rsqrt, schema::Label::Rsqrt};
    default: return {};
  }
}

class NetworkWriter {
 public:
  std::vector<std::uint8_t> write(const Storable& storable) && {
    // Each id is the layer's place too, since Arm NN's reader takes the one for the other.
    for (const Layer& layer : storable.network->layers) ids_.emplace(&layer, ids_.size());
    std::vector<Offset<schema::Entry>> entries;
    std::vector<std::int32_t> inputs;
    std::vector<std::int32_t> outputs;
    for (const Layer& layer : storable.network->layers) {
      try {
        entries.push_back(entry(layer));
      } catch (const InvalidArgumentException& error) {
        fail("{}: {}", layer.description(), error.what());
      }
      if (layer.type == LayerType::Input) inputs.push_back(layer.binding);
      if (layer.type == LayerType::Output) outputs.push_back(layer.binding);
    }
    const auto versions = schema::CreateVersions(out_, 1, storable.has_newer_depthwise ? 1 : 0,
                                                 storable.has_weights_on_slots ? 1 : 0);
    schema::FinishFileBuffer(out_,
                             schema::CreateFileDirect(out_, &entries, &inputs, &outputs, versions));
    return {out_.GetBufferPointer(), out_.GetBufferPointer() + out_.GetSize()};
  }

 private:
  Offset<schema::Entry> entry(const Layer& layer) {
    const std::optional<Tags> older = older_tags_of(layer);
    const auto [kind, label] = older.value_or(tags_of(layer.type));
    std::vector<Offset<void>> fields = {base(layer, label)};
    if (!older && !layer.descriptor->IsNull()) fields.push_back(descriptor(layer));
    if (is_lstm(layer.type)) {
      fields.push_back(lstm_tensors(layer));
    } else {
      for (const Held& held : layer.held) fields.push_back(values_.tensor(held).Union());
    }
    return schema::CreateEntry(out_, kind, table_of(fields));
  }

  /// A table with these as its first fields.
  Offset<void> table_of(const std::vector<Offset<void>>& fields) {
    const flatbuffers::uoffset_t start = out_.StartTable();
    for (std::size_t i = 0; i < fields.size(); ++i) out_.AddOffset(place_of(i), fields[i]);
    return out_.EndTable(start);
  }

  Offset<void> base(const Layer& layer, schema::Label label) {
    std::vector<Offset<schema::InputSlot>> inputs;
    inputs.reserve(layer.inputs.size());
    for (const InputSlot& slot : layer.inputs) {
      const schema::Source source(ids_.at(&slot.source->owner), slot.source->index);
      inputs.push_back(schema::CreateInputSlot(out_, slot.index, &source, slot.own_info.has_value(),
                                               slot.own_info ? values_.info(*slot.own_info).o : 0));
    }
    std::vector<Offset<schema::OutputSlot>> outputs;
    outputs.reserve(layer.outputs.size());
    for (const OutputSlot& slot : layer.outputs) {
      outputs.push_back(
          schema::CreateOutputSlot(out_, slot.index, values_.info(slot.GetTensorInfo())));
    }
    const auto table = schema::CreateBaseDirect(out_, ids_.at(&layer), layer.name.c_str(), label,
                                                &inputs, &outputs);
    const bool is_bound = layer.type == LayerType::Input || layer.type == LayerType::Output;
    return is_bound ? schema::CreateBinding(out_, table, layer.binding).Union() : table.Union();
  }

  Offset<void> descriptor(const Layer& layer) {
    switch (layer.type) {
      // The schema says which table each kind has.
#define X(Name)                                                                              \
  case LayerType::Name: {                                                                    \
    using Pointer = decltype(std::declval<schema::Entry>().layer_as_##Name()->descriptor()); \
    return values_.descriptor<std::remove_cv_t<std::remove_pointer_t<Pointer>>>(             \
        layer.parameters<Name##Descriptor>());                                               \
  }
      JUNCO_DESCRIBED_LAYERS(X)
      JUNCO_ELABORATE_LAYERS(X)
#undef X
      default: fail("the file format has no descriptor for it");
    }
  }

  Offset<void> lstm_tensors(const Layer& layer) {
    std::vector<Offset<void>> fields;
    for (const std::size_t place : file_order(layer.type)) {
      const bool is_used = is_in_use(layer.type, *layer.descriptor, place);
      check(!is_used || layer.held[place].bytes, "a tensor that it needs was not given");
      fields.push_back(values_.tensor(layer.held[place]).Union());
    }
    return table_of(fields);
  }

  flatbuffers::FlatBufferBuilder out_;
  ValuesWriter values_{out_};
  std::map<const Layer*, std::uint32_t> ids_;
};

}  // namespace

std::vector<std::uint8_t> write_network(const Network& network) {
  return NetworkWriter().write(storable_form(network));
}

}  // namespace armnn::detail::files
