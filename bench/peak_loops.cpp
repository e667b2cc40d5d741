#include "kernels/families/dots.hpp"

namespace junco::kernels::JUNCO_ISA {
namespace {

/// Returns the number of multiply-adds.
template <class Dot>
std::int64_t multiply(std::int64_t turns) {
  constexpr int chains = vector_registers * 3 / 4;
  using Sum = typename Dot::Sum;
  // Volatile, so that the compiler can neither merge the chains nor drop them.
  volatile Sum unknown = Sum{};
  Sum sums[chains];
  JUNCO_UNROLL
  for (Sum& sum : sums) sum = unknown;
  const Sum weights = unknown;
  for (std::int64_t turn = 0; turn < turns; ++turn) {
    JUNCO_UNROLL
    for (int i = 0; i < chains; ++i) {
      sums[i] = Dot::step(sums[i], sums[(i + 1) % chains], weights);
    }
  }
  JUNCO_UNROLL
  for (const Sum sum : sums) unknown = sum;
  return turns * chains * lanes * Dot::depth;
}

}  // namespace

std::int64_t multiply_floats(std::int64_t turns) { return multiply<FloatDot>(turns); }

std::int64_t multiply_bytes(std::int64_t turns) {
#if JUNCO_HAS_BYTE_DOT
  return multiply<BytesDot>(turns);
#else
  return multiply<HalvesDot>(turns);
#endif
}

}  // namespace junco::kernels::JUNCO_ISA
