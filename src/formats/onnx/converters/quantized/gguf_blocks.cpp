#include <algorithm>
#include <cstring>

#include "core/arithmetic.hpp"
#include "core/check.hpp"
#include "core/dtype.hpp"
#include "core/half.hpp"
#include "formats/onnx/converters/quantized/quantization.hpp"
#include "formats/onnx/file/tensors.hpp"

// DequantizePacked: weights in GGUF's blocks. They become floats when the model is loaded.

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

// Each gives element `i` of a block.

int five_bits(Block b, int at, int i) {
  return b.number(at + 4, 4, 16, i) | b.number(at, 1, 1, i) << 4;
}

float q1_0(Block b, int i) { return times(b.half(0), 2 * b.number(2, 1, 1, i) - 1); }
float q2_0(Block b, int i) { return times(b.half(0), b.number(2, 2, 1, i) - 1); }
float q4_0(Block b, int i) { return times(b.half(0), b.number(2, 4, 16, i) - 8); }
float q4_1(Block b, int i) { return times(b.half(0), b.number(4, 4, 16, i)) + b.half(2); }
float q5_0(Block b, int i) { return times(b.half(0), five_bits(b, 2, i) - 16); }
float q5_1(Block b, int i) { return times(b.half(0), five_bits(b, 4, i)) + b.half(2); }
float q8_0(Block b, int i) { return times(b.half(0), b.read<std::int8_t>(2 + i)); }
float q8_1(Block b, int i) { return times(b.half(0), b.read<std::int8_t>(4 + i)); }
float q8_k(Block b, int i) { return times(b.read<float>(0), b.read<std::int8_t>(4 + i)); }
float tq2_0(Block b, int i) { return times(b.half(64), b.number(0, 2, 32, i) - 1); }

float q2_k(Block b, int i) {
  const int part = b.bytes[i / 16];
  return times(times(b.half(80), part & 15), b.number(16, 2, 32, i)) - times(b.half(82), part >> 4);
}

float q3_k(Block b, int i) {
  const int scale = b.number(96, 4, 8, i / 16) | b.number(104, 2, 4, i / 16) << 4;
  const int number = b.number(32, 2, 32, i) | b.number(0, 1, 32, i) << 2;
  return times(times(b.half(108), scale - 32), number - 4);
}

/// Each 32 elements have a scale and a minimum of 6 bits. The last four of either are split.
float with_minimum(Block b, int i, int number) {
  const int part = i / 32;
  const auto six_bits = [&](int which) {
    const int byte = b.bytes[4 + 4 * which + part % 4];
    return part < 4 ? byte & 63 : b.number(12, 4, 4, 4 * which + part % 4) | byte >> 6 << 4;
  };
  return times(times(b.half(0), six_bits(0)), number) - times(b.half(2), six_bits(1));
}

float q4_k(Block b, int i) { return with_minimum(b, i, b.number(16, 4, 32, i)); }

float q5_k(Block b, int i) {
  return with_minimum(b, i, b.number(48, 4, 32, i) | b.number(16, 1, 32, i) << 4);
}

float q6_k(Block b, int i) {
  const int number = b.number(0, 4, 64, i) | b.number(128, 2, 32, i) << 4;
  return times(times(b.half(208), b.read<std::int8_t>(192 + i / 16)), number - 32);
}

constexpr int iq4_levels[] = {-127, -104, -83, -65, -49, -35, -22, -10,
                              1,    13,   25,  38,  53,  69,  89,  113};

float iq4_nl(Block b, int i) { return times(b.half(0), iq4_levels[b.number(2, 4, 16, i)]); }

float iq4_xs(Block b, int i) {
  const int scale = b.number(4, 4, 1, i / 32) | b.number(2, 2, 1, i / 32) << 4;
  return times(times(b.half(0), scale - 32), iq4_levels[b.number(8, 4, 16, i)]);
}

/// A byte is a fraction with up to five digits in base 3. The runs have 32, 16 and 4 bytes.
float tq1_0(Block b, int i) {
  constexpr int powers[] = {1, 3, 9, 27, 81};
  const int at = i < 160 ? 0 : i < 240 ? 32 : 48;
  const int run = i < 160 ? 32 : i < 240 ? 16 : 4;
  const int place = i - 5 * at;
  const int fraction = b.bytes[at + place % run] * powers[place / run] % 256;
  return times(b.half(52), fraction * 3 / 256 - 1);
}

struct Format {
  std::string_view name;
  int elements;
  int bytes;
  float (*element)(Block, int);
};

constexpr Format known_formats[] = {
    {"gguf:q1_0", 128, 18, q1_0},    {"gguf:q2_0", 64, 18, q2_0},
    {"gguf:q4_0", 32, 18, q4_0},     {"gguf:q4_1", 32, 20, q4_1},
    {"gguf:q5_0", 32, 22, q5_0},     {"gguf:q5_1", 32, 24, q5_1},
    {"gguf:q8_0", 32, 34, q8_0},     {"gguf:q8_1", 32, 36, q8_1},
    {"gguf:q2_k", 256, 84, q2_k},    {"gguf:q3_k", 256, 110, q3_k},
    {"gguf:q4_k", 256, 144, q4_k},   {"gguf:q5_k", 256, 176, q5_k},
    {"gguf:q6_k", 256, 210, q6_k},   {"gguf:q8_k", 256, 292, q8_k},
    {"gguf:iq4_nl", 32, 18, iq4_nl}, {"gguf:iq4_xs", 256, 136, iq4_xs},
    {"gguf:tq1_0", 256, 54, tq1_0},  {"gguf:tq2_0", 256, 66, tq2_0},
};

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

  Tensor result({DType::f32, shape});
  float* next = result.mutable_values<float>().data();
  for (std::int64_t index = 0; index < blocks; ++index) {
    const Block block{packed->values<std::uint8_t>().data() + index * format.bytes};
    for (int i = 0; i < format.elements; ++i) *next++ = format.element(block, i);
  }
  return {Term(op, std::move(result)).cast(to)};
}

}  // namespace junco::formats::onnx
