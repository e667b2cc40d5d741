#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "armnn/INetwork.hpp"
#include "junco/model.hpp"

// A whole network in Junco's terms.

namespace armnn::detail {

struct Layer;
struct ShapeRules;

/// An input or an output, in the order of the graph's.
struct Binding {
  LayerBindingId id;
  std::string name;
  TensorInfo info;
};

/// A layer, or a node of a parsed model, as the dot graph and the debug callback show it.
struct Vertex {
  struct Result {
    junco::Value value;
    junco::TensorType type;
  };
  /// A result of an earlier vertex.
  struct Source {
    std::size_t vertex;
    std::size_t result;
  };

  LayerGuid guid;
  std::string kind;
  std::string name;
  std::vector<Source> sources = {};
  std::vector<Result> results = {};
};

struct Program {
  junco::Graph graph;
  std::vector<Binding> inputs;
  std::vector<Binding> outputs;
  std::vector<Vertex> vertices;
};

/// Each layer after those that it reads, the outputs last, and otherwise in the order in which they
/// were added. Throws for a cycle, or a slot that is not connected.
std::vector<const Layer*> in_running_order(const Network& network);

/// Throws as Optimize does.
Program lower(const Network& network, ShapeRules rules, std::vector<std::string>& warnings);

/// A model that a parser has read.
struct Parsed {
  Program program() const;

  junco::Graph graph;
  std::vector<Binding> inputs;
  std::vector<Binding> outputs;
  /// For a detector, the graph to raise to layers (raise/raise.hpp).
  std::optional<junco::Graph> with_detection = {};
};

/// The backends, the threads and the precision that Optimize takes. Throws as it does.
junco::Options engine_options(const std::vector<BackendId>& backends,
                              const OptimizerOptionsOpaque& options,
                              std::vector<std::string>& warnings);

/// What Optimize makes.
struct Compiled {
  /// A result that the model gives as a further output, for debugging.
  struct Watch {
    std::size_t vertex;
    unsigned int slot;
  };

  LayerGuid guid;
  junco::Model model;
  std::vector<Binding> inputs;
  std::vector<Binding> outputs;
  std::vector<Vertex> vertices;
  std::vector<Watch> watches;
  bool debugs_to_files;
  bool profiles;
};

}  // namespace armnn::detail
