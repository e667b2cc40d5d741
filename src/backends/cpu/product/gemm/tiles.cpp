#include "backends/cpu/product/gemm/tiles.hpp"

namespace junco::backends::cpu {

Tiles::Tiles(DType word, const Lowering& lowering) {
  const auto collect = [&](std::vector<Kernel>& kernels, List<const char*> variants) {
    for (const char* variant : variants) {
      const Kernel kernel = lowering.find<kernels::GemmArgs>(variant, word);
      if (!kernel || (!whole_.empty() && kernel.entry->isa != whole_[0].entry->isa)) break;
      kernels.push_back(kernel);
    }
    return !kernels.empty();
  };
  const auto take = [&](std::int64_t chunk_bytes, List<const char*> variants) {
    if (!collect(whole_, variants)) return false;
    const std::int64_t sums_per_lane = word == DType::f16 ? 2 : 1;
    layout_ = {word, chunk_bytes, whole_[0].entry->lanes * sums_per_lane, std::ssize(whole_)};
    return true;
  };
  if (take(8, {"m1", "m2", "m3", "m4"}) || take(2, {"e1", "e2", "e3", "e4"})) return;
  if (take(4, {"v1", "v2", "v3", "v4"})) collect(halved_, {"h1", "h3"});
}

std::int64_t Tiles::paired_columns(std::int64_t columns, Runs runs) const {
  if (halved_.empty()) return 0;
  const std::int64_t half = lanes() / 2;
  const std::int64_t halves = ceil_div(columns, half);
  if (halves % 2 == 0) return 0;
  const std::int64_t taken = halves > 1 && halved_.size() > 1 ? 3 : 1;
  // A panel of one vector is slow, so none is added for this.
  if (taken == 1 && halves / 2 % layout_.most_vectors != 0) return 0;

  // In vector operations for a row. Adding up the pairs takes three for each vector of results.
  const std::int64_t vectors = ceil_div(taken, 2);
  const std::int64_t words = ceil_div(runs.length, word_depth(layout_.word));
  const std::int64_t paired_cost = taken * runs.count * ceil_div(words, 2) + 3 * vectors;
  return paired_cost < vectors * runs.count * words ? columns - (halves - taken) * half : 0;
}

DType quantized_word(const Convolution& convolution, const Lowering& lowering) {
  for (const DType word : int8_words) {
    if (Tiles(word, lowering) && signed_zero_point(convolution)) return word;
  }
  return DType::i16;
}

}  // namespace junco::backends::cpu
