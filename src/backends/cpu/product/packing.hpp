#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "backends/cpu/cost_model.hpp"
#include "backends/cpu/product/convolution.hpp"
#include "core/dtype.hpp"
#include "kernels/copy.hpp"
#include "kernels/elementwise.hpp"
#include "kernels/gemm.hpp"

// Putting weights into the 32-bit words of kernels/gemm.hpp, whose kind `word` names.

namespace junco::backends::cpu {

/// The depth in one word.
inline std::int64_t word_depth(DType word) { return 4 / static_cast<std::int64_t>(size_of(word)); }

/// The words of four bytes. An instruction set multiplies at most one of them.
constexpr DType int8_words[] = {DType::u8, DType::i8};

/// Those words hold weights as signed bytes, so a uint8 is 128 less. This is the weights' zero
/// point in those terms, if all the channels are known to have the same.
std::optional<std::int32_t> signed_zero_point(const Convolution& convolution);

/// With a kernel that converts between two types of float.
inline void convert_elements(kernels::Kernel<kernels::ConvertArgs> kernel, const void* from,
                             void* to, std::int64_t count) {
  kernels::ConvertArgs args{};
  args.input = static_cast<const std::byte*>(from);
  args.output = static_cast<std::byte*>(to);
  args.count = count;
  kernel(args);
}

/// Output channels that one call of a kernel computes.
struct Panel {
  std::int64_t first_channel;
  std::int64_t columns;
  std::int64_t width;     ///< the columns, with any that fill the last vector
  std::ptrdiff_t offset;  ///< in bytes, among the packed weights
  std::int64_t chunk_bytes = 4;
  bool is_paired = false;  ///< whether it is for a kernel of half vectors
  bool is_narrow = false;  ///< whether its elements and chunks have half the size (gemm_stream.hpp)
};

/// The panels that a set of GEMM kernels reads.
struct PanelLayout {
  DType word;
  std::int64_t chunk_bytes;
  std::int64_t lanes;  ///< the columns in a vector of sums
  std::int64_t most_vectors;
};

/// The depth, as runs that are each contiguous in the input.
struct Runs {
  std::int64_t count;
  std::int64_t length;
};

/// One set of weights: float32, or stored bytes.
struct WeightSource {
  const std::byte* elements;
  const std::byte* zero_points = nullptr;  ///< null for those of the weights' type
  bool has_many_zero_points = false;
};

/// Packs a panel at a time, and allocates nothing in doing so.
class WeightPacker {
 public:
  /// Cuts each group's channels into panels of nearly equal width, none above `most_vectors`.
  /// The last `paired` of them make a panel of half vectors.
  static WeightPacker for_gemm(const Convolution& convolution, Runs runs, const PanelLayout& layout,
                               const Lowering& lowering, std::int64_t paired = 0);
  /// One panel of `bytes`, in a layout that only `function` knows. It does the work of `pack`.
  using Function = std::function<void(const WeightSource&, std::byte* words, std::uint32_t* sums)>;
  static WeightPacker of_function(const Convolution& convolution, DType word, std::size_t bytes,
                                  Function function);

  /// Lets the panels of `width` be narrow, in the first of `types` that fits the weights.
  void allow_narrow(std::int64_t width, std::span<const DType> types, const Lowering& lowering);
  /// Which that is for these float32 or quantized weights, or else `word()`.
  DType storage_for(const Tensor& weights) const;
  /// Stores those panels in such a type, which moves the others. Call it once.
  void store_as(DType type);

  DType word() const { return word_; }
  /// The type of the widest panels' elements.
  DType stored() const { return stored_.type; }
  const std::vector<Panel>& panels() const { return panels_; }
  /// Of all the panels.
  std::size_t bytes() const {
    return function_ ? function_bytes_ : panels_.back().offset + bytes_of(panels_.back());
  }
  /// What they would take if none were narrow.
  std::size_t wide_bytes() const { return bytes() + saved_bytes_; }
  std::ptrdiff_t bytes_of(const Panel& panel) const {
    return scale_bytes(panel) + runs_.count * run_chunks(panel) * panel.width * panel.chunk_bytes;
  }
  /// The same for two packers for a GEMM only if they pack one tensor alike.
  std::string layout_name() const;
  /// About what one weight takes.
  double cycles() const {
    return word_ == DType::f32 ? cost::gemm::packed_float : cost::gemm::packed_integer;
  }

