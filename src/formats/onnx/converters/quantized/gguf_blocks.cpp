#include <algorithm>
#include <cstring>

#include "core/arithmetic.hpp"
#include "core/check.hpp"
#include "core/dtype.hpp"
#include "core/half.hpp"
#include "core/packed_numbers.hpp"
#include "core/weights.hpp"
#include "formats/onnx/converters/quantized/quantization.hpp"
#include "formats/onnx/file/tensors.hpp"

// DequantizePacked: weights in GGUF's blocks. Each format is a case of
//
//     (number - zero point) * scale + offset      or      levels[number] * scale
//
// with a scale and an offset for each part of a block. The numbers are packed anew in 2, 4 or 8
// bits, and that formula is left to the graph, so that a product can take them as they are.

namespace junco::formats::onnx {
namespace {

/// Every `at` is an offset in bytes.
struct Block {
  const std::uint8_t* bytes;

  template <class T>
  T read(int at) const {
    T value;
    std::memcpy(&value, bytes + at, sizeof value);
    return value;
  }
  float half(int at) const { return to_float(read<Float16>(at)); }
  /// Number `i` of a field in which each run of `run` bytes is filled from its low bits up: the
  /// lowest `bits` of all its bytes first, and then the next.
  int number(int at, int bits, int run, int i) const {
    const int planes = 8 / bits;
    const int byte = bytes[at + i / (run * planes) * run + i % run];
    return (byte >> (i / run % planes * bits)) & ((1 << bits) - 1);
  }
};

float times(float scale, int number) { return scale * static_cast<float>(number); }

// Each gives the number, the scale or the offset of element `i` of a block.

template <int at, int bits, int run>
int field(Block b, int i) {
  return b.number(at, bits, run, i);
}

/// One whose highest bits lie apart from its low ones.
template <auto low, int low_bits, auto high>
int split(Block b, int i) {
  return low(b, i) | high(b, i) << low_bits;
}

template <int at>
constexpr auto five_bits = split<field<at + 4, 4, 16>, 4, field<at, 1, 1>>;

template <int at>
int signed_byte(Block b, int i) {
  return b.read<std::int8_t>(at + i) + 128;
}

int q1_0_number(Block b, int i) { return 2 * b.number(2, 1, 1, i); }

/// A byte is a fraction with up to five digits in base 3. The runs have 32, 16 and 4 bytes.
int tq1_0_number(Block b, int i) {
  constexpr int powers[] = {1, 3, 9, 27, 81};
  const int at = i < 160 ? 0 : i < 240 ? 32 : 48;
  const int run = i < 160 ? 32 : i < 240 ? 16 : 4;
  const int place = i - 5 * at;
  return b.bytes[at + place % run] * powers[place / run] % 256 * 3 / 256;
}

float q8_k_scale(Block b, int) { return b.read<float>(0); }
float q2_k_scale(Block b, int i) { return times(b.half(80), b.bytes[i / 16] & 15); }
float q2_k_offset(Block b, int i) { return -times(b.half(82), b.bytes[i / 16] >> 4); }

float q3_k_scale(Block b, int i) {
  return times(b.half(108), split<field<96, 4, 8>, 4, field<104, 2, 4>>(b, i / 16) - 32);
}

/// Each 32 elements have a scale and a minimum of 6 bits. The last four of either are split.
int six_bits(Block b, int i, int which) {
  const int part = i / 32;
  const int byte = b.bytes[4 + 4 * which + part % 4];
  return part < 4 ? byte & 63 : b.number(12, 4, 4, 4 * which + part % 4) | byte >> 6 << 4;
}

float q4_k_scale(Block b, int i) { return times(b.half(0), six_bits(b, i, 0)); }
float q4_k_offset(Block b, int i) { return -times(b.half(2), six_bits(b, i, 1)); }
float q6_k_scale(Block b, int i) { return times(b.half(208), b.read<std::int8_t>(192 + i / 16)); }

float iq4_xs_scale(Block b, int i) {
  return times(b.half(0), split<field<4, 4, 1>, 4, field<2, 2, 1>>(b, i / 32) - 32);
}

constexpr float iq4_levels[] = {-127, -104, -83, -65, -49, -35, -22, -10,
                                1,    13,   25,  38,  53,  69,  89,  113};

struct BlockNumbers {
  int bits;
  /// Writes those of a block, from the low bits up.
  void (*pack)(Block, int elements, std::uint8_t* to);
};

template <int bits, auto number>
void pack_block(Block b, int elements, std::uint8_t* to) {
  for (int i = 0; i < elements; i += 8 / bits) {
    int byte = 0;
    for (int j = 0; j < 8 / bits; ++j) byte |= number(b, i + j) << j * bits;
    *to++ = static_cast<std::uint8_t>(byte);
  }
}

template <int bits, auto number>
constexpr BlockNumbers in_bits = {bits, pack_block<bits, number>};

/// A scale or an offset: one that is worked out, a float16 at some offset, or none.
struct BlockParameter {
  constexpr BlockParameter(float (*function)(Block, int) = nullptr) : compute(function) {}
  constexpr explicit BlockParameter(int at) : half_at(at) {}
  bool is_given() const { return compute != nullptr || half_at >= 0; }

