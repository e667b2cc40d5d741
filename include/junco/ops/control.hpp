#pragma once

#include <memory>

#include "junco/export.hpp"
#include "junco/ops/attributes.hpp"

namespace junco {

class Graph;

namespace ir {
struct Graph;
struct Access;
}  // namespace ir

/// A graph inside an operator. It sees nothing but its inputs. Immutable, and cheap to copy.
class JUNCO_API Subgraph {
 public:
  Subgraph() = default;
  /// Copies the graph, which must have no state. Subgraphs nest up to 64 deep.
  Subgraph(const Graph& graph);

  bool operator==(const Subgraph&) const = default;

 private:
  friend struct ir::Access;
  std::shared_ptr<const ir::Graph> graph_;
};

/// (condition, operands...). The outputs of one branch, which takes `operands` as its inputs. The
/// condition is one bool. The branches' outputs have the same encodings, and any shapes.
struct If {
  static constexpr std::string_view name = "if";
  Subgraph then_branch = {};
  Subgraph else_branch = {};
  JUNCO_FIELDS(then_branch, else_branch)
};

/// ([limit], [condition], carried..., fixed...) -> (carried..., stacks...). Runs `body` while the
/// condition, one bool, holds, and at most `limit` times, one int64. The body takes (turn,
/// carried..., fixed...), where `turn` is an int64 scalar that counts from 0. It gives (condition,
/// carried..., slices...). Carried values may change their shapes. Each stack has a first axis of
/// turns.
struct Loop {
  static constexpr std::string_view name = "loop";
  Subgraph body = {};
  std::int64_t carried = 0;  ///< how many
  JUNCO_FIELDS(body, carried)
};

}  // namespace junco
