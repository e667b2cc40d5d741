#include "backends/cpu/product/gemm/streaming.hpp"

#include <vector>

#include "core/exact_halves.hpp"
#include "kernels/simd/pipes.hpp"

namespace junco::backends::cpu {
namespace {

/// Converts to false unless there is one for the panels of these very tiles.
kernels::Kernel<kernels::GemmStreamArgs> find_stream(const Tiles& tiles, DType stored,
                                                     const Lowering& lowering) {
  const DType word = tiles.layout().word;
  const std::string variant = stored == word ? "words" : to_string(stored);
  const auto kernel = lowering.find<kernels::GemmStreamArgs>(variant, word);
  if (kernel && kernel.entry->isa == tiles.widest().entry->isa) return kernel;
  return {};
}

/// Winograd's algorithm may take such a filter at another size, and shares its ordinary panels.
bool may_suit_winograd(const Convolution& convolution) {
  const auto& [y, x] = convolution.plane;
  return y.size * x.size > 1 && y.stride * x.stride == 1;
}

/// The types that the widest panels may be narrow in, if their values fit.
std::vector<DType> narrow_types(const Convolution& convolution, const Tiles& tiles,
                                const Lowering& lowering) {
  // Each band of an image would widen the weights again. A MatMul's may serve one row elsewhere.
  const bool would_be_slower = lowering.site().node.op.as<Conv>() != nullptr &&
                               convolution.pixels() >= cost::gemm::least_rows_to_widen_first &&
                               !kernels::widens_for_free(tiles.widest().entry->isa);
  if (would_be_slower || may_suit_winograd(convolution)) return {};
  std::vector<DType> types;
  const DType word = tiles.layout().word;
  if (word == DType::f32) types.assign(std::begin(half_types), std::end(half_types));
  if (word == DType::i16 && signed_zero_point(convolution) == 0) types = {DType::i8};
  std::erase_if(types, [&](DType type) { return !find_stream(tiles, type, lowering); });
  return types;
}

}  // namespace

bool is_worth_streaming(const Convolution& convolution, const WeightPacker& packer,
                        const Lowering& lowering) {
  const bool is_matmul = lowering.site().node.op.as<MatMul>() != nullptr;
  return !convolution.has_run_time_weights() &&
         packer.wide_bytes() >=
             (is_matmul ? cost::gemm::least_streamed_matrix : large_weight_bytes);
}

WeightPacker gemm_packer(const Convolution& convolution, Runs runs, const Tiles& tiles,
                         const Lowering& lowering) {
  // Pairing would take too long at each run.
  const std::int64_t paired = convolution.has_run_time_weights()
                                  ? 0
                                  : tiles.paired_columns(convolution.group_outputs, runs);
  WeightPacker packer = WeightPacker::for_gemm(convolution, runs, tiles.layout(), lowering, paired);
  if (!convolution.has_run_time_weights() && packer.bytes() >= large_weight_bytes) {
    packer.allow_narrow(tiles.widest().descriptor().columns,
                        narrow_types(convolution, tiles, lowering), lowering);
  }
  return packer;
}

PanelStream::PanelStream(const Tiles& tiles, const WeightPacker& packer, const Lowering& lowering)
    : kernel_(find_stream(tiles, packer.stored(), lowering)),
      width_(tiles.widest().descriptor().columns),
      plain_(tiles.widest()) {
  if (packer.stored() == packer.word() || kernels::widens_for_free(plain_.entry->isa)) return;
  narrow_bytes_ = packer.bytes_of(packer.panels().front());
  if (is_float(packer.word())) {
    widen_floats_ = lowering.find<kernels::ConvertArgs>("to_float32", packer.stored());
  } else {
    widen_bytes_ = lowering.find<kernels::PackInputArgs>("bytes", DType::i16);
  }
}

void PanelStream::operator()(const kernels::GemmStreamArgs& args, std::byte* scratch) const {
  if (!widens_first(args.rows.count)) return kernel_(args);
  if (widen_floats_) {
    convert_elements(widen_floats_, args.panel, scratch, narrow_bytes_ / 2);
  } else {
    widen_bytes_({args.panel, scratch, narrow_bytes_, {.flip = 0x80, .zero_point = 128}});
  }
  kernels::GemmStreamArgs widened = args;
  widened.panel = scratch;
  plain_(widened);
}

}  // namespace junco::backends::cpu
