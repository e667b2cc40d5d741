#include "kernels/pool.hpp"

#include "kernels/families/family.hpp"
#include "kernels/families/streams.hpp"
#include "kernels/simd/numbers.hpp"

namespace junco::kernels::JUNCO_ISA {
namespace {

struct Max {
  static JUNCO_INLINE F32 combine(F32 so_far, F32 x) { return max_or_nan(x, so_far); }
  static JUNCO_INLINE I32 combine(I32 so_far, I32 x) { return max(x, so_far); }
  static constexpr float float_start = -__builtin_inff();
  static constexpr std::int32_t integer_start = INT32_MIN;
};

struct Min {
  static JUNCO_INLINE F32 combine(F32 so_far, F32 x) { return min_or_nan(x, so_far); }
  static JUNCO_INLINE I32 combine(I32 so_far, I32 x) { return min(x, so_far); }
  static constexpr float float_start = __builtin_inff();
  static constexpr std::int32_t integer_start = INT32_MAX;
};

struct Sum {
  template <class V>
  static JUNCO_INLINE V combine(V so_far, V x) {
    return so_far + x;
  }
  static constexpr float float_start = 0;
  static constexpr std::int32_t integer_start = 0;
};

/// In blocks that are joined as doubles, since a float total soon grows too large for a term.
struct LongSum {
  using Doubles = Vec<double, lanes>;
  struct Total {
    Doubles earlier;
    F32 block;
    std::uint32_t terms;
  };

  static JUNCO_INLINE Total combine(const Total& so_far, F32 x) {
    const F32 block = so_far.block + x;
    const std::uint32_t terms = so_far.terms + 1;
    if (terms % 256 != 0) return {so_far.earlier, block, terms};
    return {so_far.earlier + __builtin_convertvector(block, Doubles), F32{}, terms};
  }
};

template <class Rule>
JUNCO_INLINE auto start(const FloatReader&) {
  if constexpr (requires { typename Rule::Total; }) {
    return typename Rule::Total{};
  } else {
    return splat<F32>(Rule::float_start);
  }
}

template <class Rule>
JUNCO_INLINE I32 start(const ByteReader&) {
  return splat<I32>(Rule::integer_start);
}

template <class Rule>
JUNCO_INLINE F32 scaled(Rule, I32 total, float multiplier) {
  return convert<F32>(total) * multiplier;
}

template <class Rule>
JUNCO_INLINE F32 scaled(Rule, F32 extreme, float) {
  return extreme;
}

JUNCO_INLINE F32 scaled(Sum, F32 total, float divisor) { return total / divisor; }

JUNCO_INLINE F32 scaled(LongSum, const LongSum::Total& total, float divisor) {
  const auto sum = total.earlier + __builtin_convertvector(total.block, LongSum::Doubles);
  return __builtin_convertvector(sum / double{divisor}, F32);
}

JUNCO_INLINE F32 read_exactly(const FloatReader&, const std::byte* from, std::ptrdiff_t count) {
  return FloatReader::read(from, count);
}

JUNCO_INLINE I32 read_exactly(const ByteReader& reader, const std::byte* from,
                              std::ptrdiff_t count) {
  return reader.read_integers(from, count);
}

template <class Rule, class Reader, class Writer>
void pool(const PoolArgs& given) {
  constexpr std::ptrdiff_t element_bytes = Reader::element_bytes;
  const PoolArgs args = given;
  const Reader reader(args.input_format);
  const Writer writer(args.output_format);
  for (std::int64_t x = 0; x < args.pixels; ++x) {
    const PoolSpan span = args.spans[x];
    std::byte* output = args.output + x * args.channels * element_bytes;
    for_each_part(args.channels, [&]<int Vectors>(std::int64_t channel,
                                                  std::ptrdiff_t count) JUNCO_INLINE_LAMBDA {
      decltype(start<Rule>(reader)) totals[Vectors];
      JUNCO_UNROLL
      for (auto& total : totals) total = start<Rule>(reader);
      for (std::int64_t line = 0; line < args.lines; ++line) {
        const std::byte* from =
            args.input + line * args.line_step + span.offset + channel * element_bytes;
        for (std::int64_t tap = 0; tap < span.taps; ++tap, from += args.tap_step) {
          JUNCO_UNROLL
          for (int v = 0; v < Vectors; ++v) {
            const auto value = read_exactly(reader, from + v * lanes * element_bytes, count);
            totals[v] = Rule::combine(totals[v], value);
          }
        }
      }
      F32 results[Vectors];
      JUNCO_UNROLL
      for (int v = 0; v < Vectors; ++v) results[v] = scaled(Rule(), totals[v], args.scales[x]);
      writer.write(output + channel * element_bytes, results, count);
    });
  }
}

/// Works on `Bytes` channels at a time, or fewer if there are not so many. The last part overlaps
/// the one before it.
template <int Bytes>
void stored_max(const PoolArgs& given) {
  if constexpr (Bytes > PoolArgs::least_stored_channels) {
    if (given.channels < Bytes) return stored_max<Bytes / 2>(given);
  }
  using Part = Vec<std::uint8_t, (Bytes + 15) / 16 * 16>;
  const auto read = [](const std::byte* from) JUNCO_INLINE_LAMBDA {
    if constexpr (Bytes < 16) {
      using Word = Unsigned<Bytes>;
      return bits_as<Part>(Vec<Word, 16 / Bytes>{load<Word>(from)});
    } else {
      return load<Part>(from);
    }
  };
  const PoolArgs args = given;
  const auto flip = splat<Part>(args.input_format.flip);
  const auto low = splat<Part>(static_cast<std::uint8_t>(args.output_format.low));
  const auto high = splat<Part>(static_cast<std::uint8_t>(args.output_format.high));
  const std::int64_t last = args.channels - Bytes;
  for (std::int64_t x = 0; x < args.pixels; ++x) {
    const PoolSpan span = args.spans[x];
    // Two parts share the loops over the window.
    for (std::int64_t next = 0; next < args.channels; next += std::int64_t{2} * Bytes) {
      const std::int64_t channels[2] = {min(next, last), min(next + Bytes, last)};
      Part greatest[2] = {low, low};
      for (std::int64_t line = 0; line < args.lines; ++line) {
        const std::byte* from = args.input + line * args.line_step + span.offset;
        for (std::int64_t tap = 0; tap < span.taps; ++tap, from += args.tap_step) {
          greatest[0] = max(greatest[0], read(from + channels[0]) ^ flip);
          greatest[1] = max(greatest[1], read(from + channels[1]) ^ flip);
        }
      }
      JUNCO_UNROLL
      for (int i = 0; i < 2; ++i) {
        const Part result = min(greatest[i], high) ^ flip;
        __builtin_memcpy(args.output + x * args.channels + channels[i], &result, Bytes);
      }
    }
  }
}

template <class Rule>
void add_rule(Registry& registry, const char* variant) {
  add_kernel(registry, variant, DType::f32, pool<Rule, FloatReader, FloatWriter>);
  add_kernel(registry, variant, DType::u8, pool<Rule, ByteReader, ByteWriter>);
}

}  // namespace

void add_pool(Registry& registry) {
  add_rule<Max>(registry, "max");
  add_rule<Min>(registry, "min");
  add_kernel(registry, "stored_max", DType::u8, stored_max<vector_bytes>);
  add_rule<Sum>(registry, "sum");
  add_kernel(registry, "long_sum", DType::f32, pool<LongSum, FloatReader, FloatWriter>);
}

}  // namespace junco::kernels::JUNCO_ISA
