#include "kernels/table.hpp"

#include <algorithm>
#include <tuple>
#include <unordered_map>
#include <vector>

namespace junco::kernels {

struct Registry {
  std::vector<Entry> entries;
};

// The build defines JUNCO_FOR_EACH_ISA(X) from the instruction sets that it compiled.
#define JUNCO_DECLARE(isa)               \
  namespace isa {                        \
  void add_families(Registry& registry); \
  }
JUNCO_FOR_EACH_ISA(JUNCO_DECLARE)

namespace {

auto key_of(const Entry& entry) {
  return std::tuple(std::string_view(entry.family), entry.dtype, std::string_view(entry.variant));
}

/// Sorted by key, and then from the widest instruction set.
std::vector<Entry> collect_entries() {
  Registry registry;
  for (const Isa host : host_isas()) {
#define JUNCO_ADD(isa) \
  if (host == Isa::isa) isa::add_families(registry);
    JUNCO_FOR_EACH_ISA(JUNCO_ADD)
  }
  std::ranges::reverse(registry.entries);
  std::ranges::stable_sort(registry.entries, {}, key_of);
  return std::move(registry.entries);
}

using Key = std::tuple<std::string_view, DType, std::string_view>;

struct KeyHash {
  std::size_t operator()(const Key& key) const {
    const auto& [family, dtype, variant] = key;
    const std::hash<std::string_view> hash;
    return (hash(family) * 31 + hash(variant)) * 31 + static_cast<std::size_t>(dtype);
  }
};

/// The entries of each key.
using Index = std::unordered_map<Key, std::span<const Entry>, KeyHash>;

Index index_of(std::span<const Entry> entries) {
  Index index(entries.size());
  for (const Entry& entry : entries) {
    std::span<const Entry>& same = index[key_of(entry)];
    same = {same.empty() ? &entry : same.data(), same.size() + 1};
  }
  return index;
}

}  // namespace

void add_entry(Registry& registry, const Entry& entry) { registry.entries.push_back(entry); }

std::string name_of(const Entry& entry) {
  return std::string(entry.family) + '.' + entry.variant + '.' + to_string(entry.dtype) + '.' +
         std::string(name_of(entry.isa));
}

std::span<const Entry> kernel_table() {
  static const std::vector<Entry> entries = collect_entries();
  return entries;
}

const Entry* find_entry(Isa isa, std::string_view family, std::string_view variant, DType dtype,
                        std::int64_t max_lanes) {
  static const Index index = index_of(kernel_table());
  const auto found = index.find({family, dtype, variant});
  if (found == index.end()) return nullptr;
  for (const Entry& entry : found->second) {
    if (includes(isa, entry.isa) && entry.lanes <= max_lanes) return &entry;
  }
  return nullptr;
}

}  // namespace junco::kernels
