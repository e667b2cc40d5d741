#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/engine.hpp"

// A model has an engine for each entry point. The first holds the metadata and the initial state.

namespace junco::runtime {

using Engines = std::vector<std::shared_ptr<const Engine>>;

/// Those that can run, and then those that cannot.
std::vector<std::string> signature_names(const Engines& engines);

/// The index of a signature's engine. The empty name is the first subgraph's. Throws BadInput if
/// there is no such signature, and Unsupported if it cannot run.
std::size_t find_signature(const Engines& engines, std::string_view name);

/// Throws Unsupported if the graph only holds the place of an entry point that cannot run.
void check_can_run(const ir::Graph& graph);

}  // namespace junco::runtime
