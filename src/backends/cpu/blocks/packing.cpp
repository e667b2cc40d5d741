#include "backends/cpu/blocks/packing.hpp"

#include <algorithm>
#include <bit>
#include <cstring>

#include <fmt/format.h>

#include "core/arithmetic.hpp"
#include "core/half.hpp"
#include "core/weights.hpp"

namespace junco::backends::cpu {
namespace {

namespace place = ops::block_operand;

template <class T>
T element_at(const void* array, std::int64_t index) {
  T element;
  std::memcpy(&element, static_cast<const std::byte*>(array) + index * sizeof(T), sizeof(T));
  return element;
}

template <class T>
void set_element(void* array, std::int64_t index, T element) {
  std::memcpy(static_cast<std::byte*>(array) + index * sizeof(T), &element, sizeof(T));
}

float float_at(const void* array, DType dtype, std::int64_t index) {
  if (dtype == DType::f16) return to_float(element_at<Float16>(array, index));
  if (dtype == DType::f32) return element_at<float>(array, index);
  return std::bit_cast<float>(std::uint32_t{element_at<std::uint16_t>(array, index)} << 16);
}

/// The dtype must hold the value exactly.
void set_float(void* array, DType dtype, std::int64_t index, float value) {
  if (dtype == DType::f16) return set_element(array, index, to_float16(value));
  if (dtype == DType::f32) return set_element(array, index, value);
  set_element(array, index, static_cast<std::uint16_t>(std::bit_cast<std::uint32_t>(value) >> 16));
}

void copy_float(const void* from, DType source, std::int64_t i, void* to, DType target,
                std::int64_t j) {
  if (source == target && size_of(source) == 2) {
    return set_element(to, j, element_at<std::uint16_t>(from, i));
  }
  set_float(to, target, j, float_at(from, source, i));
}

DType smallest_exact_type(const Tensor& scales) {
  if (scales.dtype() != DType::f32) return scales.dtype();
  const auto fits_bfloat16 = [](float x) { return std::bit_cast<std::uint32_t>(x) % 0x10000 == 0; };
  const auto fits_float16 = [](float x) { return to_float(to_float16(x)) == x; };
  if (std::ranges::all_of(scales.values<float>(), fits_bfloat16)) return DType::bf16;
  return std::ranges::all_of(scales.values<float>(), fits_float16) ? DType::f16 : DType::f32;
}

/// One block of a panel: what it holds, and where in the packed buffer.
struct PanelBlock {
  std::int64_t first_row;  ///< of the operands, counted through the experts
  std::int64_t columns;
  std::int64_t index;
  std::int64_t first_byte;  ///< of a row of weights
  std::int64_t words;
  std::ptrdiff_t scales;
  std::ptrdiff_t zero_points;
  std::ptrdiff_t offsets;
  std::ptrdiff_t numbers;
};

std::int64_t count_blocks(const BlockPacking& packing) {
  return ceil_div(packing.layout.depth, packing.layout.block_depth);
}

/// Of a block's scale, zero point and offset, for one column.
std::int64_t header_bytes(const BlockPacking& packing) {
  const kernels::BlockLayout& layout = packing.layout;
  return static_cast<std::int64_t>(size_of(layout.scales)) + (layout.has_zero_points ? 1 : 0) +
         (layout.has_offsets ? 4 : 0);
}

std::int64_t packed_row_bytes(const BlockPacking& packing) {
  return packing.layout.depth * packing.bits / 8;
}

std::int64_t spare_row_bytes(const BlockPacking& packing) {
  return std::max<std::int64_t>(packing.row_bytes - packed_row_bytes(packing), 0);
}

/// The top bit of each number in a word. Flipping it makes signed numbers unsigned.
std::uint32_t sign_bits(const BlockPacking& packing) {
  if (packing.dtypes[place::weights] == DType::u8) return 0;
  return UINT32_MAX / ((1U << packing.bits) - 1) << (packing.bits - 1);
}

template <class Visit>
void for_each_panel_block(const BlockPacking& packing, const Visit& visit) {
  const kernels::BlockLayout& layout = packing.layout;
  const std::int64_t width = packing.panel_columns;
  const std::int64_t panels = packing.panels();
  for (std::int64_t i = 0; i < packing.experts * panels; ++i) {
    const std::int64_t column = i % panels * width;
    PanelBlock block{};
    block.first_row = i / panels * packing.columns + column;
    block.columns = std::min(width, packing.columns - column);
    block.scales = packing.offset_of(0, i) + 4 * width;
    for (std::int64_t k = 0; k < layout.depth; k += layout.block_depth, ++block.index) {
      block.first_byte = k * packing.bits / 8;
      block.words = std::min(layout.block_depth, layout.depth - k) * packing.bits / 32;
      block.zero_points = block.scales + static_cast<std::int64_t>(size_of(layout.scales)) * width;
      block.offsets = block.zero_points + (layout.has_zero_points ? width : 0);
      block.numbers = block.offsets + (layout.has_offsets ? 4 * width : 0);
      visit(block);
      block.scales = block.numbers + 4 * width * block.words;
    }
  }
}

/// Calls `copy(in_row, in_panel, bytes)` with the offsets of each word that the rows have a part
/// of.
template <class Copy>
void for_each_block_word(const BlockPacking& packing, const PanelBlock& block, const Copy& copy) {
  const std::int64_t row_bytes = packing.row_bytes;
  const std::int64_t width = packing.panel_columns;
  const std::int64_t bytes = std::min(4 * block.words, row_bytes - block.first_byte);
  for (std::int64_t byte = 0; byte < bytes; byte += 4) {
    const std::int64_t in_row = block.first_row * row_bytes + block.first_byte + byte;
    const std::int64_t in_panel = block.numbers + byte * width;
    const auto copy_across = [&, columns = block.columns](auto count) {
      for (std::int64_t i = 0; i < columns; ++i)
        copy(in_row + i * row_bytes, in_panel + 4 * i, count);
    };
    byte + 4 <= bytes ? copy_across(std::integral_constant<std::int64_t, 4>())
                      : copy_across(bytes - byte);
  }
}

void copy_flipped(const void* from, void* to, std::int64_t bytes, std::uint32_t flip) {
  std::uint32_t word = 0;
  std::memcpy(&word, from, bytes);
  word ^= flip;
  std::memcpy(to, &word, bytes);
}

/// As `Weights::lend`, for several tensors.
void lend_all(std::span<const Tensor> tensors, const std::function<void()>& read) {
  if (tensors.empty()) return read();
  Weights::lend(tensors.front(), [&] { lend_all(tensors.subspan(1), read); });
}

/// The operands besides the weights that are as large as to be worth letting go.
constexpr place::Place block_parameters[] = {place::scales, place::zero_points, place::offsets};

}  // namespace

BlockPacking::BlockPacking(const BlockMatMul& op, const Site& site, std::int64_t columns_in_panel,
                           std::int64_t run)
    : panel_columns(columns_in_panel), bits(op.bits), dtypes{} {
  const auto has = [&](std::size_t operand) { return site.id(operand) != ir::no_value; };
  for (std::size_t i = 0; i < dtypes.size(); ++i)
    dtypes[i] = has(i) ? site.input(i).dtype : DType{};
  const Shape& weights = site.input(place::weights).shape;
  experts = has(place::experts) ? weights[0] : 1;
  columns = weights[weights.rank() - 2];
  row_bytes = weights[weights.rank() - 1];
  layout = {.depth = round_up(op.depth, run),
            .block_depth = round_up(std::min(ops::block_length(op), op.depth), run),
            .scales = dtypes[place::scales],
            .has_zero_points = has(place::zero_points),
            .has_offsets = has(place::offsets)};
}

std::int64_t BlockPacking::panels() const { return ceil_div(columns, panel_columns); }

std::ptrdiff_t BlockPacking::panel_bytes() const {
  return panel_columns * (4 + count_blocks(*this) * header_bytes(*this) + packed_row_bytes(*this));
}

std::size_t BlockPacking::bytes() const {
  return offset_of(experts, 0) + experts * columns * spare_row_bytes(*this);
}

void BlockPacking::pack(const BlockOperands<const void*>& operands, std::byte* packed) const {
  const auto* weights = static_cast<const std::byte*>(operands[place::weights]);
  const std::uint32_t flip = sign_bits(*this);
  const std::int64_t blocks = count_blocks(*this);
  const std::ptrdiff_t bytes_in_panel = panel_bytes();
  for (int i = 0; i < 16; ++i) {
    const void* levels = operands[place::levels];
    const int number = i % (1 << bits);
    const auto centred = static_cast<float>(number - (1 << (bits - 1)));
    set_element(packed, i, levels ? element_at<float>(levels, number) : centred);
  }
  for_each_panel_block(*this, [&](const PanelBlock& block) {
    if (block.index == 0) {
      std::byte* panel = packed + block.scales - 4 * panel_columns;
      std::memset(panel, 0, bytes_in_panel);
      if (const auto* bias = static_cast<const float*>(operands[place::bias])) {
        std::memcpy(panel, bias + block.first_row, 4 * block.columns);
      }
    }
    for (std::int64_t column = 0; column < block.columns; ++column) {
      const std::int64_t i = (block.first_row + column) * blocks + block.index;
      copy_float(operands[place::scales], dtypes[place::scales], i, packed + block.scales,
                 layout.scales, column);
      if (layout.has_zero_points) {
        const auto zero_point = element_at<std::uint8_t>(operands[place::zero_points], i);
        set_element<std::uint8_t>(packed + block.zero_points, column,
                                  zero_point + (flip & ((1U << bits) - 1)));
      }
      if (layout.has_offsets) {
        copy_float(operands[place::offsets], dtypes[place::offsets], i, packed + block.offsets,
                   DType::f32, column);
      }
    }
    for_each_block_word(*this, block, [=](std::int64_t in_row, std::int64_t in_panel, auto count) {
      copy_flipped(weights + in_row, packed + in_panel, count, flip);
    });
  });
  const std::int64_t spare = spare_row_bytes(*this);
  for (std::int64_t row = 0; spare > 0 && row < experts * columns; ++row) {
    std::memcpy(packed + offset_of(experts, 0) + row * spare,
                weights + (row + 1) * row_bytes - spare, spare);
  }
}

void BlockPacking::unpack_weights(const std::byte* packed, std::int64_t offset, std::int64_t bytes,
                                  std::byte* to) const {
  const std::int64_t spare = spare_row_bytes(*this);
  const std::int64_t block_bytes = layout.block_depth * bits / 8;
  const std::int64_t header = header_bytes(*this);
  const std::uint32_t flip = sign_bits(*this);
  const std::byte* const end = to + bytes;
  for (std::int64_t row = offset / row_bytes, byte = offset % row_bytes; to < end;
       ++row, byte = 0) {
    const std::int64_t column = row % columns;
    const std::byte* own =
        packed + offset_of(row / columns, column / panel_columns) + column % panel_columns * 4;
    while (byte < row_bytes - spare && to < end) {
      const std::int64_t in_column = 4 + (byte / block_bytes + 1) * header + byte / 4 * 4;
      const std::int64_t count = std::min<std::int64_t>({4 - byte % 4, row_bytes - byte, end - to});
      copy_flipped(own + in_column * panel_columns + byte % 4, to, count, flip);
      byte += count;
      to += count;
    }
    if (const std::int64_t count = std::min<std::int64_t>(row_bytes - byte, end - to); count > 0) {
      std::memcpy(to, packed + offset_of(experts, 0) + (row + 1) * spare - (row_bytes - byte),
                  count);
      to += count;
    }
  }
}

void BlockPacking::unpack(place::Place operand, const std::byte* packed, void* elements) const {
  const std::uint32_t flip = sign_bits(*this);
  const std::int64_t blocks = count_blocks(*this);
  for_each_panel_block(*this, [&](const PanelBlock& block) {
    for (std::int64_t column = 0; column < block.columns; ++column) {
      const std::int64_t i = (block.first_row + column) * blocks + block.index;
      if (operand == place::scales) {
        copy_float(packed + block.scales, layout.scales, column, elements, dtypes[operand], i);
      } else if (operand == place::offsets) {
        copy_float(packed + block.offsets, DType::f32, column, elements, dtypes[operand], i);
      } else {
        const auto zero_point = element_at<std::uint8_t>(packed + block.zero_points, column);
        set_element<std::uint8_t>(elements, i, zero_point - (flip & ((1U << bits) - 1)));
      }
    }
  });
}

std::shared_ptr<const PackedWeights> pack_block_constants(BlockPacking& packing,
                                                          Lowering& lowering) {
  const Site site = lowering.site();
  BlockOperands<Tensor> operands;
  // Other products may share the weights and not the rest, whose addresses are thus part of the
  // name. `owners` keeps those from being reused.
  std::string name = fmt::format("blocks {} {} {} {}", packing.panel_columns, packing.bits,
                                 packing.layout.depth, packing.layout.block_depth);
  std::vector<std::pair<std::weak_ptr<Weights>, Tensor>> owners;
  for (std::size_t i = place::scales; i < operands.size(); ++i) {
    if (site.constant(i)) operands[i] = *site.constant(i);
    name += fmt::format(" {} {}", Weights::identity_of(operands[i]), packing.dtypes[i]);
    const std::shared_ptr<Weights> deferred = Weights::behind(operands[i]);
    owners.emplace_back(deferred, deferred ? Tensor() : operands[i]);
  }
  const Tensor& weights = *site.constant(place::weights);
  const auto pack = [&] {
    PackedWeights packed;
    lend_all(operands, [&] {
      packing.layout.scales = smallest_exact_type(operands[place::scales]);
      BlockOperands<const void*> addresses;
      std::ranges::transform(operands, addresses.begin(), &Tensor::data);
      addresses[place::weights] = weights.data();
      packed.words = lowering.weights().memory().allocate(packing.bytes());
      packing.pack(addresses, packed.words.get());
    });
    packed.source = weights;
    packed.stored_as = packing.layout.scales;
    packed.unpack_part = [packing, owners](const std::byte* words, std::int64_t offset,
                                           std::int64_t bytes, std::byte* to) {
      packing.unpack_weights(words, offset, bytes, to);
    };
    packed.unpack = [part = packed.unpack_part, bytes = weights.bytes()](const std::byte* words,
                                                                         void* to) {
      part(words, 0, bytes, static_cast<std::byte*>(to));
    };
    return packed;
  };
  std::shared_ptr<const PackedWeights> packed = lowering.weights().get(weights, name, pack);
  packing.layout.scales = packed->stored_as;
  for (const place::Place operand : block_parameters) {
    const std::shared_ptr<Weights> deferred = Weights::behind(operands[operand]);
    if (!deferred || deferred->is_handed_over()) continue;
    deferred->hand_over([packing, operand, packed](void* elements) {
      packing.unpack(operand, packed->words.get(), elements);
    });
  }
  return packed;
}

}  // namespace junco::backends::cpu