  /// Writes the panel's part of `words`. For integers it also writes its channels of `sums`, as
  /// PackedWeights describes them.
  void pack(const Panel& panel, const WeightSource& source, std::byte* words,
            std::uint32_t* sums) const;

  bool can_unpack() const { return !function_ && !round_; }
  /// Writes the original elements again from the packed ones, whose zero points must be constant. A
  /// change to `pack` needs the same change here.
  void unpack(const std::byte* words, std::byte* elements) const;
  /// Likewise for one channel of float32 weights, whose elements it writes `stride` apart.
  void unpack_channel(const std::byte* words, std::int64_t channel, float* elements,
                      std::ptrdiff_t stride) const;

 private:
  struct Storage {
    DType type;
    kernels::Kernel<kernels::ConvertArgs> from_float32 = {};
  };

  WeightPacker(const Convolution& convolution, Runs runs, DType word);

  DType type_in(const Panel& panel) const { return panel.is_narrow ? stored_.type : word_; }
  std::int64_t chunk_depth(const Panel& panel) const {
    return panel.chunk_bytes / static_cast<std::int64_t>(size_of(type_in(panel)));
  }
  std::int64_t run_chunks(const Panel& panel) const {
    return ceil_div(runs_.length, chunk_depth(panel));
  }
  std::ptrdiff_t scale_bytes(const Panel& panel) const {
    return word_ == DType::f16 ? panel.width * 4 : 0;
  }
  /// Of element `k` of a run in the first column, among the packed weights.
  std::ptrdiff_t offset_of(const Panel& panel, std::int64_t run, std::int64_t k) const;
  /// What makes a stored byte an unsigned one, when it is XORed or, as a zero point, added.
  std::uint8_t flip() const { return encoding_.dtype == DType::i8 ? 128 : 0; }
  std::int32_t unsigned_zero_point(const WeightSource& source, std::int64_t channel) const;
  /// What is taken from an unsigned weight to give a packed one.
  std::int32_t packing_offset(const WeightSource& source, std::int64_t channel) const {
    return word_ == DType::i16 ? unsigned_zero_point(source, channel) : 128;
  }

  /// `encode(channel, from, count, to)` turns some of a channel's weights into packed ones.
  template <class Source, class Packed, class Encode>
  void pack_in_blocks(const Panel& panel, const std::byte* elements, std::byte* words,
                      const Encode& encode) const;
  /// Adds the unsigned weights to `sums`.
  template <class Packed>
  void pack_int8(const Panel& panel, const WeightSource& source, std::byte* words,
                 std::uint32_t* sums) const;
  void pack_floats(const Panel& panel, const std::byte* elements, std::byte* words) const;
  void pack_exact_halves(const Panel& panel, const std::byte* elements, std::byte* words) const;
  void pack_rounded_floats(const Panel& panel, const std::byte* elements, std::byte* words) const;

  Encoding encoding_;
  Runs runs_;
  DType word_;
  std::int64_t groups_;
  std::vector<Panel> panels_;
  // In the source, in elements.
  std::ptrdiff_t channel_step_;
  std::ptrdiff_t run_step_;
  std::ptrdiff_t element_step_;
  kernels::Kernel<kernels::CopyArgs> copy_;
  kernels::Kernel<kernels::CopyArgs> transpose_;
  kernels::Kernel<kernels::PackInputArgs> round_;  // for words of 16-bit floats
  std::int64_t narrow_width_ = 0;
  std::vector<Storage> allowed_;
  Storage stored_ = {word_};
  std::size_t saved_bytes_ = 0;
  Function function_;
  std::size_t function_bytes_ = 0;
};

}  // namespace junco::backends::cpu
