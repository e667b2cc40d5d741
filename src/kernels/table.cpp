#include "kernels/table.hpp"

#include <algorithm>
#include <tuple>
#include <unordered_map>
#include <vector>

#include <fmt/core.h>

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
  const auto* name = std::get_if<std::string_view>(&entry.variant);
  return std::tuple(std::string_view(entry.family), entry.dtype, name ? *name : "");
}

/// From the widest instruction set, and then in the order of their adding.
std::vector<Entry> collect_entries() {
  Registry registry;
  for (auto host = host_isas().rbegin(); host != host_isas().rend(); ++host) {
#define JUNCO_ADD(isa) \
  if (*host == Isa::isa) isa::add_families(registry);
    JUNCO_FOR_EACH_ISA(JUNCO_ADD)
  }
  return std::move(registry.entries);
}

using Key = std::tuple<std::string_view, DType, std::string_view>;

struct KeyHash {
  std::size_t operator()(const Key& key) const {
    const auto& [family, dtype, name] = key;
    const std::hash<std::string_view> hash;
    return (hash(family) * 31 + hash(name)) * 31 + static_cast<std::size_t>(dtype);
  }
};

/// The entries of each key. Sorting them instead would be a fifth of a small model's load.
using Index = std::unordered_map<Key, std::vector<Entry>, KeyHash>;

Index index_of(std::span<const Entry> entries) {
  Index index(entries.size());
  for (const Entry& entry : entries) index[key_of(entry)].push_back(entry);
  return index;
}

std::string variant_name(std::string_view name, DType) { return std::string(name); }

std::string variant_name(const GemmDescriptor& gemm, DType word) {
  return fmt::format("{}x{}c{}", gemm.rows, gemm.columns, gemm.chunk_bytes / size_of(word));
}

std::string variant_name(const DepthwiseDescriptor& depthwise, DType) {
  if (depthwise.size == DepthwiseDescriptor::any) return "any";
  const std::string filter = fmt::format("{0}x{0}s{1}", depthwise.size, depthwise.stride);
  return depthwise.merged > 1 ? fmt::format("{}p{}", filter, depthwise.merged) : filter;
}

std::string variant_name(const WinogradDescriptor& winograd, DType) {
  return fmt::format("{}x{}_{}x{}", winograd.tile_height, winograd.tile_width,
                     winograd.filter_height, winograd.filter_width);
}

std::string variant_name(const ScaledProductDescriptor& product, DType) {
  constexpr const char* divisors[] = {"whole", "shifted", "255th"};
  return fmt::format("product_{}_by_{}_to_{}", divisors[static_cast<int>(product.divisor)],
                     to_string(product.second), to_string(product.result));
}

}  // namespace

void add_entry(Registry& registry, const Code& code, const char* name) {
  registry.entries.push_back({code, name});
}

void add_entry(Registry& registry, const Code& code, GemmDescriptor descriptor) {
  registry.entries.push_back({code, descriptor});
}

void add_entry(Registry& registry, const Code& code, DepthwiseDescriptor descriptor) {
  registry.entries.push_back({code, descriptor});
}

void add_entry(Registry& registry, const Code& code, WinogradDescriptor descriptor) {
  registry.entries.push_back({code, descriptor});
}

void add_entry(Registry& registry, const Code& code, ScaledProductDescriptor descriptor) {
  registry.entries.push_back({code, descriptor});
}

std::string name_of(const Entry& entry) {
  const auto name = [&](const auto& variant) { return variant_name(variant, entry.dtype); };
  return fmt::format("{}.{}.{}.{}", entry.family, std::visit(name, entry.variant),
                     to_string(entry.dtype), name_of(entry.isa));
}

std::span<const Entry> kernel_table() {
  static const std::vector<Entry> entries = collect_entries();
  return entries;
}

std::span<const Entry> find_entries(std::string_view family, DType dtype, std::string_view name) {
  static const Index index = index_of(kernel_table());
  const auto found = index.find({family, dtype, name});
  return found != index.end() ? found->second : std::span<const Entry>();
}

std::span<const Entry> widest_entries(Isa isa, std::string_view family, DType dtype) {
  const std::span<const Entry> all = find_entries(family, dtype, {});
  const auto first =
      std::ranges::find_if(all, [&](const Entry& entry) { return includes(isa, entry.isa); });
  return {first, std::find_if(first, all.end(),
                              [&](const Entry& entry) { return entry.isa != first->isa; })};
}

}  // namespace junco::kernels
