#include "kernels/scatter.hpp"

#include "kernels/families/family.hpp"
#include "kernels/simd/half.hpp"
#include "kernels/simd/math.hpp"

namespace junco::kernels::JUNCO_ISA {
namespace {

constexpr std::ptrdiff_t cache_line_bytes = 64;
// The start of a slice is fetched this many updates early. The processor then follows it by itself.
constexpr std::int64_t updates_ahead = 4;
constexpr std::ptrdiff_t most_bytes_ahead = 512;

/// Up to `Count` elements, and zeros.
template <class T, int Count>
JUNCO_INLINE Vec<T, Count> load_elements(const std::byte* from, std::ptrdiff_t count) {
  if (count == Count) return load<Vec<T, Count>>(from);
  if (count == 1) return Vec<T, Count>{load<T>(from)};
  const U8 bytes = sizeof(T) >= 4 ? bits_as<U8>(load_first_words(from, count * sizeof(T)))
                                  : load_first_bytes(from, count * sizeof(T));
  return load<Vec<T, Count>>(&bytes);
}

template <class T, int Count>
JUNCO_INLINE void store_some(std::byte* to, Vec<T, Count> value, std::ptrdiff_t count) {
  if (count == Count) return store(to, value);
  if (count == 1) return store(to, T{value[0]});
  if constexpr (sizeof(T) >= 4) {
    store_first_words(to, bits_as<I32>(value), count * sizeof(T));
  } else {
    const auto in_memory = value;
    copy_short<sizeof value>(to, &in_memory, count * sizeof(T));
  }
}

/// Elements that are combined as they are stored.
template <class T>
struct Plain {
  static constexpr std::ptrdiff_t size = sizeof(T);
  static constexpr int per_vector = vector_bytes / size;

  static JUNCO_INLINE Vec<T> read(const std::byte* from, std::ptrdiff_t count) {
    return load_elements<T, per_vector>(from, count);
  }
  static JUNCO_INLINE void write(std::byte* to, Vec<T> value, std::ptrdiff_t count) {
    store_some<T, per_vector>(to, value, count);
  }
};

template <F32 widen(Halves), Halves narrow(F32)>
struct Half {
  static constexpr std::ptrdiff_t size = 2;
  static constexpr int per_vector = lanes;

