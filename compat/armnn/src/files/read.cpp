#include "armnn/src/files/read.hpp"

#include <algorithm>
#include <bit>
#include <map>
#include <set>

#include "armnn/src/files/kinds.hpp"
#include "armnn/src/files/layer_reader.hpp"
#include "armnn/src/held.hpp"
#include "junco/error.hpp"

namespace armnn::detail::files {
namespace {

static_assert(std::endian::native == std::endian::little, "a file's elements are copied as bytes");

flatbuffers::Verifier verifier_of(std::span<const std::uint8_t> file) {
  // Each use of a table takes an offset of its own, unless the file is built to waste our time.
  const auto most_tables = static_cast<flatbuffers::uoffset_t>(file.size() / sizeof(std::uint32_t));
  constexpr flatbuffers::uoffset_t most_depth = 16;
  return {file.data(), file.size(), most_depth, most_tables};
}

/// The first layer that fails the verifier, if the list of layers itself passes.
std::optional<std::size_t> first_damaged_layer(std::span<const std::uint8_t> file) {
  flatbuffers::Verifier verifier = verifier_of(file);
  if (verifier.VerifyOffset(0) == 0) return {};
  const auto* root = flatbuffers::GetRoot<flatbuffers::Table>(file.data());
  if (!root->VerifyTableStart(verifier) || !root->VerifyOffset(verifier, place_of(0))) return {};
  const auto* layers = schema::GetFile(file.data())->layers();
  if (layers == nullptr || !verifier.VerifyVector(layers)) return {};
  for (flatbuffers::uoffset_t i = 0; i < layers->size(); ++i) {
    if (!verifier.VerifyTable(layers->Get(i))) return i;
  }
  return {};
}

const schema::File& verified(std::span<const std::uint8_t> file) {
  check<ParseException>(file.size() < FLATBUFFERS_MAX_BUFFER_SIZE,
                        "a .armnn file has less than 2 GiB, and this has {} bytes", file.size());
  constexpr std::size_t header_bytes = 8;
  if (file.size() >= header_bytes) {
    check<ParseException>(!flatbuffers::BufferHasIdentifier(file.data(), "TFL3"),
                          "expected a .armnn file, but found a TFLite model");
  }
  if (verifier_of(file).VerifyBuffer<schema::File>(nullptr)) return *schema::GetFile(file.data());
  if (const auto layer = first_damaged_layer(file)) {
    fail<ParseException>(
        "the .armnn file is truncated or damaged: the tables of layer {} do not fit its {} bytes",
        *layer, file.size());
  }
  fail<ParseException>(
      "this is no .armnn file, or a damaged one: its first table does not fit its {} bytes",
      file.size());
}

bool is_bound(const schema::Entry& entry) {
  return entry.layer_type() == schema::Kind::Input || entry.layer_type() == schema::Kind::Output;
}

const schema::Binding& binding_of(const schema::Entry& entry) {
  return required(static_cast<const schema::BoundLayer*>(entry.layer())->binding(), "its binding");
}

const schema::Base& base_of(const schema::Entry& entry) {
  const schema::Kind kind = entry.layer_type();
  check<ParseException>(kind != schema::Kind::NONE && kind <= schema::Kind::MAX,
                        "it is of the unknown kind {}", static_cast<int>(kind));
  check<ParseException>(entry.layer() != nullptr, "its table is missing");
  return required(is_bound(entry) ? binding_of(entry).base()
                                  : static_cast<const schema::PlainLayer*>(entry.layer())->base(),
                  "its base");
}

/// A layer's slots of one side, in the order of their indices.
template <class Slot>
std::vector<const Slot*> by_index(const flatbuffers::Vector<flatbuffers::Offset<Slot>>* stored,
                                  const char* side) {
  std::vector<const Slot*> slots(flatbuffers::VectorLength(stored));
  for (flatbuffers::uoffset_t i = 0; i < slots.size(); ++i) {
    const std::uint32_t index = stored->Get(i)->index();
    check<ParseException>(
        index < slots.size() && slots[index] == nullptr,
        "of its {} {} slots, one has the index {}, which is out of range or taken", slots.size(),
        side, index);
    slots[index] = stored->Get(i);
  }
  return slots;
}

// Arm NN passes over input slots on a layer that can have none, and output slots on an Output.
// Handwritten files have them.
std::vector<const schema::InputSlot*> inputs_of(const StoredLayer& layer) {
  const schema::Kind kind = layer.entry->layer_type();
  if (kind == schema::Kind::Input || kind == schema::Kind::Constant) return {};
  return by_index(layer.base->inputs(), "input");
}

std::vector<const schema::OutputSlot*> outputs_of(const StoredLayer& layer) {
  if (layer.entry->layer_type() == schema::Kind::Output) return {};
  return by_index(layer.base->outputs(), "output");
}

class NetworkReader {
 public:
  explicit NetworkReader(std::span<const std::uint8_t> bytes)
      : file_(verified(bytes)), values_(bytes), adder_(*network_, values_) {}

