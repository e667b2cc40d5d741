#pragma once

#include <vector>

#include "backends/cpu/conv/packing.hpp"
#include "kernels/gemm.hpp"

namespace junco::backends::cpu {

/// The widest instruction set's GEMM kernels for one kind of word.
class Tiles {
 public:
  using Kernel = kernels::Kernel<kernels::GemmArgs>;

  Tiles() = default;
  Tiles(DType word, const Lowering& lowering);

  std::int64_t lanes() const { return whole_[0].entry->lanes; }
  std::int64_t most_vectors() const { return std::ssize(whole_); }

  /// How many of `columns` go into a last panel of half vectors; 0 where that does not pay.
  std::int64_t paired_columns(std::int64_t columns, Runs runs) const;

  const Kernel& operator[](const Panel& panel) const {
    const std::int64_t vectors = panel.width / lanes();
    return panel.is_paired ? halved_[vectors] : whole_[vectors - 1];
  }

 private:
  DType word_ = DType::f32;
  // From the narrowest.
  std::vector<Kernel> whole_;
  std::vector<Kernel> halved_;
};

}  // namespace junco::backends::cpu
