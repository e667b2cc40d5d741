#pragma once

#include <optional>
#include <string>

#include "generate/config.hpp"
#include "graph/ir.hpp"

// What a decoder's inputs and outputs mean. Only their names tell.

namespace junco::generate {

/// For a run that adds `rows` tokens to the `past` ones in the cache.
enum class Role {
  tokens,
  positions,     ///< from `past` on
  mask,          ///< a 1 for each token, old or new
  score_mask,    ///< [..., rows, capacity]: 0 where a row may see a key, else a vast negative
  past_length,   ///< `past`
  total_length,  ///< `past + rows`
  encoder_output,
  encoder_mask,
  slot,  ///< a tensor that an earlier run gave; see cache.hpp
  // These two become constants.
  cache_branch,
  logits_to_keep,
};

// The inputs that the generator adds to a graph in which those lengths were shapes.
constexpr const char* past_length_name = "past_sequence_length";
constexpr const char* total_length_name = "total_sequence_length";

/// In a TFLite file, the name that its signature gives it.
inline const std::string& name_of(const ir::Port& port) {
  return port.alias.empty() ? port.name : port.alias;
}

/// Empty for a name that has none. Those of slots follow from the outputs.
std::optional<Role> role_of(const ir::Port& input, const Config& config);
std::optional<std::size_t> find_input(const ir::Graph& graph, Role role, const Config& config);
std::optional<std::size_t> find_logits(const ir::Graph& graph, const Config& config);

/// The output that gives the next value of the input with that name.
std::optional<std::size_t> find_present(const ir::Graph& graph, const std::string& past,
                                        const Config& config);

/// Whether the name is that of keys or values which come from an encoder's output.
bool is_cross_cache(const std::string& name);

}  // namespace junco::generate