  INetworkPtr read() && {
    check<ParseException>(file_.layers() != nullptr, "the file has no list of layers");
    for (const schema::Entry* entry : *file_.layers()) {
      layers_.push_back({.entry = entry, .base = nullptr, .name = {}, .outputs = {}});
      at(layers_.size() - 1, &NetworkReader::survey);
    }
    added_.resize(layers_.size());
    add_listed(file_.inputs(), schema::Kind::Input);
    for (std::size_t i = 0; i < layers_.size(); ++i) {
      if (!is_bound(*layers_[i].entry)) at(i, &NetworkReader::add);
    }
    add_listed(file_.outputs(), schema::Kind::Output);
    for (std::size_t i = 0; i < layers_.size(); ++i) {
      if (added_[i] != nullptr) at(i, &NetworkReader::connect);
    }
    if (!version(&schema::Versions::has_newer_depthwise)) {
      for (std::size_t i = 0; i < layers_.size(); ++i) at(i, &NetworkReader::reorder_depthwise);
    }
    return std::move(network_);
  }

 private:
  bool version(std::uint32_t (schema::Versions::*feature)() const) const {
    return file_.versions() != nullptr && (file_.versions()->*feature)() > 0;
  }

  /// Takes a step for one layer, and names the layer in any error.
  void at(std::size_t place, void (NetworkReader::*step)(std::size_t)) {
    const auto refuse = [&](const char* why) {
      const StoredLayer& layer = layers_[place];
      if (layer.base == nullptr) fail<ParseException>("layer {}: {}", place, why);
      fail<ParseException>("layer {} ({} \"{}\"): {}", place,
                           schema::EnumNameKind(layer.entry->layer_type()), layer.name, why);
    };
    try {
      (this->*step)(place);
    } catch (const Exception& error) {
      refuse(error.what());
    } catch (const junco::Error& error) {
      refuse(error.what());
    }
  }

  /// Notes what other layers need to know of this one. They may come before it.
  void survey(std::size_t place) {
    StoredLayer& layer = layers_[place];
    layer.base = &base_of(*layer.entry);
    layer.name = flatbuffers::GetString(layer.base->name());
    values_.charge(layer.name.size());
    const auto [first, is_new] = places_.emplace(layer.base->id(), place);
    check<ParseException>(is_new, "it has the id {}, and so has layer {}", first->first,
                          first->second);
    for (const schema::OutputSlot* slot : outputs_of(layer)) {
      layer.outputs.push_back(values_.info(slot->info()));
    }
  }

