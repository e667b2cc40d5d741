#include "generate/ports.hpp"

#include <algorithm>
#include <utility>

namespace junco::generate {
namespace {

constexpr std::pair<const char*, Role> usual_inputs[] = {
    {"input_ids", Role::tokens},
    {"decoder_input_ids", Role::tokens},
    {"tokens", Role::tokens},
    {"position_ids", Role::positions},
    {"cache_position", Role::positions},
    {"input_pos", Role::positions},
    {"attention_mask", Role::mask},
    {"decoder_attention_mask", Role::mask},
    {"mask", Role::score_mask},
    {past_length_name, Role::past_length},
    {total_length_name, Role::total_length},
    {"encoder_hidden_states", Role::encoder_output},
    {"encoder_attention_mask", Role::encoder_mask},
    {"use_cache_branch", Role::cache_branch},
    {"num_logits_to_keep", Role::logits_to_keep},
    {"logits_to_keep", Role::logits_to_keep},
};

std::string given_name(const std::string& usual, const Config& config) {
  const auto given = config.port_names.find(usual);
  return given != config.port_names.end() ? given->second : usual;
}

std::optional<std::size_t> output_named(const ir::Graph& graph, const std::string& name) {
  const auto found = std::ranges::find(graph.outputs, name, name_of);
  if (found == graph.outputs.end()) return {};
  return found - graph.outputs.begin();
}

/// From "k_7", "k_%d" and "new_k_%d", gives "new_k_7". Empty if the name does not fit `from`.
std::string by_pattern(const std::string& name, const std::string& from, std::string to) {
  const std::size_t before = from.find("%d");
  const std::size_t place = to.find("%d");
  if (before == std::string::npos || place == std::string::npos || name.size() + 2 <= from.size() ||
      !name.starts_with(from.substr(0, before)) || !name.ends_with(from.substr(before + 2))) {
    return {};
  }
  return to.replace(place, 2, name, before, name.size() + 2 - from.size());
}

}  // namespace

std::optional<Role> role_of(const ir::Port& input, const Config& config) {
  for (const auto& [usual, role] : usual_inputs) {
    if (name_of(input) == given_name(usual, config)) return role;
  }
  for (const auto& [usual, role] : usual_inputs) {
    if (name_of(input) == usual) return role;
  }
  return {};
}

std::optional<std::size_t> find_input(const ir::Graph& graph, Role role, const Config& config) {
  for (std::size_t i = 0; i < graph.inputs.size(); ++i) {
    if (role_of(graph.inputs[i], config) == role) return i;
  }
  return {};
}

std::optional<std::size_t> find_logits(const ir::Graph& graph, const Config& config) {
  return output_named(graph, given_name("logits", config));
}

std::optional<std::size_t> find_present(const ir::Graph& graph, const std::string& past,
                                        const Config& config) {
  // LiteRT's have one name for both.
  std::vector<std::string> names = {past, by_pattern(past, "past_key_values%d", "present%d"),
                                    by_pattern(past, "past%d", "present%d")};
  for (const auto& [key, pattern] : config.port_names) {
    const auto present = config.port_names.find(by_pattern(key, "past%d", "present%d"));
    if (present != config.port_names.end()) {
      names.push_back(by_pattern(past, pattern, present->second));
    }
  }
  std::erase(names, "");
  for (const std::string& name : names) {
    if (const std::optional<std::size_t> output = output_named(graph, name)) return output;
  }
  return {};
}

bool is_cross_cache(const std::string& name) {
  return name.starts_with("past") &&
         (name.find(".encoder.") != std::string::npos || name.find("_cross_") != std::string::npos);
}

}  // namespace junco::generate
