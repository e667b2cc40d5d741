#include "kernels/attention.hpp"
#include "kernels/families/family.hpp"
#include "kernels/families/streams.hpp"
#include "kernels/simd/pieces.hpp"

// Each product is rounded by itself, so the results are those of the formula when it is spelled
// out.

namespace junco::kernels::JUNCO_ISA {
namespace {

/// Calls `turn(x, cosines, sines, y)` for each row, and copies the elements that do not turn.
template <class Turn>
JUNCO_INLINE void turn_rows(const RotateArgs& args, const Turn& turn) {
  const auto floats = [](const std::byte* bytes) { return reinterpret_cast<const float*>(bytes); };
  for (std::int64_t row = 0; row < args.rows; ++row) {
    const float* const x = floats(args.input + row * args.input_stride);
    float* const y = args.output + row * args.width;
    turn(x, floats(args.cosines + row * args.angle_stride),
         floats(args.sines + row * args.angle_stride), y);
    for (std::int64_t i = 2 * args.pairs; i < args.width; i += lanes) {
      store_floats(y + i, load_floats(x + i, args.width - i), args.width - i);
    }
  }
}

void turn_halves(const RotateArgs& given) {
  const RotateArgs args = given;
  const std::int64_t pairs = args.pairs;
  const std::int64_t second = args.has_angle_per_element ? pairs : 0;
  turn_rows(args, [&](const float* x, const float* cosines, const float* sines,
                      float* y) JUNCO_INLINE_LAMBDA {
    for (std::int64_t i = 0; i < pairs; i += lanes) {
      const auto read = [&](const float* run)
                            JUNCO_INLINE_LAMBDA { return load_floats(run + i, pairs - i); };
      const F32 a = read(x);
      const F32 b = read(x + pairs);
      store_floats(y + i, a * read(cosines) - b * read(sines), pairs - i);
      store_floats(y + pairs + i, b * read(cosines + second) + a * read(sines + second), pairs - i);
    }
  });
}

void turn_neighbours(const RotateArgs& given) {
  const RotateArgs args = given;
  const std::int64_t end = 2 * args.pairs;
  const F32 signs = convert<F32>((lane_numbers() & 1) * 2 - 1);
  turn_rows(args, [&](const float* x, const float* cosines, const float* sines,
                      float* y) JUNCO_INLINE_LAMBDA {
    for (std::int64_t i = 0; i < end; i += lanes) {
      const auto angles = [&](const float* run) JUNCO_INLINE_LAMBDA {
        if (args.has_angle_per_element) return load_floats(run + i, end - i);
        const F32 once = load_floats(run + i / 2, (end - i) / 2);
        return shuffle_by<EachTwice>(once, once);
      };
      const F32 own = load_floats(x + i, end - i);
      const F32 others = shuffle_by<Swap<1>>(own, own) * signs;
      store_floats(y + i, own * angles(cosines) + others * angles(sines), end - i);
    }
  });
}

}  // namespace

void add_rotate(Registry& registry) {
  add_kernel(registry, "halves", DType::f32, turn_halves);
  add_kernel(registry, "neighbours", DType::f32, turn_neighbours);
}

}  // namespace junco::kernels::JUNCO_ISA