  /// Only the inputs and outputs that the file lists are part of the network.
  void add_listed(const flatbuffers::Vector<std::int32_t>* ids, schema::Kind kind) {
    const bool are_bindings = version(&schema::Versions::lists_binding_ids);
    std::map<std::int32_t, std::size_t> candidates;
    for (std::size_t i = 0; i < layers_.size(); ++i) {
      const StoredLayer& layer = layers_[i];
      if (layer.entry->layer_type() != kind) continue;
      candidates.emplace(are_bindings ? binding_of(*layer.entry).id()
                                      : static_cast<std::int32_t>(layer.base->id()),
                         i);
    }
    for (const std::int32_t id : values_.list(ids)) {
      const auto found = candidates.find(id);
      check<ParseException>(found != candidates.end(),
                            "the file lists an {} layer with the id {}, but has none",
                            schema::EnumNameKind(kind), id);
      at(found->second, &NetworkReader::add);
    }
  }

  /// The place of the layer that a slot reads from, which has that output slot.
  std::size_t source_of(const schema::InputSlot& slot) const {
    const schema::Source* source = slot.source();
    check<ParseException>(source != nullptr, "input slot {} is not connected", slot.index());
    const auto found = places_.find(source->layer());
    check<ParseException>(found != places_.end(),
                          "input slot {} reads from the id {}, which no layer has", slot.index(),
                          source->layer());
    check<ParseException>(source->slot() < layers_[found->second].outputs.size(),
                          "input slot {} reads from output slot {} of layer {}, which has {}",
                          slot.index(), source->slot(), found->second,
                          layers_[found->second].outputs.size());
    return found->second;
  }

  void add(std::size_t place) {
    StoredLayer& stored = layers_[place];
    const auto inputs = inputs_of(stored);
    std::optional<TensorInfo> input;
    if (!inputs.empty()) {
      const StoredLayer& source = layers_[source_of(*inputs[0])];
      input = inputs[0]->has_own_info() ? values_.info(inputs[0]->own_info())
                                        : source.outputs[inputs[0]->source()->slot()];
    }
    auto& layer = static_cast<Layer&>(*adder_.add(stored, input ? &*input : nullptr));
    const auto open = std::ranges::count(layer.inputs, nullptr, &InputSlot::source);
    check<ParseException>(
        std::cmp_equal(open, inputs.size()) && layer.outputs.size() == stored.outputs.size(),
        "it must have {} input and {} output slots, and has {} and {}", open, layer.outputs.size(),
        inputs.size(), stored.outputs.size());
    for (OutputSlot& slot : layer.outputs) slot.info = stored.outputs[slot.index];
    added_[place] = &layer;
  }

  void connect(std::size_t place) {
    for (const schema::InputSlot* stored : inputs_of(layers_[place])) {
      InputSlot& slot = added_[place]->inputs[stored->index()];
      const std::size_t source = source_of(*stored);
      check<ParseException>(added_[source] != nullptr,
                            "input slot {} reads from layer {}, which is not listed as an input",
                            slot.index, source);
      added_[source]->outputs[stored->source()->slot()].Connect(slot);
      if (stored->has_own_info()) slot.own_info = values_.info(stored->own_info());
    }
  }

  /// From [M, I, H, W] to [1, H, W, I * M].
  void reorder_depthwise(std::size_t place) {
    const Layer* layer = added_[place];
    if (layer == nullptr || layer->type != LayerType::DepthwiseConvolution2d) return;
    Layer& weights = layer->inputs[1].source->owner;
    if (weights.type != LayerType::Constant || !reordered_.insert(&weights).second) return;
    weights.held[0] = to_newer_depthwise(weights.held[0]);
    weights.outputs[0].info = weights.held[0].info;
  }

  const schema::File& file_;
  ValuesReader values_;
  INetworkPtr network_ = INetwork::Create();
  LayerReader adder_;
  std::vector<StoredLayer> layers_;
  std::vector<Layer*> added_;                    // likewise by their places in the file
  std::map<std::uint32_t, std::size_t> places_;  // by their ids
  std::set<const Layer*> reordered_;
};

}  // namespace

INetworkPtr read_network(std::span<const std::uint8_t> file) { return NetworkReader(file).read(); }

}  // namespace armnn::detail::files
