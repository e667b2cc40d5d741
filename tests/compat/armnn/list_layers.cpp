// Prints the table of layers in docs/migrating.md.

#include <algorithm>
#include <iostream>
#include <map>
#include <set>

#include "armnn/src/layers/layers.hpp"

namespace {

using armnn::LayerType;

std::string fate_of(LayerType type) {
  if (type == LayerType::Input || type == LayerType::Output) return "Run";
  try {
    armnn::detail::rule_for(type);
    return "Run";
  } catch (const junco::Unsupported&) {
    const bool can_be_added =
        type == LayerType::Merge || type == LayerType::StandIn || type == LayerType::Switch;
    return can_be_added ? "Refused by `Optimize`, as in Arm NN"
                        : "Internal: only their enum values exist";
  }
}

}  // namespace

int main() {
  std::map<std::string, std::set<std::string>, std::greater<>> rows;
  for (int value = 0; value <= static_cast<int>(LayerType::LastLayer); ++value) {
    const auto type = static_cast<LayerType>(value);
    rows[fate_of(type)].insert(GetLayerTypeAsCString(type));
  }
  std::cout << "| | Layers |\n|---|---|\n";
  for (const auto& [fate, names] : rows) {
    std::cout << "| " << fate << " (" << names.size() << ") |";
    for (const std::string& name : names)
      std::cout << ' ' << name << (name == *names.rbegin() ? " |\n" : ",");
  }
}
