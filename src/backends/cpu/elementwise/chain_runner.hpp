#pragma once

#include <memory>
#include <vector>

#include "backends/cpu/elementwise/blocks.hpp"
#include "backends/cpu/elementwise/chain.hpp"
#include "kernels/elementwise.hpp"

namespace junco::backends::cpu {

/// Makes a source's elements under a block into a dense array, by repeating them in scratch.
/// Without an `expand` kernel there is nothing to do: the source is dense, or `constant` has the
/// array.
struct SourceBroadcast {
  Layout layout;
  std::ptrdiff_t element_bytes;
  kernels::Kernel<kernels::ExpandArgs> expand = {};
  std::vector<std::int32_t> row_offsets = {};
  std::size_t slot = 0;  ///< in scratch
  /// The one block of a constant, written out when planning.
  std::shared_ptr<std::byte> constant = {};

  void write_out(const std::byte* from, std::byte* to, std::int64_t count) const;
};

/// A chain, with a size of block and a place in scratch memory for each array.
class BlockedChain {
 public:
  BlockedChain(Chain chain, const Lowering& lowering);

  const Chain& chain() const { return chain_; }
  const Blocks& blocks() const { return blocks_; }
  const std::vector<SourceBroadcast>& broadcasts() const { return broadcasts_; }
  std::size_t scratch_bytes() const { return scratch_bytes_; }

  /// Adds the kernels to the list, and the names of the calls that have none to the step's.
  void name_kernels(Step& step, std::vector<const kernels::Entry*>& kernels) const;

 private:
  friend class Runner;

  struct Place {
    std::uint64_t sources = 0;  // a bit for each that the call depends on
    std::size_t slot = 0;       // an index at first, and then an offset
  };

  std::int64_t assign_slots();
  SourceBroadcast broadcast_for(std::size_t source, const Lowering& lowering);
  std::size_t add_slot(std::size_t element_bytes);

  Chain chain_;
  std::vector<Place> places_;
  std::vector<std::size_t> slot_element_bytes_;
  Blocks blocks_;
  std::vector<SourceBroadcast> broadcasts_;
  std::size_t scratch_bytes_ = 0;
};

/// Takes one thread through some blocks: for each, `begin`, then `read` or `broadcast` for every
/// source, then `finish`. Work whose sources have not moved since the last block is not done again.
class Runner {
 public:
  Runner(const BlockedChain& blocked, std::byte* scratch) : blocked_(blocked), scratch_(scratch) {
    arrays_[no_array] = nullptr;
  }

  void begin(std::int64_t count) {
    moved_ = count > count_ ? ~std::uint64_t{0} : 0;
    count_ = count;
  }

  /// The source's elements are a dense array.
  void read(std::size_t source, const std::byte* array) {
    if (!has_moved(source) && arrays_[source] != array) moved_ |= std::uint64_t{1} << source;
    arrays_[source] = array;
  }

  /// The source's elements lie as its Layout says, from `first` on.
  void broadcast(std::size_t source, const std::byte* first) {
    const SourceBroadcast& broadcast = blocked_.broadcasts_[source];
    if (!broadcast.expand)
      return read(source, broadcast.constant ? broadcast.constant.get() : first);
    if (!has_moved(source) && firsts_[source] == first) return;
    moved_ |= std::uint64_t{1} << source;
    firsts_[source] = first;
    arrays_[source] = scratch_ + broadcast.slot;
    broadcast.write_out(first, scratch_ + broadcast.slot, count_);
  }

  void finish(std::byte* output) {
    const std::vector<Call>& calls = blocked_.chain_.calls;
    const Call* last = &calls.back();
    const BlockedChain::Place* place = blocked_.places_.data();
    const std::byte** result = arrays_ + most_sources;
    for (const Call* call = calls.data(); call != last; ++call, ++place, ++result) {
      if ((place->sources & moved_) == 0) continue;
      *result = scratch_ + place->slot;
      make(*call, scratch_ + place->slot);
    }
    make(*last, output);
  }

 private:
  bool has_moved(std::size_t source) const { return (moved_ >> source & 1) != 0; }

  void make(const Call& call, std::byte* output) const {
    const auto& [a, b, c] = call.inputs;
    call.run({{arrays_[a], arrays_[b], arrays_[c]}, output, count_});
  }

  const BlockedChain& blocked_;
  std::byte* scratch_;
  std::int64_t count_ = 0;
  std::uint64_t moved_ = 0;
  // Not initialized: in the first block, everything has moved.
  const std::byte* arrays_[no_array + 1];
  const std::byte* firsts_[most_sources];
};

}  // namespace junco::backends::cpu
