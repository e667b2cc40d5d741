#include "kernels/rows.hpp"

#include "kernels/families/family.hpp"
#include "kernels/families/streams.hpp"
#include "kernels/simd/numbers.hpp"

namespace junco::kernels::JUNCO_ISA {
namespace {

// Each rule combines vectors and single numbers alike.
struct RowSum {
  template <class V>
  JUNCO_INLINE V operator()(V a, V b) const {
    return a + b;
  }
  static constexpr float start = 0;
};

struct RowMin {
  template <class V>
  JUNCO_INLINE V operator()(V a, V b) const {
    return is_nan(a) ? a : min(a, b);
  }
  static constexpr float start = __builtin_inff();
};

struct RowMax {
  template <class V>
  JUNCO_INLINE V operator()(V a, V b) const {
    return is_nan(a) ? a : max(a, b);
  }
  static constexpr float start = -__builtin_inff();
};

/// Combines the elements `[first, end)`, which come from `read(i, wanted)`.
template <class V, class Rule, class Read>
JUNCO_INLINE auto fold_row(std::int64_t first, std::int64_t end, V start, Rule rule,
                           const Read& read) {
  V totals[4] = {start, start, start, start};
  std::int64_t i = first;
  for (; i + 4 * lanes <= end; i += 4 * lanes) {
    JUNCO_UNROLL
    for (int v = 0; v < 4; ++v) totals[v] = rule(totals[v], read(i + v * lanes, lanes));
  }
  for (; i + lanes <= end; i += lanes) totals[0] = rule(totals[0], read(i, lanes));
  if (i < end) {
    I32 indices;
    for (int lane = 0; lane < lanes; ++lane) indices[lane] = lane;
    const auto rest = static_cast<int>((end - i) & (lanes - 1));
    totals[1] = rule(totals[1], indices < rest ? read(i, rest) : start);
  }
  return reduce_lanes(rule(rule(totals[0], totals[1]), rule(totals[2], totals[3])), rule);
}

/// In blocks that are joined as doubles, since a float total soon grows too large for a term.
template <class Rule, class Read>
JUNCO_INLINE double fold_floats(std::int64_t length, const Read& read) {
  constexpr std::int64_t block = 256 * lanes;
  double total = Rule::start;
  for (std::int64_t i = 0; i < length; i += block) {
    const double part = fold_row(i, min(i + block, length), splat<F32>(Rule::start), Rule(), read);
    total = Rule()(total, part);
  }
  return total;
}

template <class Rule>
void reduce_float_rows(const ReduceRowsArgs& given) {
  const ReduceRowsArgs args = given;
  for (std::int64_t row = 0; row < args.count; ++row) {
    const float* input = reinterpret_cast<const float*>(args.input) + row * args.length;
    const auto read = [&](std::int64_t i, std::ptrdiff_t n)
                          JUNCO_INLINE_LAMBDA { return load_floats(input + i, n); };
    const double total = fold_floats<Rule>(args.length, read);
    store(args.output + row * 4, static_cast<float>(total / args.scale));
  }
}

void mean_rows(const ReduceRowsArgs& given) {
  using Doubles = Vec<double>;
  constexpr std::ptrdiff_t half = lanes / 2;
  const ReduceRowsArgs args = given;
  for (std::int64_t row = 0; row < args.count; ++row) {
    const float* input = reinterpret_cast<const float*>(args.input) + row * args.length;
    Doubles totals[4] = {};
    const auto add = [&](int k, const float* from)
                         JUNCO_INLINE_LAMBDA { totals[k] += widen_floats(from); };
    std::int64_t i = 0;
    for (; i + 4 * half <= args.length; i += 4 * half) {
      JUNCO_UNROLL
      for (int k = 0; k < 4; ++k) add(k, input + i + k * half);
    }
    for (; i + half <= args.length; i += half) add(0, input + i);
    double total = sum_of_lanes((totals[0] + totals[1]) + (totals[2] + totals[3]));
    for (; i < args.length; ++i) total += input[i];
    store(args.output + row * 4, static_cast<float>(total / args.scale));
  }
}

template <class Rule, int Start>
void reduce_byte_rows(const ReduceRowsArgs& given) {
  const ReduceRowsArgs args = given;
  const ByteReader reader(args.input_format);
  const ByteWriter writer(args.output_format);
  for (std::int64_t row = 0; row < args.count; row += lanes) {
    const std::ptrdiff_t rows = min(args.count - row, lanes);
    I32 totals{};
    for (int lane = 0; lane < rows; ++lane) {
      const std::byte* input = args.input + (row + lane) * args.length;
      const auto read = [&](std::int64_t i, std::ptrdiff_t n)
                            JUNCO_INLINE_LAMBDA { return reader.read_integers(input + i, n); };
      totals[lane] = fold_row(0, args.length, splat<I32>(Start), Rule(), read);
    }
    const F32 steps[] = {convert<F32>(totals) * static_cast<float>(args.scale)};
    writer.write(args.output + row, steps, rows);
  }
}

/// The mean of the offsets from `centre`, or of their squares.
template <int Power>
JUNCO_INLINE double mean_offset(const float* input, std::int64_t length, float centre) {
  const auto read = [&](std::int64_t i, std::ptrdiff_t n) JUNCO_INLINE_LAMBDA {
    const F32 offset = load_floats(input + i, n) - centre;
    return Power == 2 ? offset * offset : offset;
  };
  return fold_floats<RowSum>(length, read) / static_cast<double>(length);
}

/// In two passes, so that a large mean does not swamp the variance. Each covers all the rows, so
/// that one row's long chain of latencies overlaps the next's.
void moments(const MomentsArgs& given) {
  const MomentsArgs args = given;
  const auto count = static_cast<double>(args.length);
  for (std::int64_t row = 0; row < args.rows; ++row) {
    const float* input = args.input + row * args.length;
    const auto read = [&](std::int64_t i, std::ptrdiff_t n)
                          JUNCO_INLINE_LAMBDA { return load_floats(input + i, n); };
    args.results[row].mean =
        static_cast<float>(args.is_centred ? fold_floats<RowSum>(args.length, read) / count : 0);
  }
  for (std::int64_t row = 0; row < args.rows; ++row) {
    const float* input = args.input + row * args.length;
    float& mean = args.results[row].mean;
    double variance = mean_offset<2>(input, args.length, mean);
    // So small a spread may be little but the mean's own error, which the offsets then tell.
    if (variance < 0x1p-16 * mean * mean) {
      mean = static_cast<float>(mean + mean_offset<1>(input, args.length, mean));
      variance = mean_offset<2>(input, args.length, mean);
    }
    args.results[row].factor = static_cast<float>(variance) + args.epsilon;
  }
  for (std::int64_t row = 0; row < args.rows; ++row) {
    args.results[row].factor = 1 / __builtin_sqrtf(args.results[row].factor);
  }
}

void standardize(const StandardizeArgs& given) {
  const StandardizeArgs args = given;
  const auto first_scale = splat<F32>(load<float>(args.scale));
  const auto first_bias = splat<F32>(load<float>(args.bias));
  for (std::int64_t row = 0; row < args.rows; ++row) {
    const Standardization by = args.by[row];
    const std::byte* input = args.input + row * args.count * 4;
    std::byte* output = args.output + row * args.count * 4;
    const auto part = [&](std::int64_t i, std::ptrdiff_t n, bool has_dense_scale,
                          bool has_dense_bias) JUNCO_INLINE_LAMBDA {
      const F32 x = (load_floats(input + i * 4, n) - by.mean) * by.factor;
      const F32 scale = has_dense_scale ? load_floats(args.scale + i * 4, n) : first_scale;
      const F32 bias = has_dense_bias ? load_floats(args.bias + i * 4, n) : first_bias;
      store_floats(output + i * 4, mul_add(x, scale, bias), n);
    };
    std::int64_t i = 0;
    if (args.is_scale_dense && args.is_bias_dense) {
      for (; i + lanes <= args.count; i += lanes) part(i, lanes, true, true);
    }
    for (; i + lanes <= args.count; i += lanes) {
      part(i, lanes, args.is_scale_dense, args.is_bias_dense);
    }
    if (i < args.count) part(i, args.count - i, args.is_scale_dense, args.is_bias_dense);
  }
}

}  // namespace

void add_rows(Registry& registry) {
  add_kernel(registry, "sum", DType::f32, reduce_float_rows<RowSum>);
  add_kernel(registry, "mean", DType::f32, mean_rows);
  add_kernel(registry, "min", DType::f32, reduce_float_rows<RowMin>);
  add_kernel(registry, "max", DType::f32, reduce_float_rows<RowMax>);
  add_kernel(registry, "sum", DType::u8, reduce_byte_rows<RowSum, 0>);
  add_kernel(registry, "min", DType::u8, reduce_byte_rows<RowMin, INT32_MAX>);
  add_kernel(registry, "max", DType::u8, reduce_byte_rows<RowMax, INT32_MIN>);
  add_kernel(registry, "moments", DType::f32, moments);
  add_kernel(registry, "standardize", DType::f32, standardize);
}

}  // namespace junco::kernels::JUNCO_ISA
