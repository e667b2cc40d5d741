#include "kernels/extremes.hpp"

#include "kernels/families/family.hpp"

namespace junco::kernels::JUNCO_ISA {
namespace {

/// Floats of one sign are ordered as their bits are, with NaN beyond infinity. So three integer
/// extremes tell all, with no test for NaN.
template <class Signed, class Unsigned>
struct Bounds {
  Signed top;         ///< the greatest number, unless all are negative
  Unsigned bottom;    ///< the least, if any is negative
  Unsigned smallest;  ///< the nearest to zero, if all have one sign

  static JUNCO_INLINE Bounds of(const std::byte* from) {
    return {load<Signed>(from), load<Unsigned>(from), load<Unsigned>(from)};
  }

  JUNCO_INLINE void take(const Bounds& other) {
    *this = {max(top, other.top), max(bottom, other.bottom), min(smallest, other.smallest)};
  }
};

using Vectors = Bounds<I32, U32>;
using Scalars = Bounds<std::int32_t, std::uint32_t>;

void both(const ExtremesArgs& args) {
  const std::byte* from = args.input;
  const std::byte* end = from + args.count * 4;
  Scalars all = Scalars::of(from);
  if (args.count >= lanes) {
    Vectors even = Vectors::of(from);
    Vectors odd = Vectors::of(end - vector_bytes);
    for (; end - from >= 4 * 2 * lanes; from += 4 * 2 * lanes) {
      even.take(Vectors::of(from));
      odd.take(Vectors::of(from + vector_bytes));
    }
    if (end - from >= vector_bytes) even.take(Vectors::of(from));
    even.take(odd);
    for (int i = 0; i < lanes; ++i) all.take({even.top[i], even.bottom[i], even.smallest[i]});
  } else {
    for (; from != end; from += 4) all.take(Scalars::of(from));
  }
  const auto low = bits_as<float>(all.bottom >> 31 != 0 ? all.bottom : all.smallest);
  const auto high = all.top >= 0 ? bits_as<float>(all.top) : bits_as<float>(all.smallest);
  *args.minimum = __builtin_isnan(high) ? high : low;
  *args.maximum = __builtin_isnan(low) ? low : high;
}

}  // namespace

void add_extremes(Registry& registry) { add_kernel(registry, "both", DType::f32, both); }

}  // namespace junco::kernels::JUNCO_ISA
