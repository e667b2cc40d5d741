#include "kernels/table.hpp"

#include <algorithm>
#include <tuple>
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
  const std::tuple key(family, dtype, variant);
  for (const Entry& entry : std::ranges::equal_range(kernel_table(), key, {}, key_of)) {
    if (includes(isa, entry.isa) && entry.lanes <= max_lanes) return &entry;
  }
  return nullptr;
}

}  // namespace junco::kernels
