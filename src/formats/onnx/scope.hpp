#pragma once

#include <map>

#include "formats/blockers.hpp"
#include "formats/frame.hpp"
#include "formats/onnx/operation.hpp"

namespace junco::formats::onnx {

template <class T>
using ByName = std::map<std::string_view, T>;

/// What a name stands for. Sequences and optional values exist only while reading.
struct Item {
  enum class Kind { tensor, sequence, open_sequence, nothing };

  Item(ir::ValueId tensor) : kind(tensor == ir::no_value ? Kind::nothing : Kind::tensor) {
    if (kind == Kind::tensor) values = {tensor};
  }
  static Item sequence(Results tensors);

  // These throw Unsupported for an item of another kind.
  ir::ValueId tensor() const;
  const Results& tensors() const;

  bool is_sequence() const { return kind == Kind::sequence || kind == Kind::open_sequence; }

  Kind kind;
  Results values;
  DType dtype = DType::f32;      ///< of an empty sequence
  std::optional<int> rank = {};  ///< of an open sequence's tensors, once it may have any
  bool is_packed = false;        ///< in the file, it is integers of 2 or 4 bits
};

using Items = std::vector<Item>;

/// What all the scopes of a model share.
struct Reading {
  Reading(const proto::Model& parsed, const Source& source)
      : model(parsed), operators(source.operators), files(source) {}

  const proto::Model& model;
  std::span<const Custom> operators;
  ExternalData files;
  Blockers blockers;
  int depth = 0;
  std::int64_t random_nodes = 0;
};

/// Converts one graph or one call of a function. It goes on after a node that cannot run, to find
/// the others.
class Scope {
 public:
  /// The model's graph.
  Scope(Reading& reading, Frame& frame);

  Reading& reading() const { return reading_; }
  Frame& frame() const { return frame_; }

  void bind(std::string_view name, Item item) { items_.insert_or_assign(name, std::move(item)); }
  /// The nodes, once the inputs are bound.
  void read_nodes();
  Item find(std::string_view name);

  /// Reads a graph attribute of one of this scope's nodes into `frame`, and returns its outputs.
  Items read_subgraph(const proto::Graph& graph, Frame& frame, const Items& inputs);

 private:
  Scope(Reading& reading, Frame& frame, const proto::Graph& source);

  bool defines(std::string_view name) const;
  /// The likely type of a value that a blocker has left uncomputed.
  TensorType stand_in(std::string_view name) const;
  std::int64_t opset_of(const proto::Node& node) const;
  Items read_body(const Items& inputs);
  void read_node(std::size_t index);
  proto::Node with_references_resolved(proto::Node node) const;
  Items convert(const proto::Node& node);
  Items call(const proto::Function& function, const proto::Node& node, Items operands);

  Reading& reading_;
  Frame& frame_;
  const proto::Graph& source_;
  Scope* outer_ = nullptr;  // whose names this one sees
  ByName<std::int64_t> opsets_;
  /// The attributes of the call that this scope is in; null outside functions.
  const ByName<const proto::Attribute*>* arguments_ = nullptr;
  ByName<const proto::Tensor*> initializers_;
  ByName<const proto::ValueInfo*> declarations_;
  std::set<std::string_view> names_;  // all that this scope defines
  ByName<Item> items_;
};

/// An operator that needs more than tensors: subgraphs, sequences, state or `is_packed`. Its `form`
/// has no function. An operand that is not a tensor is `ir::no_value` in the Operation.
struct ScopedConverter {
  Converter form;
  Items (*convert)(const Operation&, const Items& operands, Scope&);
};

std::span<const ScopedConverter> control_converters();
std::span<const ScopedConverter> sequence_converters();
std::span<const ScopedConverter> random_converters();
std::span<const ScopedConverter> block_gather_converters();
std::span<const ScopedConverter> float_expert_converters();

inline std::array<std::span<const ScopedConverter>, 5> scoped_families() {
  return {control_converters(), sequence_converters(), random_converters(),
          block_gather_converters(), float_expert_converters()};
}

}  // namespace junco::formats::onnx
