#include "backends/cpu/elementwise/chain_runner.hpp"

#include <bit>
#include <utility>

#include "backends/cpu/cost_model.hpp"
#include "core/arithmetic.hpp"

namespace junco::backends::cpu {
namespace {

// For one block of all the arrays together: most of the smallest common first cache.
constexpr std::int64_t cached_bytes = 24 << 10;
// Kernels may write whole vectors of bytes' factors.
constexpr std::int64_t slot_granule = 64;
// It also keeps the slots' addresses from being alike in their low 12 bits, which would make loads
// wait for unrelated stores.
constexpr std::size_t slot_padding = 4 * kernels::ExpandArgs::overrun;

std::size_t slot_bytes(std::int64_t elements, std::size_t element_bytes) {
  return round_up(elements, slot_granule) * element_bytes + slot_padding;
}

}  // namespace

void SourceBroadcast::write_out(const std::byte* from, std::byte* to, std::int64_t count) const {
  const std::int64_t length = std::min(layout.block.row().extent, count);
  const std::int64_t rows = length == count ? 1 : ceil_div(count, length);
  expand({from, to, row_offsets.data(), rows, length * element_bytes});
}

BlockedChain::BlockedChain(Chain chain, const Lowering& lowering)
    : chain_(std::move(chain)), blocks_(chain_.extents, chain_.sources, assign_slots()) {
  std::vector<std::size_t> offsets;
  offsets.reserve(slot_element_bytes_.size());
  for (const std::size_t bytes : slot_element_bytes_) offsets.push_back(add_slot(bytes));
  for (Place& place : places_) place.slot = offsets[place.slot];
  broadcasts_.reserve(chain_.sources.size());
  for (std::size_t i = 0; i < chain_.sources.size(); ++i)
    broadcasts_.push_back(broadcast_for(i, lowering));
}

/// Gives each call but the last a slot, and returns how many elements a block may then have. A call
/// that no full source reaches may be skipped, so it shares its slot with none.
std::int64_t BlockedChain::assign_slots() {
  const std::vector<Call>& calls = chain_.calls;
  std::uint64_t full = 0;
  auto element_bytes = static_cast<std::int64_t>(calls.back().element_bytes);
  for (std::size_t i = 0; i < chain_.sources.size(); ++i) {
    if (chain_.is_full(chain_.sources[i])) full |= std::uint64_t{1} << i;
    element_bytes += chain_.sources[i].element_bytes;
  }
  std::array<std::size_t, no_array + 1> last_reader{};
  for (std::size_t i = 0; i < calls.size(); ++i) {
    for (const ArrayId input : calls[i].inputs) last_reader[input] = i;
  }

  std::vector<std::size_t> free_from;  // for each slot, the first call that may write it again
  places_.resize(calls.size() - 1);
  for (std::size_t i = 0; i < places_.size(); ++i) {
    auto& [sources, slot] = places_[i];
    for (const ArrayId input : calls[i].inputs) {
      if (input == no_array) continue;
      sources |=
          input < most_sources ? std::uint64_t{1} << input : places_[input - most_sources].sources;
    }
    const bool shares = (sources & full) != 0;
    while (slot < free_from.size() && !(shares && free_from[slot] <= i &&
                                        slot_element_bytes_[slot] == calls[i].element_bytes)) {
      ++slot;
    }
    if (slot == free_from.size()) {
      free_from.emplace_back();
      slot_element_bytes_.push_back(calls[i].element_bytes);
      element_bytes += static_cast<std::int64_t>(calls[i].element_bytes);
    }
    free_from[slot] = shares ? last_reader[most_sources + i] : calls.size();
  }
  return std::max(cached_bytes / element_bytes / slot_granule * slot_granule,
                  cost::elementwise::least_block);
}

std::size_t BlockedChain::add_slot(std::size_t element_bytes) {
  return std::exchange(scratch_bytes_, scratch_bytes_ + slot_bytes(blocks_.size(), element_bytes));
}

SourceBroadcast BlockedChain::broadcast_for(std::size_t index, const Lowering& lowering) {
  const Source& source = chain_.sources[index];
  SourceBroadcast broadcast{blocks_.layout_of(index, source.element_bytes), source.element_bytes};
  if (broadcast.layout.is_dense()) return broadcast;

  static constexpr std::array by_size = {DType::u8, DType::u16, DType::u32, DType::u64};
  const auto size = static_cast<std::size_t>(source.element_bytes);
  const Nest& block = broadcast.layout.block;
  broadcast.expand =
      block.row().strides[0] == 0
          ? lowering.find<kernels::ExpandArgs>("repeat", by_size[std::countr_zero(size)])
          : lowering.find<kernels::ExpandArgs>("copy", DType::u8);
  const Nest rows({block.loops().begin(), block.loops().end() - 1});
  broadcast.row_offsets.resize(rows.elements());
  for (std::int64_t row = 0; row < rows.elements(); ++row) {
    broadcast.row_offsets[row] = static_cast<std::int32_t>(rows.offsets_of(row)[0]);
  }

  const Tensor* constant = lowering.site().graph.constant(source.value);
  if (constant == nullptr || !broadcast.layout.is_fixed()) {
    broadcast.slot = add_slot(size);
    return broadcast;
  }
  broadcast.constant = allocate(slot_bytes(blocks_.size(), size));
  broadcast.write_out(static_cast<const std::byte*>(constant->data()), broadcast.constant.get(),
                      blocks_.size());
  broadcast.expand = {};
  broadcast.row_offsets = {};
  return broadcast;
}

void BlockedChain::name_kernels(Step& step, std::vector<const kernels::Entry*>& kernels) const {
  for (const Call& call : chain_.calls) {
    kernels.push_back(call.kernel);
    if (call.name == nullptr || step.kernel.find(call.name) != std::string::npos) continue;
    step.kernel += (step.kernel.empty() ? "" : " + ") + std::string(call.name);
  }
  for (const SourceBroadcast& broadcast : broadcasts_) kernels.push_back(broadcast.expand.entry);
}

}  // namespace junco::backends::cpu