  static JUNCO_INLINE F32 read(const std::byte* from, std::ptrdiff_t count) {
    return widen(load_elements<std::uint16_t, lanes>(from, count));
  }
  static JUNCO_INLINE void write(std::byte* to, F32 value, std::ptrdiff_t count) {
    store_some<std::uint16_t, lanes>(to, narrow(value), count);
  }
};

enum class Operation { update, add, subtract, multiply, max, min };

template <Operation operation, class V>
JUNCO_INLINE V combine_update([[maybe_unused]] V element, V update) {
  if constexpr (operation == Operation::add) return element + update;
  if constexpr (operation == Operation::subtract) return element - update;
  if constexpr (operation == Operation::multiply) return element * update;
  // NOLINTBEGIN(misc-redundant-expression): true of NaN
  if constexpr (operation == Operation::max) {
    return ((update > element) | (update != update)) ? update : element;
  }
  if constexpr (operation == Operation::min) {
    return ((update < element) | (update != update)) ? update : element;
  }
  // NOLINTEND(misc-redundant-expression)
  return update;
}

template <class Elements, Operation operation>
JUNCO_INLINE void combine_some(std::byte* to, const std::byte* from, const std::byte* update,
                               std::ptrdiff_t count) {
  Elements::write(
      to, combine_update<operation>(Elements::read(from, count), Elements::read(update, count)),
      count);
}

template <class Elements, Operation operation>
void combine_slice(std::byte* to, const std::byte* from, const std::byte* update,
                   std::int64_t width) {
  constexpr std::ptrdiff_t step = Elements::per_vector * Elements::size;
  const std::ptrdiff_t whole = (width & -Elements::per_vector) * Elements::size;
  for (std::ptrdiff_t i = 0; i < whole; i += step) {
    combine_some<Elements, operation>(to + i, from + i, update + i, Elements::per_vector);
  }
  if (const std::ptrdiff_t rest = width & (Elements::per_vector - 1); rest > 0) {
    combine_some<Elements, operation>(to + whole, from + whole, update + whole, rest);
  }
}

/// Calls `body(offset, elements)` on runs that cover the slices `[begin, end)`.
template <class Body>
JUNCO_INLINE void for_each_run(const ScatterArgs& args, std::int64_t begin, std::int64_t end,
                               const Body& body) {
  const std::int64_t at_once = args.width == args.stride ? end - begin : 1;
  for (; begin < end; begin += at_once) body(begin * args.stride, at_once * args.width);
}

JUNCO_INLINE void prefetch(const std::byte* from, std::ptrdiff_t bytes) {
  for (std::ptrdiff_t i = 0; i < min(bytes, most_bytes_ahead); i += cache_line_bytes) {
    __builtin_prefetch(from + i);
  }
}

using CombineSlice = void(std::byte*, const std::byte*, const std::byte*, std::int64_t);

/// Not a template, since a call for each slice costs little and a copy for each type compiles long.
[[gnu::noinline]] void scatter_slices(const ScatterArgs& given, std::ptrdiff_t size,
                                      CombineSlice* combine_one) {
  const ScatterArgs args = given;
  const std::ptrdiff_t stride = args.stride * size;
  const bool is_in_place = args.base == args.output;
  std::int64_t unwritten = is_in_place ? args.end : args.begin;
  const auto copy_until = [&](std::int64_t end) JUNCO_INLINE_LAMBDA {
    for_each_run(args, unwritten, end, [&](std::int64_t offset, std::int64_t elements) {
      __builtin_memcpy(args.output + offset * size, args.base + offset * size, elements * size);
    });
  };
  for (std::int64_t i = 0; i < args.count; ++i) {
    const Placement ahead = args.placements[min(i + updates_ahead, args.count - 1)];
    prefetch(args.updates + ahead.update * stride, args.width * size);
    if (is_in_place) prefetch(args.output + ahead.slice * stride, args.width * size);

    const auto [slice, update] = args.placements[i];
    const std::byte* from = args.output;
    if (slice >= unwritten) {
      copy_until(slice);
      from = args.base;
      unwritten = slice + 1;
    }
    combine_one(args.output + slice * stride, from + slice * stride, args.updates + update * stride,
                args.width);
  }
  copy_until(args.end);
}

/// The empty statement makes both values exist, and so keeps the compiler from branching.
template <class T>
JUNCO_INLINE T choose(bool condition, T if_true, T if_false) {
  asm("" : "+r"(if_true), "+r"(if_false));
  return condition ? if_true : if_false;
}

/// An update that is left out goes to a spare slice, since a branch could not be predicted.
template <class Elements, Operation operation>
JUNCO_INLINE void scatter_short_slices(ScatterArgs args, std::ptrdiff_t width) {
  constexpr std::ptrdiff_t spare_slices = 16;  // so that one such update need not wait for the last
  alignas(cache_line_bytes) std::byte spare[spare_slices * short_slice * Elements::size] = {};
  const std::ptrdiff_t bytes = width * Elements::size;
  const auto slices = static_cast<std::uint64_t>(args.end - args.begin);
  std::byte* const first = args.output + args.begin * bytes;
  for (std::int64_t i = 0; i < args.count; ++i) {
    const auto slice = static_cast<std::uint64_t>(args.targets[i] - args.begin);
    // NOLINTNEXTLINE(performance-no-int-to-ptr): choosing between pointers would be a branch
    std::byte* to = reinterpret_cast<std::byte*>(
        choose(slice < slices, reinterpret_cast<std::uintptr_t>(first) + slice * bytes,
               reinterpret_cast<std::uintptr_t>(spare) + (i & (spare_slices - 1)) * bytes));
    const std::byte* update = args.updates + i * bytes;
#ifdef VEC
    combine_some<Elements, operation>(to, to, update, width);
#else
    for (std::ptrdiff_t at = 0; at < bytes; at += Elements::size) {
      combine_some<Elements, operation>(to + at, to + at, update + at, 1);
    }
#endif
  }
}

template <class Elements, Operation operation>
void scatter(const ScatterArgs& args) {
  if (args.targets == nullptr) {
    scatter_slices(args, Elements::size, combine_slice<Elements, operation>);
  } else if (args.width == 1) {
    scatter_short_slices<Elements, operation>(args, 1);
  } else {
    scatter_short_slices<Elements, operation>(args, args.width);
  }
}

JUNCO_INLINE F32 dequantize(const QuantizedFormat& format, const std::byte* data,
                            std::int64_t offset, std::ptrdiff_t count) {
  I32 stored;
  if (format.bytes == 1) {
    const auto bytes = load_elements<std::uint8_t, lanes>(data + offset, count);
    stored = load_widened(&bytes);
  } else {
    stored = convert<I32>(load_elements<std::uint16_t, lanes>(data + offset * 2, count));
  }
  return convert<F32>((stored ^ format.flip) - format.zero_point) * format.scale;
}

JUNCO_INLINE void quantize(F32 real, const QuantizedFormat& format, std::byte* data,
                           std::int64_t offset, std::ptrdiff_t count) {
  const auto low = static_cast<float>(-format.zero_point);
  const F32 steps = clamp(is_nan(real) != 0 ? F32{} : real / format.scale, low,
                          low + (format.bytes == 1 ? 255.0F : 65535.0F));
  const auto stored = convert<Halves>((round_to_int(steps) + format.zero_point) ^ format.flip);
  if (format.bytes == 1) {
    store_some<std::uint8_t, lanes>(data + offset, convert<Vec<std::uint8_t, lanes>>(stored),
                                    count);
  } else {
    store_some<std::uint16_t, lanes>(data + offset * 2, stored, count);
  }
}

/// Makes a run of the output from the base and from each of the updates `[first, last)`.
template <Operation operation>
[[gnu::noinline]] void fold(const QuantizedScatterArgs& args, std::int64_t offset,
                            std::int64_t elements, const Placement* first, const Placement* last) {
  const ScatterArgs& part = args.scatter;
  for (std::int64_t i = 0; i < elements; i += lanes) {
    const auto count = min<std::ptrdiff_t>(elements - i, lanes);
    F32 real = dequantize(args.base, part.base, offset + i, count);
    for (const Placement* at = first; at != last; ++at) {
      real = combine_update<operation>(
          real, dequantize(args.updates, part.updates, at->update * part.stride + i, count));
    }
    quantize(real, args.output, part.output, offset + i, count);
  }
}

template <Operation operation>
void scatter_quantized(const QuantizedScatterArgs& args) {
  const ScatterArgs& part = args.scatter;
  std::int64_t unwritten = args.requantizes ? part.begin : part.end;
  const auto requantize_until = [&](std::int64_t end) {
    for_each_run(part, unwritten, end, [&](std::int64_t offset, std::int64_t elements) {
      fold<operation>(args, offset, elements, nullptr, nullptr);
    });
    unwritten = max(unwritten, end + 1);
  };
  const Placement* const end = part.placements + part.count;
  for (const Placement* first = part.placements; first != end;) {
    const Placement* last = first + 1;
    while (last != end && last->slice == first->slice) ++last;
    requantize_until(first->slice);
    fold<operation>(args, first->slice * part.stride, part.width, first, last);
    first = last;
  }
  requantize_until(part.end);
}

template <class Elements>
void add_extremes(Registry& registry, DType dtype) {
  add_kernel(registry, "max", dtype, scatter<Elements, Operation::max>);
  add_kernel(registry, "min", dtype, scatter<Elements, Operation::min>);
}

template <class Elements>
void add_combines(Registry& registry, DType dtype) {
  add_kernel(registry, "add", dtype, scatter<Elements, Operation::add>);
  add_kernel(registry, "subtract", dtype, scatter<Elements, Operation::subtract>);
  add_kernel(registry, "multiply", dtype, scatter<Elements, Operation::multiply>);
  add_extremes<Elements>(registry, dtype);
}

template <class Unsigned, class Signed>
void add_integer_scatters(Registry& registry, DType unsigned_dtype, DType signed_dtype) {
  add_kernel(registry, "update", unsigned_dtype, scatter<Plain<Unsigned>, Operation::update>);
  add_combines<Plain<Unsigned>>(registry, unsigned_dtype);
  add_extremes<Plain<Signed>>(registry, signed_dtype);
}

}  // namespace

void add_scatter(Registry& registry) {
  add_combines<Plain<float>>(registry, DType::f32);
  add_combines<Plain<double>>(registry, DType::f64);
  add_combines<Half<from_float16, to_float16>>(registry, DType::f16);
  add_combines<Half<from_bfloat16, to_bfloat16>>(registry, DType::bf16);
  add_integer_scatters<std::uint8_t, std::int8_t>(registry, DType::u8, DType::i8);
  add_integer_scatters<std::uint16_t, std::int16_t>(registry, DType::u16, DType::i16);
  add_integer_scatters<std::uint32_t, std::int32_t>(registry, DType::u32, DType::i32);
  add_integer_scatters<std::uint64_t, std::int64_t>(registry, DType::u64, DType::i64);

  add_kernel(registry, "update", DType::u8, scatter_quantized<Operation::update>);
  add_kernel(registry, "add", DType::u8, scatter_quantized<Operation::add>);
  add_kernel(registry, "subtract", DType::u8, scatter_quantized<Operation::subtract>);
  add_kernel(registry, "multiply", DType::u8, scatter_quantized<Operation::multiply>);
  add_kernel(registry, "max", DType::u8, scatter_quantized<Operation::max>);
  add_kernel(registry, "min", DType::u8, scatter_quantized<Operation::min>);
}

}  // namespace junco::kernels::JUNCO_ISA