  float (*compute)(Block, int) = nullptr;
  int half_at = -1;
};

template <int at>
constexpr BlockParameter half_at(at);

constexpr int has_levels = -1;

struct Format {
  std::string_view name;
  int elements;
  int bytes;
  int part;  ///< how many elements share a scale
  BlockNumbers numbers;
  int zero_point;  ///< or `has_levels`
  BlockParameter scale;
  BlockParameter offset = {};
};

constexpr auto q3_k_number = split<field<32, 2, 32>, 2, field<0, 1, 32>>;
constexpr auto q5_k_number = split<field<48, 4, 32>, 4, field<16, 1, 32>>;
constexpr auto q6_k_number = split<field<0, 4, 64>, 4, field<128, 2, 32>>;

constexpr Format known_formats[] = {
    {"gguf:q1_0", 128, 18, 128, in_bits<2, q1_0_number>, 1, half_at<0>},
    {"gguf:q2_0", 64, 18, 64, in_bits<2, field<2, 2, 1>>, 1, half_at<0>},
    {"gguf:q4_0", 32, 18, 32, in_bits<4, field<2, 4, 16>>, 8, half_at<0>},
    {"gguf:q4_1", 32, 20, 32, in_bits<4, field<4, 4, 16>>, 0, half_at<0>, half_at<2>},
    {"gguf:q5_0", 32, 22, 32, in_bits<8, five_bits<2>>, 16, half_at<0>},
    {"gguf:q5_1", 32, 24, 32, in_bits<8, five_bits<4>>, 0, half_at<0>, half_at<2>},
    {"gguf:q8_0", 32, 34, 32, in_bits<8, signed_byte<2>>, 128, half_at<0>},
    {"gguf:q8_1", 32, 36, 32, in_bits<8, signed_byte<4>>, 128, half_at<0>},
    {"gguf:q2_k", 256, 84, 16, in_bits<2, field<16, 2, 32>>, 0, q2_k_scale, q2_k_offset},
    {"gguf:q3_k", 256, 110, 16, in_bits<4, q3_k_number>, 4, q3_k_scale},
    {"gguf:q4_k", 256, 144, 32, in_bits<4, field<16, 4, 32>>, 0, q4_k_scale, q4_k_offset},
    {"gguf:q5_k", 256, 176, 32, in_bits<8, q5_k_number>, 0, q4_k_scale, q4_k_offset},
    {"gguf:q6_k", 256, 210, 16, in_bits<8, q6_k_number>, 32, q6_k_scale},
    {"gguf:q8_k", 256, 292, 256, in_bits<8, signed_byte<4>>, 128, q8_k_scale},
    {"gguf:iq4_nl", 32, 18, 32, in_bits<4, field<2, 4, 16>>, has_levels, half_at<0>},
    {"gguf:iq4_xs", 256, 136, 32, in_bits<4, field<8, 4, 16>>, has_levels, iq4_xs_scale},
    {"gguf:tq1_0", 256, 54, 256, in_bits<2, tq1_0_number>, 1, half_at<52>},
    {"gguf:tq2_0", 256, 66, 256, in_bits<2, field<0, 2, 32>>, 1, half_at<64>},
};

template <class Visit>
void for_each_block(const Format& format, const Tensor& packed, const Visit& visit) {
  const std::span<const std::uint8_t> bytes = packed.values<std::uint8_t>();
  for (std::size_t at = 0; at < bytes.size(); at += format.bytes) visit(Block{&bytes[at]});
}

/// uint8 [parts, elements of one]
Tensor numbers_in(const Format& format, const Tensor& packed, std::int64_t parts) {
  const int bits = format.numbers.bits;
  const auto write = [&format, packed](void* to) {
    auto* next = static_cast<std::uint8_t*>(to);
    for_each_block(format, packed, [&](Block block) {
      format.numbers.pack(block, format.elements, next);
      next += format.elements * format.numbers.bits / 8;
    });
  };
  const Tensor bytes = Weights::made_by({DType::u8, {parts * format.part * bits / 8}},
                                        {packed, std::string(format.name), write});
  return widened({DType::u8, {parts, format.part}}, {bytes, bits});
}

/// [parts, 1]. `parameter` is one of the format's own.
Tensor parameters_in(const Format& format, const Tensor& packed, std::int64_t parts,
                     const BlockParameter& parameter) {
  const auto write = [&format, packed, &parameter](void* to) {
    std::int64_t next = 0;
    for_each_block(format, packed, [&](Block block) {
      if (!parameter.compute)
        static_cast<Float16*>(to)[next++] = block.read<Float16>(parameter.half_at);
      for (int i = 0; parameter.compute && i < format.elements; i += format.part) {
        static_cast<float*>(to)[next++] = parameter.compute(block, i);
      }
    });
  };
  const std::string method =
      fmt::format("{} {}", format.name, &parameter == &format.scale ? "scales" : "offsets");
  return Weights::made_by({parameter.compute ? DType::f32 : DType::f16, {parts, 1}},
                          {packed, method, write});
}

const Format& format_of(const Operation& op) {
  const std::optional<std::string_view> name = op.text("format");
  check(name.has_value(), "attribute \"format\" is required");
  const Format* format = std::ranges::find(known_formats, *name, &Format::name);
  check<Unsupported>(format != std::end(known_formats), "format \"{}\" is not supported", *name);
  return *format;
}

Shape shape_of(const Operation& op, const Format& format) {
  const Ints extents = op.integers("shape").value_or(Ints{});
  check(!extents.empty() && std::ranges::min(extents) >= 0,
        "attribute \"shape\" must list one or more extents, none negative");
  check(extents.back() % format.elements == 0, "rows of {} are not whole blocks of {}",
        extents.back(), format.elements);
  return Shape(extents);
}

}  // namespace

Results dequantize_packed(const Operation& op) {
  const Format& format = format_of(op);
  const Shape shape = shape_of(op, format);
  const DType to = dtype_from(op.integer("output_dtype").value_or(data_type_of(DType::f32)));
  check(is_float(to), "the result must be floats, not {}", to);
  const Tensor* packed = op[0].constant();
  check<Unsupported>(packed != nullptr, "the packed bytes must be a constant");
  const std::int64_t blocks = shape.elements() / format.elements;
  const TensorType expected{DType::u8, {checked_multiply(blocks, format.bytes)}};
  check(op.type(0) == expected, "a result of shape {} needs {}, not {}", shape, expected,
        op.type(0));

  if (blocks == 0) return {Term(op, Tensor({to, shape}))};

  const std::int64_t parts = shape.elements() / format.part;
  const Tensor bytes = *packed;
  const Term numbers(op, numbers_in(format, bytes, parts));
  const auto parameters = [&](const BlockParameter& which) {
    return Term(op, parameters_in(format, bytes, parts, which)).cast(DType::f32);
  };
  const Term scales = parameters(format.scale);
  Term real = format.zero_point == has_levels
                  ? at_levels(numbers, iq4_levels) * scales
                  : numbers.then(Dequantize{}, {scales, numbers.like(format.zero_point)});
  if (format.offset.is_given()) real = real + parameters(format.offset);
  return {real.reshape({shape.begin(), shape.end()}).cast(to)};
}

}  // namespace junco::formats::onnx
