#include "kernels/elementwise.hpp"
#include "kernels/families/family.hpp"
#include "kernels/families/streams.hpp"

namespace junco::kernels::JUNCO_ISA {
namespace {

/// One row of an operand. A repeated element is spread over a vector, which every index then reads.
template <class Reader>
class Row {
 public:
  explicit Row(const BinaryOperand& operand)
      : operand_(operand), reader_(operand.format), mask_(operand.is_repeated ? 0 : -1) {}

  JUNCO_INLINE void seek(std::int64_t row) {
    data_ = operand_.data + row * operand_.row_stride;
    if (!operand_.is_repeated) return;
    if constexpr (Reader::element_bytes == 1) {
      repeated_ = splat<U8>(load<std::uint8_t>(data_));
    } else {
      repeated_ = bits_as<U8>(splat<I32>(load<std::int32_t>(data_)));
    }
    data_ = reinterpret_cast<const std::byte*>(&repeated_);
  }

  JUNCO_INLINE F32 read(std::int64_t i, std::ptrdiff_t count) const {
    return reader_.read(data_ + (i & mask_) * Reader::element_bytes, count);
  }

 private:
  BinaryOperand operand_;
  Reader reader_;
  std::int64_t mask_;
  const std::byte* data_ = nullptr;
  U8 repeated_{};
};

struct Scales {
  F32 a;
  F32 b;
  F32 result;
};

template <class Reader, class Writer, class Function>
void binary(const BinaryArgs& args) {
  Row<Reader> a(args.a);
  Row<Reader> b(args.b);
  const Writer writer(args.format);
  const Scales scales{splat<F32>(args.a.scale), splat<F32>(args.b.scale), splat<F32>(args.scale)};
  const std::int64_t count = args.count;
  for (std::int64_t row = 0; row < args.rows; ++row) {
    a.seek(row);
    b.seek(row);
    write_run(writer, args.output + row * count * Writer::element_bytes, count,
              [&](std::int64_t i, std::ptrdiff_t n) JUNCO_INLINE_LAMBDA {
                return Function::apply(a.read(i, n), b.read(i, n), scales);
              });
  }
}

// How a function of real numbers is applied to what the readers give.

template <class Function>
struct Plain {
  static JUNCO_INLINE F32 apply(F32 a, F32 b, const Scales&) { return Function()(a, b); }
};

template <class Function>
struct ScaledOperands {
  static JUNCO_INLINE F32 apply(F32 a, F32 b, const Scales& scales) {
    return Function()(a * scales.a, b * scales.b);
  }
};

template <class Function>
struct ScaledResult {
  static JUNCO_INLINE F32 apply(F32 a, F32 b, const Scales& scales) {
    return Function()(a, b) * scales.result;
  }
};

template <class Function>
struct Dequantized {
  static JUNCO_INLINE F32 apply(F32 a, F32 b, const Scales& scales) {
    return Function()(a * scales.a, b * scales.b) / scales.result;
  }
};

template <template <class> class OnBytes, class Function>
void add_function(Registry& registry, const char* variant, Function) {
  add_kernel(registry, variant, DType::f32, binary<FloatReader, FloatWriter, Plain<Function>>);
  add_kernel(registry, variant, DType::u8, binary<ByteReader, ByteWriter, OnBytes<Function>>);
}

}  // namespace

void add_binary(Registry& registry) {
  add_function<ScaledOperands>(registry, "add", [](F32 a, F32 b) { return a + b; });
  add_function<ScaledOperands>(registry, "subtract", [](F32 a, F32 b) { return a - b; });
  add_function<ScaledResult>(registry, "multiply", [](F32 a, F32 b) { return a * b; });
  add_function<Dequantized>(registry, "minimum", [](F32 a, F32 b) { return min_or_nan(a, b); });
  add_function<Dequantized>(registry, "maximum", [](F32 a, F32 b) { return max_or_nan(a, b); });
  add_function<Dequantized>(registry, "prelu", [](F32 a, F32 b) { return prelu(a, b); });
}

}  // namespace junco::kernels::JUNCO_ISA
