#pragma once

#include <compare>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "junco/export.hpp"
#include "junco/list.hpp"
#include "junco/op.hpp"
#include "junco/options.hpp"
#include "junco/tensor.hpp"

namespace junco {

/// A tensor in the graph that made it. `Value{}` stands for an optional operand that is left out.
class Value {
 public:
  Value() = default;
  explicit operator bool() const { return id_ >= 0; }
  auto operator<=>(const Value&) const = default;

 private:
  friend class Graph;
  Value(std::uint64_t graph, std::int32_t id) : graph_(graph), id_(id) {}
  std::uint64_t graph_ = 0;
  std::int32_t id_ = -1;
};

/// An input or an output. Its shape may be partly unknown until a run.
struct Port {
  std::string name;
  TensorType type;
  /// Its name in a TFLite signature, if it has one.
  std::string alias = {};
  /// For an input of a TFLite file, the extents that it has until a program resizes it.
  std::optional<Shape> default_shape = {};
  /// What the file calls each axis, such as "batch". Empty if it names none.
  std::vector<std::string> axis_names = {};
};

/// Builds a network, from which a Model is made. Each call is checked as far as the shapes are
/// known; one that fails throws InvalidModel or Unsupported and leaves the graph as it was.
class JUNCO_API Graph {
 public:
  struct Node {
    Op op;
    std::vector<Value> operands;
    std::vector<Value> results;
    std::string name;
  };

  Graph();
  Graph(Graph&& other) noexcept;
  Graph& operator=(Graph&& other) noexcept;
  ~Graph();

  /// Reads any file that `Model::load` does, with its first signature, and rewrites nothing.
  static Graph load(const std::filesystem::path& path, const Options& options = {});
  static Graph from_bytes(std::span<const std::byte> bytes, const Options& options = {});
  /// A copy, with values of its own, that shares the constants' elements.
  Graph clone() const;
  /// Writes an ONNX file of Junco's own operators, which every later release can load. If it
  /// throws FileError, a file that was there is as it was.
  void save(const std::filesystem::path& path) const;

  /// Extents that are `Shape::unknown` are taken from the tensor given to each run.
  Value input(std::string name, TensorType type);
  /// Copies the tensor.
  Value constant(const Tensor& tensor);
  /// Adds an operator and returns its result. The name appears in errors.
  Value add(const Op& op, List<Value> operands, std::string name = {});
  /// The same for an operator with any number of results.
  std::vector<Value> add_all(const Op& op, List<Value> operands, std::string name = {});
  void output(std::string name, Value value);

  /// A value that a Session keeps from run to run. It starts as a copy of `initial`.
  Value state(std::string name, const Tensor& initial);
  /// Says what the next run finds in `state`: a value of its type.
  void update(Value state, Value next);

  TensorType type(Value value) const;
  /// Read-only. Converts to false unless the value is a constant.
  Tensor elements(Value value) const;
  /// Each comes after those whose results it uses. The nodes that stand for a file's operators may
  /// change between versions.
  std::vector<Node> nodes() const;
  // Without the state, and in the order in which they were added.
  std::vector<Port> inputs() const;
  std::vector<Port> outputs() const;
  std::vector<Value> input_values() const;
  std::vector<Value> output_values() const;

 private:
  friend struct ir::Access;
  std::int32_t id_of(Value value) const;
  std::vector<Value> values_of(std::span<const std::int32_t> ids) const;

  std::unique_ptr<ir::Graph> graph_;
  std::uint64_t serial_;
};

}  // namespace junco
