#include "backends/cpu/product/gemm/tiles.hpp"

#include <algorithm>

#include "backends/cpu/cost_model.hpp"

namespace junco::backends::cpu {

Tiles::Tiles(DType word, const Lowering& lowering) {
  for (const kernels::Entry& entry : lowering.widest<kernels::GemmArgs>(word)) {
    const Kernel kernel{&entry};
    const kernels::GemmDescriptor& tile = kernel.descriptor();
    const std::int64_t vectors = tile.columns / tile.vector_columns;
    if (tile.is_paired) {
      paired_.at(vectors) = kernel;
    } else {
      whole_.at(vectors - 1) = kernel;
      layout_ = {word, tile.chunk_bytes, tile.vector_columns,
                 std::max(vectors, layout_.most_vectors)};
    }
  }
}

std::int64_t Tiles::paired_columns(std::int64_t columns, Runs runs) const {
  if (!paired_[0]) return 0;
  const std::int64_t half = lanes() / 2;
  const std::int64_t halves = ceil_div(columns, half);
  if (halves % 2 == 0) return 0;
  const std::int64_t taken = halves > 1 && paired_[1] ? 3 : 1;
  // A panel of one vector is slow, so none is added for this.
  if (taken == 1 && halves / 2 % layout_.most_vectors != 0) return 0;

  // In cycles for a row.
  const std::int64_t vectors = ceil_div(taken, 2);
  const std::int64_t words = ceil_div(runs.length, word_depth(layout_.word));
  const std::int64_t paired_cost =
      taken * runs.count * ceil_div(words, 2) + cost::gemm::pair_sum * vectors;
  return paired_cost < vectors * runs.count * words ? columns - (halves - taken) * half : 0;
}

DType quantized_word(const Convolution& convolution, const Lowering& lowering) {
  for (const DType word : int8_words) {
    if (Tiles(word, lowering) && signed_zero_point(convolution)) return word;
  }
  return DType::i16;
}

}  // namespace junco::backends::cpu
