#pragma once

#include <memory>
#include <span>
#include <vector>

#include "backends/backend.hpp"
#include "junco/options.hpp"

namespace junco::runtime {

using Backends = std::span<const std::shared_ptr<backends::Backend>>;

/// What a profile says of a step, and the step does not know.
struct Origin {
  std::string_view backend;
  bool is_copy = false;
  /// It reads no more of an operand than it writes.
  bool is_selective = false;
  bool is_custom = false;
};

struct Lowered {
  std::vector<backends::Step> steps = {};
  std::vector<Origin> origins = {};    ///< one for each step
  backends::Device* device = nullptr;  ///< that some of the steps run on
};

/// Gives each node that does work to the first backend that takes it, and has each backend lower
/// its runs of consecutive nodes. `backends` is `make_backends(options)`.
Lowered partition_and_lower(ir::Graph& graph, Backends backends, const Options& options);

/// Throws what `partition_and_lower` would on account of `strict`, and lowers nothing.
void check_placement(const ir::Graph& graph, Backends backends, const Options& options);

/// The nodes between two stages run on their reference, which `strict` may forbid.
void check_boundary(const ir::Graph& graph, std::span<const ir::Node> nodes,
                    const Options& options);

}  // namespace junco::runtime
