#pragma once

#include "formats/blockers.hpp"
#include "formats/frame.hpp"
#include "formats/tflite/operation.hpp"
#include "formats/tflite/variables.hpp"

namespace junco::formats::tflite {

/// What one of the file's tensors stands for: a value, or the handle of a variable.
struct Item {
  ir::ValueId value = ir::no_value;
  std::optional<std::size_t> variable = {};
};

using Items = std::vector<Item>;

/// What all the scopes of a model share.
struct Reading {
  Reading(const Tensor& bytes, FileParts* parts, std::span<const Custom> customs)
      : file(bytes, parts), operators(customs), variables(file) {}

  File file;
  std::span<const Custom> operators;
  Variables variables;
  Blockers blockers;
  int depth = 0;
  std::int64_t random_nodes = 0;
};

/// Converts one call of a subgraph. It goes on after an operator that cannot run, to find the
/// others.
class Scope {
 public:
  /// `variables` holds each one's value in `frame`, and is kept up to date.
  Scope(Reading& reading, Frame& frame, std::int64_t subgraph, Results& variables);

  Reading& reading() const { return reading_; }
  Frame& frame() const { return frame_; }
  Results& variables() const { return variables_; }

  /// Adds the subgraph's inputs to the frame's graph.
  void add_inputs();
  void read_operators();
  /// Likewise its outputs.
  void add_outputs();
  /// Reads the subgraph for these inputs, and returns its outputs.
  Items call(const Items& inputs) &&;

 private:
  /// What has become of one of the file's tensors.
  struct Slot {
    bool is_written = false;
    bool is_dequantized = false;  ///< a constant of the file, but not of the graph
    Item item;
  };

  const schema::Tensor& tensor(std::int32_t index) const;
  std::string tensor_name(std::int32_t index) const;
  /// Calls `body` with a tensor, and names it in any error.
  template <class Body>
  auto with_tensor(std::int32_t index, const Body& body) const;

  Item find(std::int32_t index);
  void mark_written(std::int32_t index);
  void read_operator(std::int64_t index);
  Items convert(const schema::OperatorCode& code, Operation op);
  Items read_tensors(Operation& op, schema::Builtin builtin);
  void keep_assigned(const Operation& op);

  Reading& reading_;
  Frame& frame_;
  const schema::Subgraph& subgraph_;
  Results& variables_;
  std::vector<Slot> slots_;
};

/// An operator that needs more than tensors: subgraphs or variables. Its `form` has no function.
struct ScopedConverter {
  Converter form;
  Items (*convert)(const Operation&, const Items& operands, Scope&);
};

std::span<const ScopedConverter> control_converters();

}  // namespace junco::formats::tflite
