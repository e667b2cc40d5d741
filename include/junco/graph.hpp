#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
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
  bool operator==(const Value&) const = default;

 private:
  friend class Graph;
  Value(std::uint64_t graph, std::int32_t id) : graph_(graph), id_(id) {}
  std::uint64_t graph_ = 0;
  std::int32_t id_ = -1;
};

/// Builds a network, from which a Model is made. Each call is checked as far as the shapes are
/// known; one that fails throws InvalidModel or Unsupported and leaves the graph as it was.
class JUNCO_API Graph {
 public:
  Graph();
  Graph(Graph&& other) noexcept;
  Graph& operator=(Graph&& other) noexcept;
  ~Graph();

  /// Reads any file that `Model::load` does, with its first signature, and rewrites nothing.
  static Graph load(const std::filesystem::path& path, const Options& options = {});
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

 private:
  friend struct ir::Access;
  std::int32_t id_of(Value value) const;

  std::unique_ptr<ir::Graph> graph_;
  std::uint64_t serial_;
};

}  // namespace junco
