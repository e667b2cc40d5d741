#include "kernels/peak.hpp"

#include "kernels/families/family.hpp"
#include "kernels/simd/ops.hpp"

#if defined(JUNCO_NEON)
#include "kernels/simd/neon_products.hpp"
#endif

namespace junco::kernels::JUNCO_ISA {
namespace {

/// `step` makes `depth` products in each lane.
template <class Sum, class Step>
JUNCO_INLINE void multiply(const PeakProductsArgs& args, int depth, const Step& step) {
  constexpr int chains = vector_registers * 3 / 4;
  // Volatile, so that the compiler can neither merge the chains nor drop them.
  volatile Sum unknown = Sum{};
  Sum sums[chains];
  JUNCO_UNROLL
  for (Sum& sum : sums) sum = unknown;
  const Sum weights = unknown;
  for (std::int64_t turn = args.turns; turn > 0; --turn) {
    JUNCO_UNROLL
    for (int i = 0; i < chains; ++i) sums[i] = step(sums[i], sums[(i + 1) % chains], weights);
  }
  JUNCO_UNROLL
  for (const Sum sum : sums) unknown = sum;
  *args.products = args.turns * chains * lanes * depth;
}

void multiply_bytes(const PeakProductsArgs& args) {
#if defined(__ARM_FEATURE_MATMUL_INT8)
  multiply<I32>(args, 8, [](I32 sum, I32, I32 w) {
    Int8ByMatrix::add(sum, bits_as<U8>(w), bits_as<U8>(w));
    return sum;
  });
#elif JUNCO_HAS_BYTE_DOT
  multiply<I32>(args, 4, [](I32 sum, I32 a, I32 w) { return dot_bytes(sum, a, w); });
#elif defined(JUNCO_NEON)
  multiply<I32>(args, 1, [](I32 sum, I32, I32 w) {
    Int16ByElement::add<0>(sum, bits_as<U8>(w), vget_low_s16(bits_as<I16>(w)));
    return sum;
  });
#else
  multiply<I32>(args, 2, [](I32 sum, I32 a, I32 w) { return dot_halves(sum, a, w); });
#endif
}

#if !JUNCO_HAS_BYTE_DOT
void multiply_floats(const PeakProductsArgs& args) {
  multiply<F32>(args, 1, [](F32 sum, F32 a, F32 w) { return mul_add(a, w, sum); });
}

constexpr int unrolled = 8;

void read(const PeakMemoryArgs& args) {
  const auto* first = reinterpret_cast<const volatile I32*>(args.memory);
  const auto* end = first + args.bytes / vector_bytes;
  for (std::int64_t turn = args.turns; turn > 0; --turn) {
    for (const auto* from = first; from != end; from += unrolled) {
      JUNCO_UNROLL
      for (int i = 0; i < unrolled; ++i) [[maybe_unused]]
        const I32 value = from[i];
    }
  }
}

void copy(const PeakMemoryArgs& args) {
  auto* first = reinterpret_cast<volatile I32*>(args.memory);
  const std::ptrdiff_t half = args.bytes / vector_bytes / 2;
  for (std::int64_t turn = args.turns; turn > 0; --turn) {
    for (auto* from = first; from != first + half; from += unrolled) {
      JUNCO_UNROLL
      for (int i = 0; i < unrolled; ++i) from[half + i] = from[i];
    }
  }
}
#endif

}  // namespace

void add_peak(Registry& registry) {
  add_kernel(registry, "multiply", DType::u8, multiply_bytes);
#if !JUNCO_HAS_BYTE_DOT
  add_kernel(registry, "multiply", DType::f32, multiply_floats);
  add_kernel(registry, "read", DType::u8, read);
  add_kernel(registry, "copy", DType::u8, copy);
#endif
}

}  // namespace junco::kernels::JUNCO_ISA
