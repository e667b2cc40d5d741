#include "kernels/softmax.hpp"

#include "kernels/families/family.hpp"
#include "kernels/families/streams.hpp"
#include "kernels/simd/functions.hpp"
#include "kernels/simd/pieces.hpp"

namespace junco::kernels::JUNCO_ISA {
namespace {

constexpr float lowest = -__builtin_inff();

/// Up to `lanes` floats, and then minus infinity, which softmax gives no weight.
JUNCO_INLINE F32 load_logits(const float* from, std::ptrdiff_t count) {
  if (count >= lanes) return load<F32>(from);
  I32 indices;
  for (int lane = 0; lane < lanes; ++lane) indices[lane] = lane;
  return indices < static_cast<int>(count) ? load_floats(from, count) : splat<F32>(lowest);
}

/// The weight of an element that lies `offset` above the largest.
JUNCO_INLINE F32 weight_of(F32 offset, float beta) { return decay2(offset * (beta * log2_e)); }

template <bool IsLog>
JUNCO_INLINE void long_row(const float* input, float* output, std::int64_t length, float beta) {
  // The last vector stays in a register, since a load would have to wait for its partial store.
  const std::int64_t last = (length - 1) / lanes * lanes;
  const F32 rest = load_logits(input + last, length - last);
  F32 largest[2] = {rest, rest};
  for (std::int64_t i = 0; i < last; i += 2 * lanes) {
    largest[0] = max(load<F32>(input + i), largest[0]);
    if (i + lanes < last) largest[1] = max(load<F32>(input + i + lanes), largest[1]);
  }
  const float pivot = max_of_lanes(max(largest[0], largest[1]));
  const F32 rest_weights = weight_of(rest - pivot, beta);
  F32 totals = rest_weights;
  for (std::int64_t i = 0; i < last; i += lanes) {
    const F32 weights = weight_of(load<F32>(input + i) - pivot, beta);
    if constexpr (!IsLog) store(output + i, weights);
    totals += weights;
  }
  const float total = sum_of_lanes(totals);
  const F32 share = IsLog ? log(splat<F32>(total)) : splat<F32>(1 / total);
  const auto result = [&](F32 x) { return IsLog ? (x - pivot) * beta - share : x * share; };
  for (std::int64_t i = 0; i < last; i += lanes) {
    store(output + i, result(load<F32>((IsLog ? input : output) + i)));
  }
  store_floats(output + last, result(IsLog ? rest : rest_weights), length - last);
}

/// Rows of two, which never straddle two vectors.
template <bool IsLog>
void pairs(const float* input, float* output, std::int64_t count, float beta) {
  const auto partner = [](F32 x) { return shuffle_by<Swap<1>>(x, x); };
  for (std::int64_t i = 0; i < count; i += lanes) {
    const F32 x = load_floats(input + i, count - i);
    const F32 offset = x - max(x, partner(x));
    const F32 weights = weight_of(offset, beta);
    const F32 total = weights + partner(weights);
    store_floats(output + i, IsLog ? offset * beta - log(total) : weights / total, count - i);
  }
}

template <bool IsLog>
void float_columns(const SoftmaxArgs& given) {
  const SoftmaxArgs args = given;
  const std::int64_t end = args.length * args.stride;
  for (std::int64_t column = 0; column < args.count; column += lanes) {
    const float* input = reinterpret_cast<const float*>(args.input) + column;
    float* output = reinterpret_cast<float*>(args.output) + column;
    const std::int64_t count = args.count - column;

    auto pivot = splat<F32>(lowest);
    for (std::int64_t i = 0; i < end; i += args.stride) {
      pivot = max(load_floats(input + i, count), pivot);
    }
    F32 total{};
    for (std::int64_t i = 0; i < end; i += args.stride) {
      const F32 weight = weight_of(load_floats(input + i, count) - pivot, args.beta);
      if constexpr (!IsLog) store_floats(output + i, weight, count);
      total += weight;
    }
    const F32 share = IsLog ? log(total) : 1.0F / total;
    for (std::int64_t i = 0; i < end; i += args.stride) {
      const F32 y = IsLog ? (load_floats(input + i, count) - pivot) * args.beta - share
                          : load_floats(output + i, count) * share;
      store_floats(output + i, y, count);
    }
  }
}

/// Up to here, moving each element twice costs less than combining the lanes of each row.
constexpr std::int64_t longest_short_row = lanes / 2 + 2;

/// Turns blocks of rows into columns, and back.
template <bool IsLog>
void short_float_rows(const SoftmaxArgs& args) {
  constexpr std::int64_t block = 4 * lanes;
  alignas(vector_bytes) float columns[longest_short_row][block];
  SoftmaxArgs turned = args;
  turned.input = turned.output = reinterpret_cast<std::byte*>(columns);
  turned.stride = block;
  const std::int64_t length = args.length;
  for (std::int64_t first = 0; first < args.count; first += block) {
    const float* input = reinterpret_cast<const float*>(args.input) + first * length;
    float* output = reinterpret_cast<float*>(args.output) + first * length;
    const std::int64_t rows = turned.count = min(args.count - first, block);
    for (std::int64_t i = 0; i < length; ++i) {
      for (std::int64_t row = 0; row < rows; ++row) columns[i][row] = input[row * length + i];
    }
    float_columns<IsLog>(turned);
    for (std::int64_t i = 0; i < length; ++i) {
      for (std::int64_t row = 0; row < rows; ++row) output[row * length + i] = columns[i][row];
    }
  }
}

template <bool IsLog>
void float_rows(const SoftmaxArgs& given) {
  const SoftmaxArgs args = given;
  const auto* input = reinterpret_cast<const float*>(args.input);
  auto* output = reinterpret_cast<float*>(args.output);
  if (args.length == 2) return pairs<IsLog>(input, output, 2 * args.count, args.beta);
  if (args.length <= longest_short_row) return short_float_rows<IsLog>(args);
  for (std::int64_t row = 0; row < args.count; ++row) {
    long_row<IsLog>(input + row * args.length, output + row * args.length, args.length, args.beta);
  }
}

int largest_byte(const std::uint8_t* bytes, std::int64_t count, std::uint8_t flip) {
  U8 vector{};
  std::int64_t i = 0;
  for (; i + vector_bytes <= count; i += vector_bytes) {
    vector = max(vector, load<U8>(bytes + i) ^ flip);
  }
  int largest = i > 0 ? max_of_lanes(vector) : 0;
  for (; i < count; ++i) largest = max(largest, bytes[i] ^ flip);
  return largest;
}

/// Writes each element's weight, and returns their sum.
JUNCO_INLINE std::int64_t weigh_bytes(const SoftmaxArgs& args, std::int64_t row,
                                      std::int32_t* weights) {
  const std::uint8_t flip = args.input_format.flip;
  const auto* input = reinterpret_cast<const std::uint8_t*>(args.input) + row * args.length;
  const std::int32_t* const table = args.weights + largest_byte(input, args.length, flip);
  std::int64_t total = 0;
#pragma GCC unroll 4
  for (std::int64_t i = 0; i < args.length; ++i) {
    total += weights[i] = *(table - (input[i] ^ flip));
  }
  return total;
}

/// Rounds a block of rows as one run.
void short_byte_rows(const SoftmaxArgs& args, const ByteWriter& writer) {
  constexpr std::int64_t block = 32 * lanes;
  std::int32_t weights[block];
  float multipliers[block + lanes];
  const std::int64_t most_rows = block / args.length;
  for (std::int64_t first = 0; first < args.count; first += most_rows) {
    const std::int64_t rows = min(args.count - first, most_rows);
    for (std::int64_t row = 0; row < rows; ++row) {
      const std::int64_t total = weigh_bytes(args, first + row, weights + row * args.length);
      store(multipliers + row * args.length, splat<F32>(args.multiplier(total, args.output_scale)));
    }
    write_run(writer, args.output + first * args.length, rows * args.length,
              [&](std::int64_t i, std::ptrdiff_t count) JUNCO_INLINE_LAMBDA {
                return convert<F32>(bits_as<I32>(load_floats(weights + i, count))) *
                       load_floats(multipliers + i, count);
              });
  }
}

void byte_rows(const SoftmaxArgs& given) {
  const SoftmaxArgs args = given;
  const ByteWriter writer(args.output_format);
  if (args.length <= lanes) return short_byte_rows(args, writer);
  for (std::int64_t row = 0; row < args.count; ++row) {
    const float multiplier =
        args.multiplier(weigh_bytes(args, row, args.scratch), args.output_scale);
    write_run(writer, args.output + row * args.length, args.length,
              [&](std::int64_t i, std::ptrdiff_t count) JUNCO_INLINE_LAMBDA {
                return convert<F32>(bits_as<I32>(load_floats(args.scratch + i, count))) *
                       multiplier;
              });
  }
}

}  // namespace

void add_softmax(Registry& registry) {
  add_kernel(registry, "rows", DType::f32, float_rows<false>);
  add_kernel(registry, "columns", DType::f32, float_columns<false>);
  add_kernel(registry, "log_rows", DType::f32, float_rows<true>);
  add_kernel(registry, "log_columns", DType::f32, float_columns<true>);
  add_kernel(registry, "rows", DType::u8, byte_rows);
}

}  // namespace junco::kernels::JUNCO_ISA
