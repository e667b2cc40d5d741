#pragma once

#include <array>

#include "backends/cpu/product/packing.hpp"
#include "kernels/gemm.hpp"

namespace junco::backends::cpu {

/// The widest instruction set's GEMM kernels for one kind of word: one for each width of panel.
class Tiles {
 public:
  using Kernel = kernels::Kernel<kernels::GemmArgs>;

  Tiles() = default;
  Tiles(DType word, const Lowering& lowering);

  /// Whether the instruction set has any.
  explicit operator bool() const { return static_cast<bool>(whole_[0]); }
  const PanelLayout& layout() const { return layout_; }
  std::int64_t lanes() const { return layout_.lanes; }
  const Kernel& widest() const { return whole_[layout_.most_vectors - 1]; }

  /// How many of `columns` go into a last panel of half vectors; 0 where that does not pay.
  std::int64_t paired_columns(std::int64_t columns, Runs runs) const;

  const Kernel& operator[](const Panel& panel) const {
    const std::int64_t vectors = panel.width / lanes();
    return panel.is_paired ? paired_[vectors] : whole_[vectors - 1];
  }

 private:
  PanelLayout layout_ = {};
  // From the narrowest: of 1, 2, 3 and 4 vectors, and of 1/2 and 3/2. The wider may be missing.
  std::array<Kernel, 4> whole_ = {};
  std::array<Kernel, 2> paired_ = {};
};

/// The fastest kind of word that holds a quantized convolution's operands.
DType quantized_word(const Convolution& convolution, const Lowering& lowering);

}  // namespace junco::backends::cpu
