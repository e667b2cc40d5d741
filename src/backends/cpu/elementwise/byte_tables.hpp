#pragma once

#include <array>
#include <optional>
#include <span>
#include <vector>

#include "backends/cpu/elementwise/chain.hpp"

namespace junco::backends::cpu {

/// An operand of one of a chain's nodes.
struct Use {
  std::size_t node;
  std::size_t operand;
};

/// The node that computes it, unless it comes from outside.
std::optional<std::size_t> writer_of(std::span<const ir::Node> nodes, const Use& use);

/// 256 stored bytes, by stored byte.
using ByteTable = std::array<std::uint8_t, 256>;

/// Finds the nodes of a chain that depend on one 8-bit value, and otherwise on constant
/// scalars alone. The reference, run on all 256 values, gives their tables with every bit kept.
class ByteTables {
 public:
  ByteTables(const ir::Graph& graph, std::span<const ir::Node> nodes);

  /// That value, for such a node whose result has bytes too, if either is quantized.
  std::optional<Use> origin_of(std::size_t node) const;
  ByteTable table_of(std::size_t node);

 private:
  std::optional<Use> find_origin(std::size_t node) const;
  std::optional<Use> find_origin(const Use& use) const;
  bool are_same(const Use& a, const Use& b) const;
  Tensor values_of(const Use& use);
  const Tensor& results_of(std::size_t node);

  const ir::Graph& graph_;
  std::span<const ir::Node> nodes_;
  std::vector<std::optional<Use>> origins_;
  std::vector<Tensor> results_;
};

/// Adds no call for a table that changes nothing.
ArrayId append_look_up(const ByteTable& table, ArrayId input, const Lowering& lowering,
                       Chain& chain);

}  // namespace junco::backends::cpu
