#include "kernels/softmax.hpp"

#include "kernels/families/family.hpp"
#include "kernels/families/streams.hpp"
#include "kernels/simd/functions.hpp"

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

template <bool IsLog>
void float_rows(const SoftmaxArgs& given) {
  const SoftmaxArgs args = given;
  for (std::int64_t row = 0; row < args.count; ++row) {
    const float* input = reinterpret_cast<const float*>(args.input) + row * args.length;
    float* output = reinterpret_cast<float*>(args.output) + row * args.length;

    auto largest = splat<F32>(lowest);
    for (std::int64_t i = 0; i < args.length; i += lanes) {
      largest = max(load_logits(input + i, args.length - i), largest);
    }
    const float pivot = max_of_lanes(largest);
    F32 totals{};
    for (std::int64_t i = 0; i < args.length; i += lanes) {
      const F32 weight = exp((load_logits(input + i, args.length - i) - pivot) * args.beta);
      if constexpr (!IsLog) store_floats(output + i, weight, args.length - i);
      totals += weight;
    }
    const auto total = splat<F32>(sum_of_lanes(totals));
    const F32 share = IsLog ? log(total) : 1.0F / total;
    for (std::int64_t i = 0; i < args.length; i += lanes) {
      const std::int64_t count = args.length - i;
      const F32 y = IsLog ? (load_floats(input + i, count) - pivot) * args.beta - share
                          : load_floats(output + i, count) * share;
      store_floats(output + i, y, count);
    }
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
      const F32 weight = exp((load_floats(input + i, count) - pivot) * args.beta);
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

void byte_rows(const SoftmaxArgs& given) {
  const SoftmaxArgs args = given;
  const std::uint8_t flip = args.input_format.flip;
  const ByteWriter writer(args.output_format);
  for (std::int64_t row = 0; row < args.count; ++row) {
    const auto* input = reinterpret_cast<const std::uint8_t*>(args.input) + row * args.length;
    const int pivot = largest_byte(input, args.length, flip);
    std::int64_t total = 0;
    for (std::int64_t i = 0; i < args.length; ++i) {
      const std::int32_t weight = args.weights[pivot - (input[i] ^ flip)];
      store(args.scratch + i, weight);
      total += weight;
    }
    const float multiplier = args.multiplier(total, args.output_scale);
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
